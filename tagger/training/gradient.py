"""Fitting weights by gradient: MaxEnt, MEMM, CRF, perceptron and SVM."""

from collections.abc import Callable

import numpy as np

from tagger.core.arrays import Floats
from tagger.kinds import Kind
from tagger.models.model import Model
from tagger.training.calibration import best_scale, held_out
from tagger.training.optimizers import lbfgs
from tagger.training.optimizers.online import ADAGRAD, AVERAGED, NO_STEP, Online, shrink
from tagger.training.passes import Learner, Objective
from tagger.training.settings import Settings
from tagger.training.warm_start import resume_adagrad

# These were chosen on the dev sets of English, Spanish and Dutch tags and entities together.
_RATE, _LAST_RATE = 0.15, 0.01
_FEW_FEATURES = 32
_PACE_WITH_VECTORS = 0.7
_DAMPING = 0.1
_MARGIN = 4.0
_ENOUGH = 0.1
_BEAM = 8.0

Watcher = Callable[[Floats, float], bool]
"""Is shown the weights after each epoch, and their calibrating scale. False ends training."""


def fit_lbfgs(learner: Learner, settings: Settings, watch: Watcher) -> None:
    weights, gradient = learner.transitions.weights, learner.tally.value
    start, no_step = weights.value.copy(), Online.start(NO_STEP, weights)

    # The search is over the change from the start, which the penalty therefore pulls towards.
    def loss(change: Floats) -> tuple[float, Floats]:
        weights.value[:], gradient[:] = start + change, 0
        return learner.run(learner.sentences, Objective(), no_step), gradient

    def go_on(change: Floats) -> bool:
        return watch((start + change).astype(np.float32), 1.0)

    lbfgs.minimize(loss, len(start), settings.l2, settings.epochs, go_on)


def fit_online(
    learner: Learner, kind: Kind, settings: Settings, watch: Watcher, old: Model | None
) -> None:
    weights, averaged = learner.transitions.weights, kind.trainer == "perceptron"
    start = weights.value.copy() if weights.value.any() else None
    optimizer = Online.start(AVERAGED if averaged else ADAGRAD, weights, _RATE, _DAMPING)
    if old and not averaged:
        resume_adagrad(optimizer.memory, weights, old, learner.design)
    scale = old.extras["scale"] if old else 1.0  # Where the corpus is too small to calibrate on.
    random = np.random.default_rng(settings.seed)
    calibrates = kind.probabilistic and settings.epochs > 1
    held = held_out(learner, random) if calibrates else learner.sentences[:0]
    # A margin inflates the odds, so a kind that gives them has one only if it can be calibrated.
    margin = _MARGIN if kind.trainer == "hinge" or len(held) else 0.0
    enough = _ENOUGH if margin else _ENOUGH / 5
    objective = Objective(kind.probabilistic, margin, settings.dropout, enough, _BEAM)
    rates = np.linspace(_RATE, _RATE if averaged else _LAST_RATE, settings.epochs, endpoint=False)
    if not averaged:  # A step moves a token's scores in proportion to its number of features.
        features = learner.design.counts.sum() / len(learner.design.gold)
        rates *= np.clip(_FEW_FEATURES / features, 1, 4)
        rates *= _PACE_WITH_VECTORS if learner.design.featurizer.vectors else 1
    # The sentences held out join half way, and are then seen twice as often.
    half = settings.epochs // 2 if len(held) else 0
    halves = np.delete(learner.sentences, held), np.concatenate([learner.sentences, held])
    for epoch, rate in enumerate(rates.tolist(), 1):
        sentences = halves[epoch > half]
        optimizer = optimizer._replace(rate=rate)
        seed = int(random.integers(1 << 60))
        learner.run(random.permutation(sentences), objective, optimizer, seed)
        if settings.l1 or settings.l2:
            # In continued training, the penalty is on the change from the old weights.
            if start is not None:
                weights.value[:] -= start
            shrink(optimizer, weights.value, settings.l1, settings.l2)
            if start is not None:
                weights.value[:] += start
        if epoch == half:
            scale = best_scale(learner, held)
        if not watch(optimizer.result(weights), scale) and epoch > half:
            return
