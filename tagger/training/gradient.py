"""The trainers that follow a gradient: MaxEnt, MEMM, CRF, perceptron and SVM."""

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.features.templates import BIAS
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.models.model import Model
from tagger.training.calibration import best_scale, held_out
from tagger.training.fit import Task
from tagger.training.learner import Learner
from tagger.training.losses import Objective
from tagger.training.optimizers import lbfgs
from tagger.training.optimizers.online import ADAGRAD, AVERAGED, Optimizer, shrink
from tagger.training.training_set import TrainingSet
from tagger.training.warm_start import old_counts, old_weights, resume_adagrad
from tagger.training.weights import build_model, large_weights, lay_out

# These were chosen on the dev sets of English, Spanish and Dutch tags and entities together.
_FIRST_RATE, _LAST_RATE = 0.15, 0.01
_FEW_FEATURES = 32  # With fewer features for each token, the rate rises.
_RATE_WITH_VECTORS, _RATE_WITH_ENCODER = 0.7, 0.2
# In log-odds. With dense features, a bias against O gains more recall than it costs in precision.
_AGAINST_O_WITH_VECTORS, _AGAINST_O_WITH_ENCODER = 0.5, 1.0
_MARGIN = 4.0  # It is added to each wrong tag's score, so that the true tag must win clearly.
_TOLERANCE = 0.1  # A loss under this is not worth a step.
_BEAM = 8.0  # The global losses drop a history whose score is this far behind the leader's.
_MANY_TAGS, _CANDIDATES = 256, 8  # With more tags than that, they try only a few at each token.
_LEAST_WEIGHT, _WEIGHT_STEP = 0.04, 1 / 32  # Smaller weights and finer steps change no dev score.
_ONLINE_PATIENCE, _LBFGS_PATIENCE = 3, 15  # Epochs without a better dev score before giving up.


def likelihood(task: Task) -> Model:
    """Maximize the likelihood of the true tags, normalized at each token or over whole paths."""
    if task.settings.optimizer == "lbfgs":
        return _Run(task, share_zeros=False).lbfgs()
    return _Run(task).online(ADAGRAD)


def perceptron(task: Task) -> Model:
    """Step from the best path towards the true one, and average the weights over all steps."""
    return _Run(task, hinge=True).online(AVERAGED)


def svm(task: Task) -> Model:
    """Minimize the structured hinge loss, with a margin for each token."""
    return _Run(task, hinge=True).online(ADAGRAD, _MARGIN)


class _Run:
    """One run of training. It keeps the last epoch's weights, or those that score best on dev."""

    def __init__(self, task: Task, hinge: bool = False, share_zeros: bool = True) -> None:
        self._task, self._data = task, (data := TrainingSet.of(task))
        self._counts = data.counts + old_counts(task.old, data)
        bias = int(data.featurizer.rows(BIAS))
        start = data.standardizer.for_standard_values(old_weights(task.old, data), bias)
        weights = lay_out(data, self._counts, start, share_zeros)
        self._learner = Learner(data, weights, task.kind.local, hinge)
        self._scale = 1.0  # The factor on all weights that calibrates the probabilities.
        self._dev_scores: list[float] = []
        self._best: CooMatrix | None = None

    def lbfgs(self) -> Model:
        learner, settings = self._learner, self._task.settings
        value, start = learner.weights.value, learner.weights.value.copy()

        # The search is over the change from the start, which the penalty therefore pulls towards.
        def loss(change: Floats) -> tuple[float, Floats]:
            value[:] = start + change
            return learner.loss_and_gradient(learner.sentences, Objective())

        def go_on(change: Floats) -> bool:
            value[:] = start + change
            return self._end_epoch(learner.weights, _LBFGS_PATIENCE)

        value[:] = start + lbfgs.minimize(loss, len(start), settings.l2, settings.epochs, go_on)
        return self._model(self._best or self._entries(learner.weights))

    def online(self, rule: int, margin: float = 0.0) -> Model:
        weights = self._run_epochs(rule, margin)
        entries = self._best or self._entries(weights)
        del weights, self._learner  # They are the largest arrays, and the model needs room.
        return self._model(entries)

    def _run_epochs(self, rule: int, margin: float) -> HybridMatrix:
        learner, task = self._learner, self._task
        weights, settings = learner.weights, task.settings
        optimizer, start = Optimizer.start(rule, weights), np.zeros(0, np.float32)
        if task.old:
            start, self._scale = weights.used.copy(), task.old.extras["scale"]
            if rule == ADAGRAD:
                resume_adagrad(optimizer.memory, weights, task.old, self._data)
        random = np.random.default_rng(settings.seed)
        calibrates = task.kind.probabilistic and settings.epochs > 1
        held: Ints = held_out(self._data, random) if calibrates else learner.sentences[:0]
        # Training with a margin makes probabilities too extreme. A kind that gives probabilities
        # therefore has one only if there are held-out sentences to calibrate them again.
        objective = self._objective(_MARGIN if len(held) else margin)
        # The held-out sentences join after calibration, half way, and then come twice an epoch.
        half = settings.epochs // 2 if len(held) else 0
        before, after = np.delete(learner.sentences, held), np.append(learner.sentences, held)
        for epoch, rate in enumerate(self._rates(rule).tolist(), 1):
            optimizer, seed = optimizer._replace(rate=rate), int(random.integers(1 << 60))
            order = random.permutation(after if epoch > half else before)
            learner.run(order, objective, optimizer, seed)
            if settings.l1 or settings.l2:
                # In continued training, the penalty is on the change from the old weights.
                weights.value[: len(start)] -= start
                shrink(optimizer, weights.used, settings.l1, settings.l2)
                weights.value[: len(start)] += start
            if epoch == half:
                self._scale = best_scale(learner, held, objective.candidates)
            current = optimizer.result(weights) if task.dev_metric else weights
            if not self._end_epoch(current, _ONLINE_PATIENCE) and epoch > half:
                break
        return optimizer.result(weights)

    def _objective(self, margin: float) -> Objective:
        tolerance = _TOLERANCE if margin else _TOLERANCE / 5  # A margin makes losses larger.
        # Until a model is sure of its tags, a beam drops few, and each token costs tags² steps.
        # Spans keep all their tags, because a few candidates seldom join into a legal path.
        tagset, is_local = self._data.tagset, self._task.kind.local
        is_costly = len(tagset) > _MANY_TAGS and not is_local
        candidates = _CANDIDATES if is_costly and not tagset.scheme else 0
        return Objective(margin, self._task.settings.dropout, tolerance, _BEAM, candidates)

    def _rates(self, rule: int) -> Floats:
        """The learning rate of each epoch."""
        epochs, data = self._task.settings.epochs, self._data
        if rule == AVERAGED:
            return np.full(epochs, _FIRST_RATE)
        rates = np.linspace(_FIRST_RATE, _LAST_RATE, epochs, endpoint=False)
        # A step moves a token's scores in proportion to its number of features.
        rates *= np.clip(_FEW_FEATURES * len(data.targets.gold) / data.counts.sum(), 1, 4)
        if data.featurizer.encoder:
            return rates * _RATE_WITH_ENCODER
        return rates * (_RATE_WITH_VECTORS if data.featurizer.vectors else 1)

    def _end_epoch(self, weights: HybridMatrix, patience: int) -> bool:
        """Score the weights on the dev data, if there is any, and say whether to go on."""
        self._task.on_epoch()
        if self._task.dev_metric is None:
            return True
        scores, entries = self._dev_scores, self._entries(weights)
        scores.append(self._task.dev_metric(self._model(entries)))
        if scores[-1] == max(scores):
            self._best = entries
        return len(scores) - int(np.argmax(scores)) <= patience

    def _entries(self, weights: HybridMatrix) -> CooMatrix:
        return large_weights(self._data, weights, _LEAST_WEIGHT)

    def _model(self, entries: CooMatrix) -> Model:
        kind, data = self._task.kind, self._data
        encoder, vectors = data.featurizer.encoder, data.featurizer.vectors
        if (
            (encoder or vectors)
            and kind.probabilistic
            and data.tagset.scheme
            and not self._task.old
        ):
            penalty = _AGAINST_O_WITH_ENCODER if encoder else _AGAINST_O_WITH_VECTORS
            entries = _against_o(data, entries, penalty / self._scale)
        model = build_model(kind, data, self._counts, entries, self._scale, _WEIGHT_STEP)
        if self._dev_scores:
            model.data["dev_scores"] = [round(score, 6) for score in self._dev_scores]
        return model


def _against_o(data: TrainingSet, weights: CooMatrix, penalty: float) -> CooMatrix:
    """The weights with a lower bias for the tag outside spans, which wins too often in new text."""
    outside = np.flatnonzero([tag.role == "O" for tag in data.tagset.tags])
    bias = np.full(len(outside), data.featurizer.rows(BIAS))
    return CooMatrix.join([weights, CooMatrix(bias, outside, np.full(len(outside), -penalty))])
