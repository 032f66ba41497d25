"""Training several kinds of tagger on the same data, and scoring them on the same sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np

from tagger.core.arrays import Bools
from tagger.core.corpus import Corpus, Sentences
from tagger.core.display import clip, name_and_size
from tagger.core.jobs import worker_count
from tagger.core.uncertain import all_choices
from tagger.errors import TaggerError
from tagger.evaluation.checks import check_feature_columns, check_tag_set
from tagger.evaluation.metrics import Cost, Evaluation, measure
from tagger.evaluation.prediction import Prediction, only_column, scheme_of
from tagger.evaluation.ranking import Comparison, CurvePoint
from tagger.evaluation.scoring import PREDICTED, gold_corpus, line_up
from tagger.evaluation.splits import Experiment, sample
from tagger.evaluation.trials import Outcome, Trial, run_trials
from tagger.io.reading import as_corpus, as_training_corpus
from tagger.kinds import DEFAULT_COMPARISON, kind_named, kind_names
from tagger.training.settings import applicable, settings_for

_CURVE_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
_DEFAULT_JOBS = 4


def compare(
    train: Sentences,
    test: Sentences | None = None,
    kinds: Iterable[str] | str = DEFAULT_COMPARISON,
    folds: int | None = None,
    *,
    predicted: Mapping[str, Sentences] | None = None,
    curve: bool = False,
    greedy: bool = False,
    jobs: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> Comparison:
    """Train several kinds of tagger, score them on the same sentences, and rank them.

    Args:
        train: A corpus, or sentences of (word, tag) pairs.
        test: The sentences to score on. By default, every tenth of `train` is held out.
        kinds: The kinds to train, or "all".
        folds: Cross-validate on `train` in this many folds, in the place of a `test`.
        predicted: Other tools' taggings of the test sentences, by name, to rank beside ours.
        curve: Also train on parts of the data, for learning curves.
        greedy: Decide each tag for good from left to right, without Viterbi.
        jobs: How many models to train at a time. By default, one for each core, up to four.
        progress: Whether to show a progress bar in a terminal.
        **settings: Keywords of `tagger.train`. Each goes to the kinds that it applies to.
    """
    names = kind_names(kinds)
    if not isinstance(predicted, Mapping | None):
        raise TaggerError("predicted must be a dict, from each tool's name to its tagged sentences")
    if not names and not predicted:
        raise TaggerError("there is nothing to compare; name a kind")
    jobs = min(worker_count(-1), _DEFAULT_JOBS) if jobs is None else worker_count(jobs)
    settings = _checked(settings, names)
    experiment = _experiment(
        (as_corpus if test is None else as_training_corpus)(train), test, folds
    )
    others = {
        clip(name, 200): line_up(as_corpus(output), experiment.gold, name)
        for name, output in (predicted or {}).items()
    }
    if clashes := others.keys() & names:
        raise TaggerError(f"{min(clashes)} is the name of a kind; call that output something else")

    shares = (*_CURVE_SHARES, 1) if curve else (1,)
    plans = {(kind, share): _trials(experiment, kind, share) for kind in names for share in shares}
    trials = list(chain.from_iterable(plans.values()))
    outcomes = run_trials(trials, settings, greedy, jobs, progress)

    results, points, known = [], [], None
    for (kind, share), plan in plans.items():
        result, known = _pool(experiment, kind, [outcomes[trial] for trial in plan])
        tokens = fmean(experiment.train.lengths[trial.sentences].sum() for trial in plan)
        points.append(CurvePoint(kind, round(tokens), result.score))
        if share == 1:
            results.append(result)
    results += [measure(output, known, name, PREDICTED) for name, output in others.items()]
    data = experiment.description if names else f"Tested on {name_and_size(experiment.gold)}."
    data += " Decoded greedily." if greedy else ""
    return Comparison(results, data, points if curve else [], experiment.overlap)


def _checked(settings: Mapping[str, Any], kinds: Sequence[str]) -> dict[str, Any]:
    """The settings that were given, each valid and of use to some kind."""
    given = {name: _reusable(value) for name, value in settings.items() if value is not None}
    for kind in kinds:
        settings_for(kind_named(kind), applicable(kind, given))
    for name, value in given.items():
        if not any(applicable(kind, {name: value}) for kind in kinds):
            raise TaggerError(f"none of these kinds can use {name}={value!r:.60}: leave it out")
    return given


def _reusable(value: Any) -> Any:
    """Every model reads the settings, and an iterator would be empty after the first."""
    if isinstance(value, dict):
        return {key: _reusable(item) for key, item in value.items()}
    return list(value) if isinstance(value, Iterator) else value


def _experiment(train: Corpus, test: Sentences | None, folds: int | None) -> Experiment:
    if test is None:
        return (
            Experiment.held_out(train)
            if folds is None
            else Experiment.cross_validated(train, folds)
        )
    if folds is not None:
        raise TaggerError("cross-validation makes its own test sets; give a test set or folds")
    gold = gold_corpus(test)
    if train.token_count:
        check_tag_set(gold, all_choices(train.labels), scheme_of(train), "the training data")
        check_feature_columns(train.feature_columns, gold)
    return Experiment.given(train, gold)


def _trials(experiment: Experiment, kind: str, share: float) -> list[Trial]:
    """A trial for each fold, on that share of its training sentences."""
    scheme, trials = scheme_of(experiment.train), []
    for fold in experiment.folds:
        sentences = sample(fold.train, ceil(share * len(fold.train)))
        trials.append(Trial(kind, experiment.train, sentences, fold.test, scheme))
    return trials


def _pool(
    experiment: Experiment, kind: str, outcomes: Sequence[Outcome]
) -> tuple[Evaluation, Bools]:
    """One result from all the folds, and which gold tokens were known to their models."""
    gold, places = experiment.gold, [fold.test_tokens for fold in experiment.folds]
    known = np.empty(gold.token_count, bool)
    known[np.concatenate(places)] = np.concatenate([outcome.known for outcome in outcomes])
    predictions = [
        Prediction.pooled(only_column(gold, next(iter(parts[0].corpus.columns))), parts, places)
        for parts in zip(*(outcome.predictions for outcome in outcomes), strict=True)
    ]
    tag_seconds = sum(outcome.tag_seconds for outcome in outcomes)
    cost = Cost(
        train_seconds=fmean(outcome.train_seconds for outcome in outcomes),
        tokens_per_second=gold.token_count / tag_seconds if tag_seconds else None,
        model_bytes=round(fmean(outcome.model_bytes for outcome in outcomes)),
    )
    result = measure(predictions, known, kind, kind)
    return replace(result, settings=outcomes[0].settings, cost=cost), known
