"""Fitting weights by gradient: MaxEnt, MEMM, CRF, perceptron and SVM."""

from collections.abc import Callable, Iterator

import numpy as np

from tagger.arrays import Floats, Ints
from tagger.kinds import Kind
from tagger.optimize import lbfgs
from tagger.optimize.online import ADAGRAD, AVERAGED, NO_STEP, Online, shrink
from tagger.training.calibration import best_scale, held_out
from tagger.training.passes import Learner, Objective
from tagger.training.settings import Settings

T = dict(rate=0.1, damping=0.03, enough=0.02, beam=8.0, cost=2.0, dense=1, budget=1<<24, decay=0.9, least=2, prune=0.04, hold=1, step=1/32, prate=0.1)

Watcher = Callable[[Floats, float], bool]
"""Is shown the weights after each epoch, and their calibrating scale. False ends training."""


def fit_lbfgs(learner: Learner, settings: Settings, watch: Watcher) -> None:
    weights, gradient = learner.chain.weights, learner.tally.value
    start, no_step = weights.value.copy(), Online.start(NO_STEP, weights)

    # The search is over the change from the start, which the penalty therefore pulls towards.
    def loss(change: Floats) -> tuple[float, Floats]:
        weights.value[:], gradient[:] = start + change, 0
        return learner.run(learner.sentences, Objective(), no_step), gradient

    def go_on(change: Floats) -> bool:
        return watch((start + change).astype(np.float32), 1.0)

    lbfgs.minimize(loss, len(start), settings.l2, settings.epochs, go_on)


def fit_online(learner: Learner, kind: Kind, settings: Settings, watch: Watcher) -> None:
    weights, averaged = learner.chain.weights, kind.loss == "perceptron"
    start = weights.value.copy() if weights.value.any() else None
    optimizer = Online.start(AVERAGED if averaged else ADAGRAD, weights, T["prate"] if averaged else T["rate"], T["damping"])
    cost = 0.0 if averaged else T["cost"]
    objective = Objective(kind.probabilistic, cost, settings.dropout, T["enough"], T["beam"])
    random = np.random.default_rng(settings.seed)
    held = held_out(learner, random) if kind.probabilistic and T["hold"] else learner.sentences[:0]
    scale = 1.0
    for epoch, (sentences, calibrate) in enumerate(_schedule(learner.sentences, held, settings.epochs)):
        if not averaged:
            optimizer = optimizer._replace(rate=T["rate"] * (1 - T["decay"] * epoch / settings.epochs))
        learner.run(random.permutation(sentences), objective, optimizer, int(random.integers(1 << 60)))
        if settings.l1 or settings.l2:
            # In continued training, the penalty is on the change from the old weights.
            if start is not None:
                weights.value[:] -= start
            shrink(optimizer, weights.value, settings.l1, settings.l2)
            if start is not None:
                weights.value[:] += start
        if calibrate:
            scale = best_scale(learner, held)
        if not watch(optimizer.result(weights), scale):
            return


def _schedule(sentences: Ints, held: Ints, epochs: int) -> Iterator[tuple[Ints, bool]]:
    """Each epoch's sentences. Those held out join half way, and are then seen twice as often."""
    apart = epochs // 2 if len(held) else 0
    for epoch in range(epochs):
        if epoch < apart:
            yield np.setdiff1d(sentences, held), epoch == apart - 1
        else:
            yield np.concatenate([sentences, held]), False
