"""Training and timing many models side by side.

Times are the CPU time of the thread that did the work, so they do not count waiting for a core.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from time import thread_time
from timeit import Timer
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits

from tagger.api.model import Tagger
from tagger.api.progress import progress_bar
from tagger.api.train import train
from tagger.core.arrays import Bools, Ints, split
from tagger.core.corpus import Corpus, TaggedSentence
from tagger.core.spans import Scheme
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.evaluation.scoring import known_tokens
from tagger.evaluation.splits import sample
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


@dataclass(frozen=True, eq=False)
class Outcome:
    labels: list[str]
    label_ids: Ints
    scheme: Scheme | None
    known: Bools
    settings: dict[str, Any]
    train_seconds: float
    tag_seconds: float
    model_bytes: int


def run_trials(
    trials: Sequence[Trial], settings: dict[str, Any], greedy: bool, jobs: int, progress: bool
) -> dict[Trial, Outcome]:
    """Train in waves, and time the tagging between them, when nothing else is running."""
    for trial in {trial.kind: trial for trial in trials}.values():
        _rehearse(trial, settings, greedy)
    outcomes: dict[Trial, Outcome] = {}
    size = _MODELS_PER_JOB * effective_n_jobs(jobs)
    # Work that a library spread over its own threads would escape the clock.
    with threadpool_limits(1), progress_bar("Training", len(trials), progress) as advance:
        for start in range(0, len(trials), size):
            wave, trained = trials[start : start + size], []
            workers = Parallel(jobs, backend="threading", return_as="generator", pre_dispatch="all")
            for result in workers(delayed(_train)(trial, settings) for trial in wave):
                trained.append(result)
                advance()
            for trial in wave:
                model, seconds = trained.pop(0)
                outcomes[trial] = _test(model, seconds, trial.test, greedy)
    return outcomes


def _rehearse(trial: Trial, settings: dict[str, Any], greedy: bool) -> None:
    """Import, compile and load what a kind needs, so that no trial is charged for it."""
    few = sample(trial.sentences, _REHEARSAL_SENTENCES)
    small = Trial(trial.kind, trial.corpus, few, trial.test[:_REHEARSAL_SENTENCES])
    with suppress(TaggerError):  # Only what the whole corpus gives is worth reporting.
        _test(*_train(small, settings), small.test, greedy)


def _train(trial: Trial, settings: dict[str, Any]) -> tuple[Tagger, float]:
    corpus = trial.corpus
    if len(trial.sentences) < len(corpus):
        corpus = corpus.take(trial.sentences)
    start = thread_time()
    model = train(corpus, trial.kind, progress=False, **applicable(trial.kind, settings))
    return model, thread_time() - start


def _test(model: Tagger, train_seconds: float, test: Corpus, greedy: bool) -> Outcome:
    """Time what a user would call, lists in and out, on a model that has tagged nothing yet."""
    words: list[Any] = test.observations() if model.feature_columns else test.words()
    sentences = split(words, test.bounds)
    tagged: list[TaggedSentence] = []
    model.decoder.prepare()
    # Timer holds off the garbage collector, one pass of which can outlast the tagging.
    timer = Timer(
        lambda: tagged.extend(model.tag_sents(sentences, greedy=greedy)), timer=thread_time
    )
    tag_seconds = timer.timeit(1)
    return Outcome(
        labels=model.labels,
        label_ids=Vocabulary.of(model.labels).add(map(itemgetter(-1), chain.from_iterable(tagged))),
        scheme=model.scheme,
        known=known_tokens(model, test),
        settings=model.settings,
        train_seconds=train_seconds,
        tag_seconds=tag_seconds,
        model_bytes=len(model.to_bytes()),
    )
