"""Scores on the standard test sets."""

from benchmarks.cases import Model, trained
from benchmarks.datasets import (
    CHUNKS,
    DUTCH,
    EWT_UPOS,
    EWT_XPOS,
    SPANISH,
    TREEBANK,
    WNUT,
    Dataset,
    unlabelled,
)
from benchmarks.measure import Bench, isolated
from benchmarks.systems import CRF, LBFGS, MEMM, PA, Ours, Trainable
from benchmarks.tables import lead, percent, row, size, table

DATASETS = [TREEBANK, EWT_UPOS, EWT_XPOS, SPANISH, DUTCH, WNUT, CHUNKS]
SCORES = "Accuracy for parts of speech, and F1 for entities and chunks."


def accuracy(bench: Bench) -> None:
    """MEMM and CRF beside CRFsuite PA on seven test sets, and their calibration."""
    _scores(bench, "Accuracy", PA)
    table(
        "Calibration",
        "Expected calibration error of each token's likeliest tag on EWT UPOS, in ten bins.",
        *("Tagger", "Error"),
    )
    for system in MEMM, CRF:
        model = trained(bench, system, EWT_UPOS).model
        row(system.name, f"{_calibration_error(bench, model, EWT_UPOS):.4f}")


def lbfgs(bench: Bench) -> None:
    """The same test sets beside CRFsuite L-BFGS, which takes minutes."""
    _scores(bench, f"Accuracy beside {LBFGS.name}", LBFGS)


def vectors(bench: Bench) -> None:
    """Scores with BERT's input embeddings as word vectors."""
    table(
        "With word vectors",
        SCORES,
        *("Test set", "Vectors", "Tagger", "Score", "Gain", f"Lead on {PA.name}", "File MB"),
    )
    for dataset in TREEBANK, EWT_UPOS, SPANISH, DUTCH, WNUT:
        result = trained(bench, Ours("crf", dataset.vectors), dataset)
        leads = (lead(result.score, trained(bench, other, dataset).score) for other in (CRF, PA))
        cells = CRF.name, percent(result.score), *leads, size(result.size)
        row(dataset.name, f"`{dataset.vectors}`", *cells)


def _scores(bench: Bench, title: str, peer: Trainable) -> None:
    table(title, SCORES, "Test set", peer.name, MEMM.name, "Lead", CRF.name, "Lead")
    for dataset in DATASETS:
        theirs, memm, crf = (trained(bench, system, dataset).score for system in (peer, MEMM, CRF))
        ours = percent(memm), lead(memm, theirs), percent(crf), lead(crf, theirs)
        row(dataset.name, percent(theirs), *ours)


@isolated
def _calibration_error(bench: Bench, model: Model, dataset: Dataset, bins: int = 10) -> float:
    """The sum over bins of |right answers − total confidence|, divided by the tokens."""
    gold, loaded = dataset.read(bench, "test"), model.load()
    gaps = [0.0] * bins
    for words, sentence in zip(unlabelled(gold), gold, strict=True):
        for marginal, (_, truth) in zip(loaded.marginals(words), sentence, strict=True):
            tag = max(marginal, key=marginal.get)
            gaps[min(int(marginal[tag] * bins), bins - 1)] += (tag == truth) - marginal[tag]
    return sum(map(abs, gaps)) / sum(map(len, gold))
