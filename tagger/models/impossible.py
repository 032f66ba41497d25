"""An HMM with no smoothing gives some sentences the probability 0. Those are refused."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.batch import Observation, word_of
from tagger.errors import TaggerError
from tagger.inference.lattice import Lattice, score_steps
from tagger.models.model import NEVER, Model


def rule_out_unseen(lattice: Lattice) -> None:
    """A word has no weight for the tags that it never had. Give it no chance under those."""
    lattice.emission[lattice.emission == 0] = NEVER


def check_possible(
    model: Model, lattice: Lattice, path: Ints, words: Sequence[Observation]
) -> None:
    """Refuse the first sentence whose best `path` takes a step that training never saw."""
    for start, end in pairwise(dict.fromkeys(lattice.bounds.tolist())):
        own = lattice._replace(
            emission=lattice.emission[start:end], context=lattice.context[start:end]
        )
        steps = np.zeros((end - start + 1, 2))
        score_steps(model.transitions, own, path[start:end], own.emission[0].copy(), steps)
        if steps.min() > NEVER / 2:
            continue
        sentence, i = list(map(word_of, words[start:end])), int(np.argmax(steps[:, 0] < NEVER / 2))
        if (unknown := own.emission.max(axis=1) <= NEVER).any():
            cause = f"training never saw {sentence[unknown.argmax()]!r}"
        else:
            place = f"word {i + 1}, {sentence[i]!r}" if i < len(sentence) else "the sentence's end"
            cause = f"every tagging needs a transition that training never saw, as at {place}"
        raise TaggerError(
            f"{' '.join(sentence)!r:.80} is impossible for an HMM with no smoothing: {cause}. "
            "A model that is trained with smoothing tags any sentence"
        )
