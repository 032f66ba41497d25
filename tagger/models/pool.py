"""Sharing a model between threads: each borrows a decoder for one batch of sentences."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from numbers import Integral
from typing import NamedTuple, TypeVar

import numpy as np

from tagger.core.arrays import Ints
from tagger.errors import TaggerError
from tagger.models.decoder import Decoder
from tagger.models.emissions import BATCH_TOKENS
from tagger.models.model import Model

T = TypeVar("T")


class Batch(NamedTuple):
    sentences: slice
    tokens: slice
    bounds: Ints  # Its own, from 0.


def batches(bounds: Ints) -> list[Batch]:
    """Cut sentences into batches of about BATCH_TOKENS tokens."""
    marks = np.searchsorted(bounds, np.arange(BATCH_TOKENS, bounds[-1], BATCH_TOKENS))
    cuts = dict.fromkeys([0, *marks.tolist(), len(bounds) - 1])
    return [
        Batch(slice(i, j), slice(bounds[i], bounds[j]), bounds[i : j + 1] - bounds[i])
        for i, j in pairwise(cuts)
    ]


class DecoderPool:
    """A model's idle decoders. It has no lock, so a fork cannot inherit one."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._idle: list[Decoder] = []

    def prepare(self) -> None:
        """Build the tables that tagging needs now, so that the first sentence does not wait."""
        self._model.featurizer.prepare()
        self.run(lambda decoder: decoder.best_path(decoder.lattice([], np.zeros(1, np.int64))))

    def run(self, work: Callable[[Decoder], T]) -> T:
        """Do the work with a decoder that no other thread has."""
        try:
            decoder = self._idle.pop()
        except IndexError:
            decoder = Decoder(self._model)
        result = work(decoder)
        self._idle.append(decoder)  # Not after an exception, which may leave its cache half filled.
        return result

    def run_batches(
        self, work: Callable[[Decoder, Batch], T], bounds: Ints, jobs: int = 1
    ) -> list[T]:
        """The result for each batch, in order, from up to `jobs` threads (-1: one a core)."""

        def run(batch: Batch) -> T:
            return self.run(lambda decoder: work(decoder, batch))

        if not isinstance(jobs, Integral) or not (jobs > 0 or jobs == -1):
            raise TaggerError(f"jobs must be a whole number from 1, or -1 for all cores: {jobs!r}")
        if jobs == 1:
            return list(map(run, batches(bounds)))
        with ThreadPoolExecutor(os.cpu_count() if jobs == -1 else jobs) as threads:
            return list(threads.map(run, batches(bounds)))
