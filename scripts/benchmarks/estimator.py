"""The scikit-learn estimator, beside sklearn-crfsuite on the same feature dicts."""

from typing import Any

import tagger
from benchmarks.cases import WARM_UP_SENTENCES
from benchmarks.crfsuite import SETTINGS, word_features
from benchmarks.datasets import SPANISH, TREEBANK, Dataset, Sentences, score, unlabelled
from benchmarks.measure import Bench, Cost, isolated, measure
from benchmarks.tables import peak, percent, row, seconds, speed, speed_up, table


def estimator(bench: Bench) -> None:
    """`SequenceTagger` beside sklearn-crfsuite."""
    table(
        "The scikit-learn estimator",
        "Both get the same dicts of 22 features, made off the clock. sklearn-crfsuite uses L-BFGS.",
        *("Corpus", "Estimator", "Score", "`fit` seconds", "Speed-up", "Peak MB"),
        *("`predict` tokens/s", "Speed-up"),
    )
    for dataset in TREEBANK, SPANISH:
        _, their_fit, their_predict = _fit_and_predict(bench, _theirs, dataset)
        for name, make in ('`SequenceTagger(kind="crf")`', _ours), ("sklearn-crfsuite", _theirs):
            result, fit, predict = _fit_and_predict(bench, make, dataset)
            fitting = seconds(fit), speed_up(fit, their_fit), peak(fit)
            predicting = speed(predict), speed_up(predict, their_predict)
            row(dataset.name, name, percent(result), *fitting, *predicting)


def _ours() -> Any:
    return tagger.sklearn.SequenceTagger(kind="crf")


def _theirs() -> Any:
    import sklearn_crfsuite

    return sklearn_crfsuite.CRF("lbfgs", **SETTINGS["lbfgs"])


@isolated
def _fit_and_predict(bench: Bench, make: Any, dataset: Dataset) -> tuple[float, Cost, Cost]:
    train, gold = dataset.read(bench, "train"), dataset.read(bench, "test")
    dicts, labels = _dicts(train), [[label for _, label in sentence] for sentence in train]
    few = slice(WARM_UP_SENTENCES)
    make().fit(dicts[few], labels[few]).predict(dicts[few])

    fit, model = measure(bench, lambda: make().fit(dicts, labels))
    predict, predicted = measure(bench, model.predict, lambda: (_dicts(gold),), sum(map(len, gold)))
    pairs = zip(unlabelled(gold), predicted, strict=True)
    return score([list(zip(*pair, strict=True)) for pair in pairs], gold), fit, predict


def _dicts(sentences: Sentences) -> list[list[dict[str, str]]]:
    return [
        [dict(feature.split("=", 1) for feature in token) for token in word_features(words)]
        for words in unlabelled(sentences)
    ]
