"""The kinds of tagger. A kind is a row of this table: all share one scorer and one decoder."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from tagger.errors import TaggerError


@dataclass(frozen=True)
class Kind:
    name: str
    summary: str
    loss: Literal["counts", "softmax", "crf", "perceptron", "hinge", "lda", "squares"]
    orders: tuple[int, ...]
    """How many previous tags a score may depend on; the first is the default."""
    local: bool = False
    """Scores are normalised at each token, over the tags that could follow one history."""
    probabilistic: bool = False

    def check_probabilistic(self) -> None:
        if not self.probabilistic:
            others = ", ".join(name for name, kind in KINDS.items() if kind.probabilistic)
            raise TaggerError(f"{self.name} gives no probabilities; these kinds do: {others}")


KINDS = {
    kind.name: kind
    for kind in [
        Kind("baseline", "each word's most frequent tag", "counts", (0,)),
        Kind("hmm", "hidden Markov model", "counts", (2, 1), probabilistic=True),
        Kind("window", "sliding-window MaxEnt", "softmax", (0,), local=True, probabilistic=True),
        Kind("memm", "MaxEnt Markov model", "softmax", (1, 2), local=True, probabilistic=True),
        Kind("crf", "conditional random field", "crf", (1, 2), probabilistic=True),
        Kind("perceptron", "averaged structured perceptron", "perceptron", (1, 2)),
        Kind("svm", "structured support vector machine", "hinge", (1, 2)),
        Kind("lda", "linear discriminant analysis", "lda", (0,), local=True, probabilistic=True),
        Kind("least-squares", "linear regression on one-hot tags", "squares", (0,)),
    ]
}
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
