"""Training several kinds of tagger on the same data, and scoring them on the same sentences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np
from joblib import cpu_count

from tagger.core.arrays import Bools
from tagger.core.corpus import Corpus, Sentences
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.evaluation.metrics import Cost, Evaluation, measure
from tagger.evaluation.ranking import Comparison, CurvePoint
from tagger.evaluation.scoring import PREDICTED, check_feature_columns, gold_corpus, line_up
from tagger.evaluation.splits import Experiment, sample
from tagger.evaluation.tables import clip, describe
from tagger.evaluation.tagging import Tagging, scheme_of
from tagger.evaluation.tagsets import check_tag_set
from tagger.evaluation.trials import Outcome, Trial, run_trials
from tagger.io.reading import as_corpus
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
    """Train each of `kinds` (or "all") on `train`, and score it on `test`.

    Without `test`, every tenth sentence is held out, or `folds` cross-validates. `predicted` names
    other tools' taggings of the test sentences, to rank beside ours. `curve` also trains on parts
    of the data. `jobs` models train at a time: by default one a core, and at most four.
    `progress` shows a progress bar in a terminal.
    Further keywords are those of `tagger.train`; each goes to the kinds that it applies to.
    """
    names = kind_names(kinds)
    if not isinstance(predicted, Mapping | None):
        raise TaggerError("predicted must be a dict, from each tool's name to its tagged sentences")
    if not names and not predicted:
        raise TaggerError("there is nothing to compare; name a kind")
    jobs = min(cpu_count(), _DEFAULT_JOBS) if jobs is None else jobs
    if not isinstance(jobs, int) or jobs == 0:
        raise TaggerError(f"jobs must be a number of threads, or -1 for every core, not {jobs!r}")
    settings = _checked(settings, names)
    experiment = _experiment(as_corpus(train), test, folds)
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
    results += [measure(tagging, known, name, PREDICTED) for name, tagging in others.items()]
    data = experiment.description if names else f"Tested on {describe(experiment.gold)}."
    return Comparison(results, data + " Decoded greedily." * greedy, points if curve else [])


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
        check_tag_set(gold, train.labels, scheme_of(train), "the training data")
        check_feature_columns(train.feature_columns, gold)
    return Experiment.given(train, gold)


def _trials(experiment: Experiment, kind: str, share: float) -> list[Trial]:
    """A trial for each fold, on that share of its training sentences."""
    return [
        Trial(kind, experiment.train, sample(fold.train, ceil(share * len(fold.train))), fold.test)
        for fold in experiment.folds
    ]


def _pool(
    experiment: Experiment, kind: str, outcomes: Sequence[Outcome]
) -> tuple[Evaluation, Bools]:
    """One result from all the folds, and which gold tokens were known to their models."""
    gold, labels = experiment.gold, Vocabulary[str]()
    label_ids, known = np.empty(gold.token_count, np.int32), np.empty(gold.token_count, bool)
    for fold, outcome in zip(experiment.folds, outcomes, strict=True):
        label_ids[fold.test_tokens] = labels.add(outcome.labels)[outcome.label_ids]
        known[fold.test_tokens] = outcome.known
    tag_seconds = sum(outcome.tag_seconds for outcome in outcomes)
    cost = Cost(
        train_seconds=fmean(outcome.train_seconds for outcome in outcomes),
        tokens_per_second=gold.token_count / tag_seconds if tag_seconds else None,
        model_bytes=round(fmean(outcome.model_bytes for outcome in outcomes)),
    )
    result = measure(
        Tagging.of(gold, list(labels), label_ids, outcomes[0].scheme), known, kind, kind
    )
    return replace(result, settings=outcomes[0].settings, cost=cost), known
