"""Training and timing many models side by side.

Times are the CPU time of the thread that did the work, so they do not count waiting for a core.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from time import thread_time
from timeit import Timer
from typing import Any

from threadpoolctl import threadpool_limits

from tagger.api.encoding import encoded
from tagger.api.model import Tagger
from tagger.api.progress import progress_bar
from tagger.api.train import train
from tagger.core.arrays import Bools, Ints, split
from tagger.core.corpus import Corpus
from tagger.core.jobs import in_threads
from tagger.core.spans import Scheme
from tagger.errors import TaggerError
from tagger.evaluation.prediction import Prediction
from tagger.evaluation.scoring import is_span_records, known_tokens, predict
from tagger.evaluation.splits import sample
from tagger.io.reading import as_corpus
from tagger.training.settings import applicable

_REHEARSAL_SENTENCES = 20
_MODELS_PER_JOB = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """One model to train on some sentences of a corpus, and what to test it on."""

    kind: str
    corpus: Corpus
    sentences: Ints
    test: Corpus
    scheme: Scheme | None
    """How the whole corpus writes spans, which a small part of it may not show."""


@dataclass(eq=False)
class Outcome:
    predictions: list[Prediction]
    known: Bools
    settings: dict[str, Any]
    train_seconds: float
    tag_seconds: float
    model_bytes: int


def run_trials(
    trials: Sequence[Trial], settings: dict[str, Any], greedy: bool, jobs: int, progress: bool
) -> dict[Trial, Outcome]:
    """An encoder runs once for all the trials, and each that uses it is charged for its words."""
    corpora = {id(each): each for trial in trials for each in (trial.corpus, trial.test)}
    dev = [as_corpus(settings["dev"])] if "dev" in settings else []
    with encoded(settings.get("encoder"), [*corpora.values(), *dev], progress) as pace:
        outcomes = _run_in_waves(trials, settings, greedy, jobs, progress)
    for trial, outcome in outcomes.items():
        if "encoder" in applicable(trial.kind, settings):
            outcome.train_seconds += pace * int(trial.corpus.lengths[trial.sentences].sum())
            outcome.tag_seconds += pace * trial.test.token_count
    return outcomes


def _run_in_waves(
    trials: Sequence[Trial], settings: dict[str, Any], greedy: bool, jobs: int, progress: bool
) -> dict[Trial, Outcome]:
    """Train in waves, and time the tagging between them, when nothing else is running."""
    for trial in {trial.kind: trial for trial in trials}.values():
        _rehearse(trial, settings, greedy)
    outcomes: dict[Trial, Outcome] = {}
    size = _MODELS_PER_JOB * jobs
    # Work that a library spread over its own threads would escape the clock.
    with threadpool_limits(1), progress_bar("Training", len(trials), progress) as advance:
        for start in range(0, len(trials), size):
            wave, trained = trials[start : start + size], []
            for result in in_threads(lambda trial: _train(trial, settings), wave, jobs):
                trained.append(result)
                advance()
            for trial in wave:
                model, seconds = trained.pop(0)
                outcomes[trial] = _test(model, seconds, trial, greedy)
    return outcomes


def _rehearse(trial: Trial, settings: dict[str, Any], greedy: bool) -> None:
    """Import, compile and load what a kind needs, so that no trial is charged for it."""
    few = sample(trial.sentences, _REHEARSAL_SENTENCES)
    small = replace(trial, sentences=few, test=trial.test[:_REHEARSAL_SENTENCES])
    with suppress(TaggerError):  # An error that matters comes again in the real trial.
        _test(*_train(small, settings), small, greedy)


def _train(trial: Trial, settings: dict[str, Any]) -> tuple[Tagger, float]:
    corpus = trial.corpus
    if len(trial.sentences) < len(corpus):
        corpus = corpus.take(trial.sentences)
    if not is_span_records(trial.test):
        corpus = replace(corpus, text=None)  # The test has its words, so nothing need divide text.
    start = thread_time()
    model = train(corpus, trial.kind, progress=False, **applicable(trial.kind, settings))
    return model, thread_time() - start


def _test(model: Tagger, train_seconds: float, trial: Trial, greedy: bool) -> Outcome:
    """Time what a user would call, lists in and out, on a model that has tagged nothing yet."""
    test = trial.test
    words: list[Any] = test.observations() if model.feature_columns else test.words()
    sentences = split(words, test.bounds)
    model.decoder.prepare()
    # Timer holds off the garbage collector, one pass of which can outlast the tagging.
    timer = Timer(lambda: model.tag_sents(sentences, greedy=greedy), timer=thread_time)
    tag_seconds = timer.timeit(1)
    raw = is_span_records(test) and not model.feature_columns
    return Outcome(
        predictions=predict(model, test, model.scheme or trial.scheme, greedy, raw),
        known=known_tokens(model, test),
        settings=model.settings,
        train_seconds=train_seconds,
        tag_seconds=tag_seconds,
        model_bytes=len(model.to_bytes()),
    )
