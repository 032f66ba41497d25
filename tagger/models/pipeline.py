"""A pipeline: the trained parts that a model file holds and a `Tagger` wraps."""

from dataclasses import dataclass

from tagger.models.model import Model


@dataclass(frozen=True, eq=False)
class Pipeline:
    model: Model
    """The model of the first label column."""
