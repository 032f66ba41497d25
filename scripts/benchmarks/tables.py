"""Markdown tables, printed a row at a time."""

from benchmarks.measure import Cost


def table(title: str, note: str, *columns: str) -> None:
    print(f"\n### {title}\n\n{note}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def speed_table(title: str, note: str, case: str) -> None:
    ours, theirs = ("Tokens", "Tokens/s", "Peak MB"), ("Peer", "Its tokens/s", "Its peak MB")
    table(title, note, case, *ours, *theirs, "Speed-up")


def speed_row(case: str, ours: Cost, peer: str = "none", theirs: Cost | None = None) -> None:
    cells = [case, f"{ours.tokens:,}", speed(ours), peak(ours)]
    if theirs is None:
        row(*cells, peer, "", "", "")
        return
    if theirs.tokens < ours.tokens:
        peer += f", first {theirs.tokens:,} tokens"
    row(*cells, peer, speed(theirs), peak(theirs), speed_up(ours, theirs))


def seconds(cost: Cost) -> str:
    return _rounded(cost.seconds)


def speed(cost: Cost) -> str:
    return _rounded(cost.speed)


def peak(cost: Cost) -> str:
    return f"{cost.megabytes:,.0f}"


def speed_up(ours: Cost, theirs: Cost) -> str:
    return times(ours.speed / theirs.speed)


def times(ratio: float) -> str:
    return f"{_rounded(ratio)}×"


def size(byte_count: int) -> str:
    return f"{byte_count / 1e6:.2f}"


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def lead(ours: float, theirs: float) -> str:
    return f"{100 * (ours - theirs):+.2f}"


def _rounded(number: float) -> str:
    """To three significant digits, with no exponent."""
    return f"{float(f'{number:.3g}'):,.10g}"
