"""Intervals and paired tests for scores that are ratios of sums over sentences.

Errors come in clusters, so the sentence is the unit of sampling everywhere, never the token.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from statistics import NormalDist

import numpy as np

from tagger.core.arrays import Floats, Ints

ALPHA = 0.05
ROUNDS = 10_000
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_GROUPS = 1_000
_ROUNDS_AT_ONCE = 1_000


@dataclass(frozen=True, eq=False)
class SentenceCounts:
    """A score's numerator and denominator in each sentence, with those of its copies added."""

    hits: Ints
    totals: Ints

    @property
    def score(self) -> float:
        return float(self.hits.sum() / max(self.totals.sum(), 1))

    @property
    def influence(self) -> Floats:
        """How far each sentence pulls the score: the ratio, linearised."""
        return (self.hits - self.score * self.totals) / max(int(self.totals.sum()), 1)


def interval(counts: SentenceCounts) -> tuple[float, float]:
    """Wilson's interval, for as many independent trials as would vary as the sentences do."""
    p, variance = counts.score, _variance(counts.influence)
    n = float(np.count_nonzero(counts.totals)) or 1.0
    if variance > 1e-20:
        # An item counts twice in a total: once as gold and once as found.
        n = min(p * (1 - p) / variance, counts.totals.sum() / 2)
    centre, reach = p + _Z**2 / (2 * n), _Z * sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2))
    low, high = ((centre + sign * reach) / (1 + _Z**2 / n) for sign in (-1, 1))
    return float(np.clip(low, 0, p)), float(np.clip(high, p, 1))


def difference_interval(first: SentenceCounts, second: SentenceCounts) -> tuple[float, float]:
    """The interval of `first.score - second.score`, on the same sentences."""
    difference = first.score - second.score
    reach = _Z * sqrt(_variance(first.influence - second.influence))
    return difference - reach, difference + reach


def paired_p_values(taggers: Sequence[SentenceCounts]) -> Floats:
    """A two-sided permutation test for each pair, in the order of `combinations`.

    If two taggers are equally good, it makes no difference which of them wrote which tagging
    of a sentence. So swap them in a random half of the sentences, and count how often the
    scores then lie at least as far apart as they really do.
    """
    pairs = np.array(list(combinations(range(len(taggers)), 2)), int).reshape(-1, 2)
    first, second = pairs.T
    counts = np.array([[_grouped(t.hits), _grouped(t.totals)] for t in taggers])
    whole = counts.sum(axis=-1, keepdims=True)  # (tagger, hits or totals, 1)
    observed = _gap(whole[first], whole[second])
    random = np.random.default_rng(0)
    extreme = np.zeros(len(pairs))
    for _ in range(ROUNDS // _ROUNDS_AT_ONCE):
        swaps = random.integers(2, size=(counts.shape[-1], _ROUNDS_AT_ONCE), dtype=bool)
        given = np.tensordot(counts, swaps.astype(float), 1)  # (tagger, hits or totals, round)
        gained = given[second] - given[first]
        gaps = _gap(whole[first] + gained, whole[second] - gained)
        extreme += (gaps >= observed - 1e-12).sum(axis=1)
    return (extreme + 1) / (ROUNDS + 1)


def holm(p_values: Floats) -> Floats:
    """Holm's correction, which bounds the chance of any false finding among all the pairs."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _variance(influence: Floats) -> float:
    return float(np.square(influence).sum()) * len(influence) / max(len(influence) - 1, 1)


def _grouped(counts: Ints) -> Floats:
    """Swapping sentences in fixed groups keeps the test exact, and its cost bounded."""
    return np.bincount(np.arange(len(counts)) % _GROUPS, counts).astype(float)


def _gap(first: Floats, second: Floats) -> Floats:
    one, other = (counts[:, 0] / np.maximum(counts[:, 1], 1) for counts in (first, second))
    gap: Floats = np.abs(one - other)
    return gap
