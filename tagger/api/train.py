"""Training a tagger."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import Any

from tagger.api.load import load
from tagger.api.model import Tagger
from tagger.core.arrays import Ints
from tagger.core.corpus import Corpus, Sentences
from tagger.core.spans import f1_score, find_spans, types_at
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.features.extractors import Extractor
from tagger.io.gazetteers import WordList, read_gazetteers
from tagger.io.vector_files import read_vectors
from tagger.kinds import Kind, kind_named
from tagger.models.model import Model
from tagger.training.blueprint import new_featurizer
from tagger.training.fit import fit
from tagger.training.settings import settings_for


def train(
    sentences: Sentences,
    kind: str | None = None,
    *,
    order: int | None = None,
    window: int | None = None,
    extractors: Iterable[Extractor] | None = None,
    vectors: str | PathLike[str] | None = None,
    gazetteers: Mapping[str, WordList] | None = None,
    optimizer: str | None = None,
    epochs: int | None = None,
    l1: float | None = None,
    l2: float | None = None,
    dropout: float | None = None,
    seed: int | None = None,
    dev: Sentences | None = None,
    init: Tagger | str | PathLike[str] | None = None,
    progress: bool = True,
) -> Tagger:
    """Train a tagger on sentences of (word, tag) pairs; by default, a first-order MEMM.

    docs/training.md describes the settings. One that is left out takes the kind's default.
    """
    old = None if init is None else (init if isinstance(init, Tagger) else load(init)).model
    chosen = kind_named(kind if kind is not None else old.kind.name if old else "memm")
    blueprint: dict[str, Any] = {"order": order, "window": window, "extractors": extractors}
    blueprint |= {"vectors": vectors, "gazetteers": gazetteers}
    given = blueprint | {"optimizer": optimizer, "epochs": epochs, "l1": l1, "l2": l2}
    given |= {"dropout": dropout, "seed": seed, "dev": dev, "init": old}
    corpus = _not_empty(sentences, "training")
    settings = settings_for(chosen, given, corpus.token_count)
    judge = None if dev is None else _judge(_not_empty(dev, "dev"))
    if old:
        _check_continuation(old, chosen, blueprint, corpus)
        featurizer = replace(old.featurizer)
    else:
        table = None if vectors is None else read_vectors(vectors)
        lists = read_gazetteers(gazetteers or {})
        featurizer = new_featurizer(chosen, settings, corpus, extractors, table, lists)

    shown = progress and sys.stderr is not None and sys.stderr.isatty()
    with _progress_bar(f"Training {chosen.name}", settings.epochs, shown) as advance:
        model = fit(chosen, settings, featurizer, corpus, old=old, judge=judge, advance=advance)
    model.settings = settings.describe(chosen)
    if old:
        model.settings |= {name: value for name, value in old.settings.items() if name in blueprint}
    elif "order" in model.settings:
        model.settings["order"] = featurizer.order  # The user's extractors may have raised it.
    model.data |= {
        "name": corpus.name,
        "column": corpus.column or (old.data.get("column") if old else None),
        "sentences": len(corpus),
        "tokens": corpus.token_count,
        **({"continues": old.data} if old else {}),
    }
    return Tagger(model)


def _not_empty(sentences: Sentences, purpose: str) -> Corpus:
    corpus = Corpus.of(sentences)
    if not corpus.token_count:
        raise TaggerError(f"the {purpose} corpus is empty: it has no tagged tokens")
    return corpus


def _check_continuation(old: Model, kind: Kind, blueprint: dict[str, Any], corpus: Corpus) -> None:
    if kind != old.kind:
        raise TaggerError(f"cannot go on from a {old.kind.name} model as {kind.name}")
    for name, value in blueprint.items():
        if value is not None and value != old.settings.get(name):
            raise TaggerError(f"continued training keeps the old model's {name}: leave it out")
    if kind.loss != "counts" and corpus.feature_columns != old.featurizer.feature_columns:
        raise TaggerError(
            f"the old model has {old.featurizer.feature_columns} feature column(s), "
            f"and the corpus has {corpus.feature_columns}"
        )


def _judge(dev: Corpus) -> Callable[[Model], float]:
    """Scores a model on the dev corpus: by F1 if it finds spans, else by accuracy."""

    def score(model: Model) -> float:
        tagger = Tagger(model)
        if not set(dev.labels) & set(tagger.labels):
            raise TaggerError("the dev corpus has none of the training corpus's tags")
        if not tagger.scheme:
            return tagger.accuracy(dev)
        return span_f1(dev, tagger.labels, tagger.predict(tagger.observations(dev), dev.bounds))

    return score


def span_f1(dev: Corpus, names: Sequence[str], predicted: Ints) -> float:
    """`predicted` has each token's label as an index into `names`."""
    labels = Vocabulary.of(dev.labels)  # Both sides' spans then number their types alike.
    predicted = labels.add(names)[predicted]
    gold = find_spans(list(labels), dev.label_ids, dev.bounds)
    found = find_spans(list(labels), predicted, dev.bounds)
    right = types_at(gold, found, dev.token_count) == gold.type_ids
    return f1_score(int(right.sum()), len(gold.start), len(found.start))


@contextmanager
def _progress_bar(title: str, epochs: int, shown: bool) -> Iterator[Callable[[], None]]:
    if not shown:
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=epochs)
        yield lambda: bar.advance(task)
