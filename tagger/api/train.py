"""Training a tagger."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

from tagger.api.encoding import encoded
from tagger.api.load import load
from tagger.api.model import Tagger
from tagger.api.progress import progress_bar
from tagger.core.corpus import Corpus, Sentences
from tagger.errors import TaggerError
from tagger.features.encoder import Encoder
from tagger.features.extractors import Extractor
from tagger.features.featurizer import Featurizer
from tagger.features.templates import CUSTOM
from tagger.io.gazetteers import WordList, read_gazetteers
from tagger.io.reading import as_corpus, as_training_corpus
from tagger.io.vector_files import read_vectors
from tagger.io.word_lists import Dictionary, read_dictionary
from tagger.kinds import Kind, kind_named
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline
from tagger.training.columns import (
    check_continuation,
    check_no_new_tags,
    fit_analyzer,
    main_column,
    needs_analyzer,
    with_only,
)
from tagger.training.copies import with_versions_together, without_copies
from tagger.training.dev import dev_scorer
from tagger.training.dictionary import with_dictionary
from tagger.training.fit import fit
from tagger.training.old_labels import reconcile_labels
from tagger.training.segmentation import learn_segmentation
from tagger.training.settings import Settings, settings_for
from tagger.training.templates import new_featurizer

_FIXED = ("order", "smoothing", "window", "extractors", "vectors", "encoder")
"""The settings that shape a model, and that continued training therefore cannot change."""


def train(
    sentences: Sentences,
    kind: str | None = None,
    *,
    order: int | None = None,
    smoothing: bool | None = None,
    window: int | None = None,
    extractors: Iterable[Extractor] | None = None,
    vectors: str | PathLike[str] | None = None,
    encoder: str | PathLike[str] | None = None,
    gazetteers: Mapping[str, WordList] | None = None,
    lexicon: Dictionary | None = None,
    optimizer: str | None = None,
    epochs: int | None = None,
    l1: float | None = None,
    l2: float | None = None,
    dropout: float | None = None,
    seed: int | None = None,
    dev: Sentences | None = None,
    init: Tagger | str | PathLike[str] | None = None,
    keep_copies: bool = False,
    progress: bool = True,
) -> Tagger:
    """Train a tagger on sentences of (word, tag) pairs; by default, a first-order MEMM.

    A setting that is left out takes the kind's default, which docs/training.md lists.

    Args:
        sentences: A corpus, or any iterable of sentences. A tag may be None if it is not known, or
            a set if it is one of several.
        kind: The kind of model, such as "memm", "crf" or "hmm".
        order: How many previous tags a score depends on.
        smoothing: False gives the textbook's HMM: plain relative frequencies in all the sentences.
        window: How many words the model sees on each side of the one that it tags.
        extractors: Templates and functions that replace the default features.
        vectors: A file of word vectors, or a transformer's folder or Hugging Face name.
        encoder: A transformer's folder or Hugging Face name. Its view of each word in its sentence
            joins the features, so tagging needs it too.
        gazetteers: Lists of names, each a file or strings, whose matches become features.
        lexicon: The tags that words may take: a dict from a word to its tags, or a file with a
            word, a tab and a tag on each line.
        optimizer: "adagrad" or "lbfgs".
        epochs: The most passes to make over the data.
        l1: The penalty on the sizes of the weights, which makes many of them zero.
        l2: The penalty on the squares of the weights.
        dropout: The share of features that are hidden at each step.
        seed: Decides the order of the sentences and the dropout.
        dev: Sentences to score after each epoch. The epoch that scores best is kept.
        init: A model, or its file or name, to go on from.
        keep_copies: Whether to train on a copied sentence again, which gives it more weight.
        progress: Whether to show a progress bar in a terminal, and to log what was left out.
    """
    start = None if init is None else (init if isinstance(init, Tagger) else load(init)).pipeline
    old = start.model if start else None
    chosen = kind_named(kind if kind is not None else old.kind.name if old else "memm")
    options: dict[str, Any] = {
        "order": order,
        "smoothing": smoothing,
        "window": window,
        "extractors": extractors,
        "vectors": vectors,
        "encoder": encoder,
        "gazetteers": gazetteers,
        "lexicon": lexicon,
        "optimizer": optimizer,
        "epochs": epochs,
        "l1": l1,
        "l2": l2,
        "dropout": dropout,
        "seed": seed,
        "dev": None if dev is None else _not_empty(as_corpus(dev), "dev"),
        "init": old,
    }
    given = _not_empty(as_training_corpus(sentences), "training")
    keep_copies = keep_copies or smoothing is False
    corpus = with_versions_together(given if keep_copies else without_copies(given))
    if progress and (copies := len(given) - len(corpus)):
        logging.getLogger("tagger").info("Sentences left out as copies of others: %d.", copies)
    pipeline = _train_columns(corpus, chosen, options, start, progress)
    conventions = pipeline.model.featurizer.conventions
    segmentation = learn_segmentation(corpus, conventions, start.segmentation if start else None)
    return Tagger(
        replace(pipeline, segmentation=segmentation, rules=start.rules if start else None)
    )


def _train_columns(
    corpus: Corpus, kind: Kind, options: dict[str, Any], start: Pipeline | None, progress: bool
) -> Pipeline:
    """The main model, and the analyzer if there is more to learn than one column of tags."""
    if start and start.analyzer:
        check_continuation(start, corpus)
        model = train_model(corpus, kind, options, progress)
        check_no_new_tags(start.model, model)
        return Pipeline(model, start.analyzer)
    if not needs_analyzer(corpus):
        return Pipeline(train_model(corpus, kind, options, progress))
    main, dev = main_column(corpus), options["dev"]
    options = options | {"dev": dev and with_only(dev, main)}
    model = train_model(with_only(corpus, main), kind, options, progress)
    return Pipeline(model, fit_analyzer(model, corpus, options["seed"]))


def train_model(corpus: Corpus, kind: Kind, options: dict[str, Any], progress: bool) -> Model:
    """The model of a corpus's first column. `options` holds any of the keywords of `train`."""
    settings = settings_for(kind, options, corpus.token_count)
    old, dev = options.get("init"), options.get("dev")
    with encoded(
        old.featurizer.encoder if old else options.get("encoder"), [corpus, dev], progress
    ):
        if old:
            featurizer = _continued_featurizer(old, kind, options, corpus)
            corpus = reconcile_labels(corpus, old)
            dev = dev and reconcile_labels(dev, old)
        else:
            featurizer = _new_featurizer(kind, settings, options, corpus)
        examples = corpus
        if options.get("lexicon") is not None:
            entries = read_dictionary(options["lexicon"])
            featurizer, examples = with_dictionary(featurizer, corpus, entries, old and old.tagset)
        metric = None if dev is None else dev_scorer(dev)
        with progress_bar(f"Training {kind.name}", settings.epochs, progress) as step:
            model = fit(
                kind, settings, featurizer, examples, old=old, dev_metric=metric, on_epoch=step
            )

    model.settings = settings.as_dict(kind)
    if old:
        model.settings |= {name: old.settings[name] for name in _FIXED if name in old.settings}
    elif "order" in model.settings:
        model.settings["order"] = featurizer.order  # The user's extractors may have raised it.
    model.data |= {
        "name": corpus.name,
        "column": corpus.column or (old.data.get("column") if old else None),
        "feature_columns": list(corpus.feature_names) or (old and old.data.get("feature_columns")),
        "sentences": len(corpus),
        "tokens": corpus.token_count,
        **({"continues": old.data} if old else {}),
    }
    return model


def _not_empty(corpus: Corpus, purpose: str) -> Corpus:
    if not corpus.token_count:
        raise TaggerError(f"the {purpose} corpus is empty: it has no tagged tokens")
    return corpus


def _new_featurizer(
    kind: Kind, settings: Settings, options: dict[str, Any], corpus: Corpus
) -> Featurizer:
    vectors = None if options.get("vectors") is None else read_vectors(options["vectors"])
    gazetteers = read_gazetteers(options.get("gazetteers") or {})
    source, extractors = options.get("encoder"), options.get("extractors")
    encoder = None if source is None else Encoder.learn(source, corpus.words(), corpus.bounds)
    return new_featurizer(kind, settings, corpus, extractors, vectors, gazetteers, encoder)


def _continued_featurizer(
    old: Model, kind: Kind, options: dict[str, Any], corpus: Corpus
) -> Featurizer:
    """The old model's featurizer, with any new gazetteers. One of the same name is replaced."""
    if kind != old.kind:
        raise TaggerError(f"cannot go on from a {old.kind.name} model as {kind.name}")
    for name in _FIXED:
        if options.get(name) not in (None, old.settings.get(name)):
            raise TaggerError(f"continued training keeps the old model's {name}: leave it out")
    if kind.reads_features and corpus.feature_columns != old.featurizer.feature_columns:
        raise TaggerError(
            f"the old model has {old.featurizer.feature_columns} feature column(s), "
            f"and the corpus has {corpus.feature_columns}"
        )
    gazetteers = old.featurizer.gazetteers | read_gazetteers(options.get("gazetteers") or {})
    texts = old.featurizer.texts + [CUSTOM] * bool(gazetteers)
    return replace(old.featurizer, gazetteers=gazetteers, texts=list(dict.fromkeys(texts)))
