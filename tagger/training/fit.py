"""From a corpus to a model of any kind."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tagger.core.arrays import Bools, Floats, ranges
from tagger.core.corpus import Corpus
from tagger.core.tagset import TagSet
from tagger.features.featurizer import Featurizer
from tagger.features.templates import BIAS
from tagger.inference.lattice import width_for
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.kinds import Kind
from tagger.models.model import Model
from tagger.training.attributes import describe
from tagger.training.calibration import best_scale, held_out
from tagger.training.design import TrainingSet, build_design
from tagger.training.gradient import fit_lbfgs, fit_online
from tagger.training.hmm import fit_counts
from tagger.training.layout import drop_unused, is_real_valued, lay_out
from tagger.training.passes import Learner
from tagger.training.settings import SMALL_CORPUS, Settings
from tagger.training.standardizer import Standardizer
from tagger.training.warm_start import old_counts, old_weights

_LEAST_WEIGHT, _STEP = 0.04, 1 / 32  # Smaller weights and finer steps change no dev score.
_LEAST_SOLVED_WEIGHT = {"lda": 0.05, "ridge": 0.002}
_PATIENCE = {"adagrad": 3, "lbfgs": 15}  # Epochs without a better dev score before giving up.


def fit(
    kind: Kind,
    settings: Settings,
    featurizer: Featurizer,
    corpus: Corpus,
    *,
    old: Model | None = None,
    features: Sequence[Any] | None = None,
    dev_metric: Callable[[Model], float] | None = None,
    on_epoch: Callable[[], None] = lambda: None,
) -> Model:
    """Train a model with the featurizer's templates, going on from `old` if it is given.

    `features` lists each token's own features. `judge` scores the model after each epoch, and the
    best is kept. `advance` is called after each epoch.
    """
    labelled = corpus.labels, corpus.label_ids, corpus.bounds
    tagset = TagSet.of(*labelled, old.tagset if old else None)
    gold = tagset.encode(*labelled)
    if not kind.reads_features:
        return fit_counts(kind, featurizer, tagset, corpus, gold, old)
    described = describe(featurizer, corpus, tagset, gold, features)
    least_count = 1 if corpus.token_count < SMALL_CORPUS else 2
    design = build_design(described, tagset, gold, corpus.bounds, least_count)
    units = Standardizer.of(design.evidence.listed, len(design.featurizer.keys))
    listed = units.standardise(design.evidence.listed)
    counts = design.counts + old_counts(old, design)
    design = replace(design, evidence=design.evidence._replace(listed=listed), counts=counts)
    if kind.trainer in ("lda", "ridge"):
        return _fit_by_solving(kind, settings, design, units)

    start = units.for_standard_values(old_weights(old, design), _bias(design))
    learner = Learner(design, lay_out(design, start), kind.local)
    epochs = _Epochs(kind, learner, units, dev_metric, _PATIENCE[settings.optimizer], on_epoch)
    if settings.optimizer == "lbfgs":
        fit_lbfgs(learner, settings, epochs.watch)
    else:
        fit_online(learner, kind, settings, epochs.watch, old)
    return epochs.best()


class _Epochs:
    """Follows training, and keeps the last weights or those that a judge scores best."""

    def __init__(
        self,
        kind: Kind,
        learner: Learner,
        units: Standardizer,
        judge: Callable[[Model], float] | None,
        patience: int,
        advance: Callable[[], None],
    ) -> None:
        self._kind, self._learner, self._units, self._judge = kind, learner, units, judge
        self._patience, self._advance = patience, advance
        self._values, self._scale = learner.transitions.weights.value, 1.0
        self._scores: list[float] = []

    def watch(self, values: Floats, scale: float) -> bool:
        self._advance()
        self._scale = scale
        if self._judge is None:
            self._values = values
            return True
        self._scores.append(self._judge(self._model(values)))
        if self._scores[-1] == max(self._scores):
            self._values = values.copy()
        return len(self._scores) - int(np.argmax(self._scores)) <= self._patience

    def best(self) -> Model:
        model = self._model(self._values)
        if self._scores:
            model.data["dev_scores"] = [round(score, 6) for score in self._scores]
        return model

    def _model(self, values: Floats) -> Model:
        design, weights = (
            self._learner.design,
            self._learner.transitions.weights._replace(value=values),
        )
        keep = np.abs(values) > _LEAST_WEIGHT
        start, size = weights.extent[_kept_exact(design, self._units)].T
        keep[ranges(start, size)] = True
        return _compact(self._kind, design, self._units, weights.entries(keep), self._scale, _STEP)


def _fit_by_solving(
    kind: Kind, settings: Settings, design: TrainingSet, units: Standardizer
) -> Model:
    from tagger.training.solving import solve

    least, exact = _LEAST_SOLVED_WEIGHT[kind.trainer], _kept_exact(design, units)
    parts = solve(design, kind.trainer, settings.l2)
    weights = CooMatrix.join([p.where((np.abs(p.value) > least) | exact[p.row]) for p in parts])
    scale = 1.0
    if kind.probabilistic:
        rows = HybridMatrix.lay_out(
            weights, np.zeros(len(exact), bool), width_for(len(design.tagset))
        )
        learner = Learner(design, rows, kind.local)
        sample = held_out(learner, np.random.default_rng(settings.seed))
        scale = best_scale(learner, sample if len(sample) else learner.sentences)
    return _compact(kind, design, units, weights, scale, least)


def _compact(
    kind: Kind,
    design: TrainingSet,
    units: Standardizer,
    weights: CooMatrix,
    scale: float,
    step: float,
) -> Model:
    """Round the weights of binary features to multiples of `step`, which then compress well."""
    exact = _kept_exact(design, units)[weights.row]
    value = np.where(exact, weights.value, np.rint(weights.value / step) * step) * scale
    weights = weights._replace(value=value.astype(np.float32)).where(value != 0)
    featurizer, weights = drop_unused(
        design.featurizer, units.for_raw_values(weights, _bias(design))
    )
    counts = design.counts[np.searchsorted(design.featurizer.keys, featurizer.keys)]
    extras = {"scale": scale, "log_counts": np.rint(np.log2(counts + 1)).astype(np.int8)}
    return Model(kind, design.tagset, featurizer, weights, extras)


def _kept_exact(design: TrainingSet, units: Standardizer) -> Bools:
    """The rows whose weights are neither dropped nor rounded, since their values may be large."""
    return is_real_valued(design.featurizer) & ~units.binary


def _bias(design: TrainingSet) -> int:
    return int(design.featurizer.rows(BIAS))
