"""Training and timing many models side by side.

Times are the CPU time of the thread that did the work, so they do not count waiting for a core.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from time import thread_time
from timeit import Timer
from typing import Any

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from tagger.api.model import Tagger
from tagger.api.train import train
from tagger.arrays import Bools, Ints, split
from tagger.corpus import Corpus
from tagger.errors import TaggerError
from tagger.evaluation.scoring import known_tokens
from tagger.evaluation.splits import sample
from tagger.spans import Scheme
from tagger.training.settings import applicable
from tagger.vocabulary import Vocabulary

_REHEARSAL_SENTENCES = 20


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
    trials: Sequence[Trial], settings: dict[str, Any], greedy: bool, jobs: int
) -> Iterator[Outcome]:
    """The outcome of each trial, in order."""
    for trial in {trial.kind: trial for trial in trials}.values():
        _rehearse(trial, settings, greedy)
    # Work that a library spread over its own threads would escape the clock.
    with threadpool_limits(1):
        workers = Parallel(jobs, backend="threading", return_as="generator", batch_size=1)
        trained = workers(delayed(_train)(trial, settings) for trial in trials)
        for (model, train_seconds), trial in zip(trained, trials, strict=True):
            label_ids, tag_seconds = _tag(model, trial.test, greedy)
            yield Outcome(
                labels=model.labels,
                label_ids=label_ids,
                scheme=model.scheme,
                known=known_tokens(model, trial.test),
                settings=model.settings,
                train_seconds=train_seconds,
                tag_seconds=tag_seconds,
                model_bytes=len(model.to_bytes()),
            )


def _rehearse(trial: Trial, settings: dict[str, Any], greedy: bool) -> None:
    """Import, compile and load what a kind needs, so that no trial is charged for it."""
    few = sample(trial.sentences, _REHEARSAL_SENTENCES)
    small = Trial(trial.kind, trial.corpus, few, trial.test[:_REHEARSAL_SENTENCES])
    with suppress(TaggerError):  # Only what the whole corpus gives is worth reporting.
        _tag(_train(small, settings)[0], small.test, greedy)


def _train(trial: Trial, settings: dict[str, Any]) -> tuple[Tagger, float]:
    corpus = trial.corpus
    if len(trial.sentences) < len(corpus):
        corpus = corpus.take(trial.sentences)
    start = thread_time()
    model = train(corpus, trial.kind, progress=False, **applicable(trial.kind, settings))
    return model, thread_time() - start


def _tag(model: Tagger, test: Corpus, greedy: bool) -> tuple[Ints, float]:
    """Time what a user would call, lists in and out, on a model that has tagged nothing yet."""
    sentences = split(model.observations(test), test.offsets)
    tagged: list[Any] = []
    # Timer holds off the garbage collector, one pass of which can outlast the tagging.
    timer = Timer(
        lambda: tagged.extend(model.tag_sents(sentences, greedy=greedy)), timer=thread_time
    )
    seconds = timer.timeit(1)
    label_ids = Vocabulary.of(model.labels).add(map(itemgetter(-1), chain.from_iterable(tagged)))
    return label_ids, seconds
