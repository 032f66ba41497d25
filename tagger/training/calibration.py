"""Temperature scaling: margins and dropout leave weights too large or too small for their odds."""

import math
from functools import cache

import numpy as np

from tagger.core.arrays import Ints
from tagger.training.learner import Learner
from tagger.training.losses import Objective
from tagger.training.training_set import TrainingSet

_HELD_SHARE = 0.1
_HELD_TOKENS = 200, 3000  # At least, at most. With fewer, the scale is left alone.
_RUN = 10  # Sentences are held out in runs, since neighbours share their rare words.
_STEP, _FIRST_POWER, _MOST_STEPS = 1.25, -2, 20  # The scales tried are powers of the step.
_LARGEST_SCALE = 1.25  # Without a limit, it would grow for ever if every tag were right.
_LOSS_ONLY = Objective(tolerance=math.inf, beam=12.0)


def held_out(data: TrainingSet, random: np.random.Generator) -> Ints:
    """A few sentences to calibrate on, or none if the corpus is too small to spare them."""
    lengths = np.diff(data.matrix.tokens.bounds)
    runs = random.permutation(len(lengths) // _RUN + 1)
    order = np.argsort(runs[np.arange(len(lengths)) // _RUN], kind="stable")
    held = order[np.cumsum(lengths[order]) <= min(_HELD_SHARE * lengths.sum(), _HELD_TOKENS[1])]
    return held if lengths[held].sum() >= _HELD_TOKENS[0] else held[:0]


def best_scale(learner: Learner, sentences: Ints, candidates: int = 0) -> float:
    """The factor on all weights that makes these sentences' tags likeliest."""
    values, current = learner.weights.used, 0

    def rescale(power: int) -> None:
        """The weights are scaled in place, because a copy of them would be large."""
        nonlocal current
        np.multiply(values, _STEP ** (power - current), out=values)
        current = power

    @cache
    def loss(power: int) -> float:
        rescale(power)
        return learner.loss_and_gradient(sentences, _LOSS_ONLY._replace(candidates=candidates))[0]

    # Walk downhill, then take the lowest point of the parabola through the last three.
    power = _FIRST_POWER
    direction = -1 if loss(power - 1) < loss(power) else 1
    while loss(power + direction) < loss(power) and abs(power) < _MOST_STEPS:
        power += direction
    below, at, above = loss(power - 1), loss(power), loss(power + 1)
    rescale(0)
    shift = (below - above) / (2 * (below - 2 * at + above)) if min(below, above) > at else 0
    return min(float(_STEP ** (power + shift)), _LARGEST_SCALE)
