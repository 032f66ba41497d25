"""From a corpus to a model of any kind."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from tagger.core.corpus import Corpus
from tagger.features.featurizer import Featurizer
from tagger.kinds import Kind
from tagger.models.model import Model
from tagger.training.settings import Settings
from tagger.training.targets import Targets


class Task(NamedTuple):
    """All that a kind's trainer is given: the arguments of `fit`, and the tags to learn."""

    kind: Kind
    settings: Settings
    featurizer: Featurizer
    corpus: Corpus
    targets: Targets
    old: Model | None = None
    features: Sequence[Any] | None = None
    dev_metric: Callable[[Model], float] | None = None
    on_epoch: Callable[[], None] = lambda: None


def fit(
    kind: Kind,
    settings: Settings,
    featurizer: Featurizer,
    corpus: Corpus,
    *,
    old: Model | None = None,
    features: Sequence[Any] | None = None,
    dev_metric: Callable[[Model], float] | None = None,
    on_epoch: Callable[[], None] = lambda: None,
) -> Model:
    """Train a model of the corpus's first column, with the trainer that the kind names.

    Args:
        kind: The kind of model.
        settings: What `settings_for` gives for the kind.
        featurizer: The templates to use: what `new_featurizer` gives, or the old model's.
        corpus: The training sentences.
        old: A model to go on from.
        features: Each token's custom features, in the place of the featurizer's functions.
        dev_metric: Scores the model after each epoch. The epoch that scores best is kept.
        on_epoch: Is called after each epoch.
    """
    targets = Targets.of(corpus, old.tagset if old else None)
    if targets.masks:
        kind.check_learns_uncertain_labels()
    task = Task(kind, settings, featurizer, corpus, targets, old, features, dev_metric, on_epoch)
    # A trainer is imported only when it is needed, because some import scipy, which is slow.
    module, function = kind.trainer.split(".")
    model: Model = getattr(import_module(f"tagger.training.{module}"), function)(task)
    return model
