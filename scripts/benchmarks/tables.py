"""Markdown tables, printed a row at a time."""

from benchmarks.measure import Cost

_PRINTED: set[Cost] = set()


def table(title: str, note: str, *columns: str) -> None:
    print(f"\n### {title}\n\n{note}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def speed_table(title: str, note: str, case: str) -> None:
    table(title, note, case, "Tokens", "Tokens/s", "Peak MB", "Speed-up")


def speed_row(case: str, ours: Cost, peer: str = "", theirs: Cost | None = None) -> None:
    """Our figures, and under them the peer's. Figures that stand above are not printed again."""
    ratio = f"{speed_up(ours, theirs)} {peer}" if theirs else ""
    row(case, *_speed_cells(ours), ratio)
    if theirs and theirs not in _PRINTED:
        row(f"↳ {peer}", *_speed_cells(theirs), "")


def _speed_cells(cost: Cost) -> list[str]:
    if cost in _PRINTED:
        return [f"{cost.tokens:,}", "above", ""]
    _PRINTED.add(cost)
    return [f"{cost.tokens:,}", speed(cost), peak(cost)]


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
