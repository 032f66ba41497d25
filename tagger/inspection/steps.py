"""One step of a path, from a history to the next tag, and the factors of its score."""

import math
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.errors import TaggerError
from tagger.inference.lattice import Lattice, score_steps
from tagger.models.model import Model

START, END = "<s>", "</s>"


class Step(NamedTuple):
    """Tags are named as inside the model, where spans are BILOU."""

    previous: tuple[str, ...]
    """As many previous tags as the model's order, the nearest last."""
    tag: str
    factors: dict[str, float]
    """Each factor of this step, by its name in the model's equation."""
    score: float
    """The log-score of the whole path, up to and including this step."""


def scores_of(model: Model, lattice: Lattice, steps: Ints) -> Floats:
    """w·f and log Z for each row (word, tag before last, last tag, next tag) of `steps`."""
    # The rows' tags are laid end to end as one path, on which every third step is a wanted one.
    words, path = steps[:, 0].repeat(3), steps[:, 1:].astype(np.int32).ravel()
    lattice = lattice._replace(emission=lattice.emission[words], context=lattice.context[words])
    scores = np.zeros((len(path) + 1, 2))
    score_steps(model.transitions, lattice, path, lattice.emission[0].copy(), scores)
    return scores[2::3]


def factors_of(model: Model, score: float, log_z: float, emission: float) -> dict[str, float]:
    """A step's score, taken apart as the textbook does for the model's kind."""
    history = ["", "q'", "q'',q'"][model.featurizer.order]
    if model.kind.generative:
        return {f"P(q|{history})": math.exp(score - emission), "P(word|q)": math.exp(emission)}
    if not model.kind.local:
        return {"w·f": score}
    comma = "," if history else ""
    z = math.exp(log_z) if log_z < 700 else math.inf
    return {
        "w·f": score,
        f"Z(o{comma}{history})": z,
        f"P(q|{history}{comma}o)": math.exp(score - log_z),
    }


def local_probabilities(model: Model, lattice: Lattice, i: int, previous: Any) -> dict[str, float]:
    """P(q | q', o) for every tag q at word i."""
    if not model.kind.local:
        raise TaggerError(
            f"{model.kind.name} is not normalised at each word, so it has no P(q | q', o): "
            "use a memm, or ask for marginals"
        )
    names, order = model.tagset.names, model.featurizer.order
    history = list(previous) if isinstance(previous, tuple | list) else [previous]
    if len(history) != order and previous is not None and order:
        wanted = "a pair of tags, such as ('DT', 'JJ')" if order == 2 else "one tag"
        raise TaggerError(f"previous must be {wanted} or None, not {previous!r:.60}")
    for tag in history:
        if tag is not None and tag not in names:
            raise TaggerError(f"the model has no tag {tag!r:.60}: {' '.join(names):.400}")
    before, last = (
        len(names) if x is None else names.index(x) for x in [None, None, *history][-2:]
    )
    scores = scores_of(model, lattice, np.array([(i, before, last, q) for q in range(len(names))]))
    return dict(zip(names, np.exp(scores[:, 0] - scores[:, 1]).tolist(), strict=True))
