"""A pipeline: the trained parts that a model file holds and a `Tagger` wraps."""

from dataclasses import dataclass

from tagger.models.analyzer import Analyzer
from tagger.models.model import Model
from tagger.models.rules import Rules
from tagger.models.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Pipeline:
    model: Model
    """The main model, which learns the first label column, unless that has too many labels."""
    analyzer: Analyzer | None = None
    """Gives a treebank's other columns from the main model's tags."""
    segmentation: Segmentation | None = None
    """How the corpus divides raw text, where that goes beyond its conventions."""
    rules: Rules | None = None

    def __post_init__(self) -> None:
        if self.analyzer:
            self.analyzer.check(len(self.model.tagset.labels))
