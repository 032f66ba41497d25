"""The kinds of tagger. A kind is a row of this table: all share one scorer and one decoder."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from tagger.errors import TaggerError


@dataclass(frozen=True)
class Kind:
    name: str
    summary: str
    trainer: str
    """The function that learns its weights, as `module.function` in `tagger.training`."""
    defaults: Mapping[str, Any] = field(compare=False)
    """The settings that it takes, each with its default. None leaves the choice to training."""
    orders: tuple[int, ...] = (0,)
    """How many previous tags a score may depend on; the first is the default."""
    normalized: Literal["locally", "globally"] | None = None
    """Scores become probabilities at each token, or over whole paths, or not at all."""

    @property
    def local(self) -> bool:
        return self.normalized == "locally"

    @property
    def probabilistic(self) -> bool:
        return self.normalized is not None

    @property
    def reads_features(self) -> bool:
        """False for the kinds that only count words and tags."""
        return "extractors" in self.defaults

    @property
    def generative(self) -> bool:
        """Whether its weights are log P(word | tag) and log P(tag | previous tags)."""
        return self.probabilistic and not self.reads_features

    def check_learns_uncertain_labels(self) -> None:
        """Only the likelihood can be summed over all the paths that such labels allow."""
        if self.trainer != _LIKELIHOOD:
            others = ", ".join(name for name, kind in KINDS.items() if kind.trainer == _LIKELIHOOD)
            raise TaggerError(
                f"{self.name} cannot learn from unknown labels or sets of labels: leave out the "
                f"sentences that have them, or use one of {others}"
            )

    def check_probabilistic(self) -> None:
        if not self.probabilistic:
            others = ", ".join(name for name, kind in KINDS.items() if kind.probabilistic)
            raise TaggerError(f"{self.name} gives no probabilities; these kinds do: {others}")


_LIKELIHOOD = "gradient.likelihood"

_COUNTED = {"init": None}
_SMOOTHED = _COUNTED | {"smoothing": True}
_FEATURES = {"window": 2, "extractors": None, "vectors": None, "gazetteers": None}
_SOLVED = _FEATURES | {"l2": 15.0}
_ONLINE = _FEATURES | {"epochs": None, "dropout": 0.2, "dev": None, "init": None}
_PENALIZED = _ONLINE | {"l1": 0.0, "l2": 0.2}
_MAXENT = _PENALIZED | {"optimizer": "adagrad", "encoder": None}

# fmt: off
KINDS = {kind.name: kind for kind in [
    Kind("baseline", "each word's most frequent tag", "hmm.baseline", _COUNTED),
    Kind("hmm", "hidden Markov model", "hmm.hmm", _SMOOTHED, (2, 1), "globally"),
    Kind("window", "sliding-window MaxEnt", _LIKELIHOOD, _MAXENT, (0,), "locally"),
    Kind("memm", "MaxEnt Markov model", _LIKELIHOOD, _MAXENT, (1, 2), "locally"),
    Kind("crf", "conditional random field", _LIKELIHOOD, _MAXENT, (1, 2), "globally"),
    Kind("perceptron", "averaged structured perceptron", "gradient.perceptron", _ONLINE, (1, 2)),
    Kind("svm", "structured support vector machine", "gradient.svm", _PENALIZED, (1, 2)),
    Kind("lda", "linear discriminant analysis", "solving.lda", _SOLVED, (0,), "locally"),
    Kind("least-squares", "linear regression on one-hot tags", "solving.least_squares", _SOLVED),
]}
# fmt: on
DEFAULT_COMPARISON = ("baseline", "hmm", "window", "memm")


def kind_named(name: str) -> Kind:
    if not isinstance(name, str) or name.lower() not in KINDS:
        raise TaggerError(f"unknown kind {name!r}; choose from {', '.join(KINDS)}")
    return KINDS[name.lower()]


def kind_names(kinds: Iterable[str] | str) -> list[str]:
    """The distinct kinds in a list, or in a string such as `hmm,memm` or `all`."""
    if not isinstance(kinds, Iterable):
        raise TaggerError(f"kinds must be a list such as ['hmm', 'memm'], not {kinds!r:.60}")
    names = kinds.replace(",", " ").split() if isinstance(kinds, str) else list(kinds)
    if "all" in map(str.lower, map(str, names)):
        return list(KINDS)
    return list(dict.fromkeys(kind_named(name).name for name in names))
