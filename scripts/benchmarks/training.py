"""Reading a corpus, training on it, and comparing taggers."""

from pathlib import Path

import tagger
from benchmarks.cases import trained
from benchmarks.datasets import EWT_UPOS, SPANISH, TREEBANK
from benchmarks.measure import TAGGER, Bench, Cost, isolated, measure, measure_command
from benchmarks.systems import CRF, LBFGS, MEMM, PA, PERCEPTRON, TNT, Ours
from benchmarks.tables import peak, percent, row, seconds, size, speed_up, table
from tagger.kinds import KINDS


def training(bench: Bench) -> None:
    """Time, memory, file size and score of each kind."""
    for dataset, tags, systems, peers in [
        (TREEBANK, 45, [*map(Ours, KINDS), TNT, PERCEPTRON], [PA, LBFGS]),
        (EWT_UPOS, 17, [MEMM, CRF], [PA]),
        (SPANISH, 9, [MEMM, CRF], [PA, LBFGS]),
    ]:
        paces = [trained(bench, peer, dataset).cost for peer in peers]
        table(
            f"Training: {dataset.name}, {tags} tags",
            f"From lists of {paces[0].tokens:,} tagged tokens to a saved model.",
            *("Tagger", "Score", "Seconds", "Peak MB", "File MB"),
            *(f"Speed-up on {peer.name}" for peer in peers),
        )
        for system in systems + peers:
            result = trained(bench, system, dataset)
            costs = seconds(result.cost), peak(result.cost), size(result.size)
            ratios = (speed_up(result.cost, pace) for pace in paces)
            row(system.name, percent(result.score), *costs, *ratios)


def comparing(bench: Bench) -> None:
    """`tagger compare` and `tagger train`, as whole processes."""
    theirs = trained(bench, LBFGS, TREEBANK).cost
    table(
        "Comparing",
        f"The whole process. {LBFGS.name} takes {seconds(theirs)} s to train once on the treebank.",
        *("Command", "Seconds", "Peak MB", "Speed-up on that"),
    )
    for command, more in [
        ("train treebank", ("-o", bench.new_path())),
        ("compare --jobs 1", ()),
        ("compare --jobs 2", ()),
    ]:
        ours = measure_command(bench, *TAGGER, *command.split(), *more, tokens=theirs.tokens)
        row(f"`tagger {command}`", seconds(ours), peak(ours), speed_up(ours, theirs))


def reading(bench: Bench) -> None:
    """Reading CoNLL-U, beside the conllu package."""
    path = Path(EWT_UPOS.source(bench, "train"))
    ours, theirs = _read_corpus(bench, path), _parse_incr(bench, path)
    table("Reading", "The words and UPOS of EWT train.", "Reader", "Seconds", "Peak MB", "Speed-up")
    row("`tagger.read_corpus`", seconds(ours), peak(ours), speed_up(ours, theirs))
    row("`conllu.parse_incr`", seconds(theirs), peak(theirs), "")


@isolated
def _read_corpus(bench: Bench, path: Path) -> Cost:
    read_corpus = tagger.read_corpus  # The import happens here, off the clock.
    return measure(bench, lambda: read_corpus(path))[0]


@isolated
def _parse_incr(bench: Bench, path: Path) -> Cost:
    import conllu

    def read() -> list[list[tuple[str, str]]]:
        with path.open(encoding="utf-8") as file:
            return [[(t["form"], t["upos"]) for t in tokens] for tokens in conllu.parse_incr(file)]

    return measure(bench, read)[0]
