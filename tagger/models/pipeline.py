"""A pipeline: the trained parts that a model file holds and a `Tagger` wraps."""

from dataclasses import dataclass

from tagger.models.analyzer import Analyzer
from tagger.models.model import Model


@dataclass(frozen=True, eq=False)
class Pipeline:
    model: Model
    """The main model, which learns the first label column, unless that has too many labels."""
    analyzer: Analyzer | None = None
    """Gives a treebank's other columns from the main model's tags."""

    def __post_init__(self) -> None:
        if self.analyzer:
            self.analyzer.check(len(self.model.tagset.labels))
