from itertools import product

import numpy as np
import pytest
from scipy import stats

from tagger.evaluation.significance import (
    SentenceCounts,
    difference_interval,
    holm,
    interval,
    paired_p_values,
)


def clustered_pair(random, sentences, error_rates=(0.05, 0.05)):
    """Two taggers. Some sentences are hard for both, and each also stumbles on its own."""
    lengths = random.integers(3, 40, sentences)
    hardness = random.gamma(2, 1 / 2, sentences)
    rates = [rate * hardness * random.gamma(1 / 2, 2, sentences) for rate in error_rates]
    errors = [random.binomial(lengths, np.minimum(rate, 1)) for rate in rates]
    return [SentenceCounts(2 * (lengths - wrong), 2 * lengths) for wrong in errors]


def test_equally_good_taggers_are_told_apart_one_time_in_twenty():
    random = np.random.default_rng(1)
    pairs = [clustered_pair(random, 100) for _ in range(1000)]
    rejected = np.mean([paired_p_values(pair)[0] < 0.05 for pair in pairs])
    assert 0.03 <= rejected <= 0.07

    # The errors do cluster: a test that took tokens for independent would reject far too often.
    def by_token(pair):
        first, second = (int((counts.totals - counts.hits).sum()) // 2 for counts in pair)
        return stats.binomtest(first, first + second).pvalue

    assert np.mean([by_token(pair) < 0.05 for pair in pairs]) > 0.15


@pytest.mark.parametrize("sentences", [1_000, 57_000])
def test_a_real_difference_is_found(sentences):
    pair = clustered_pair(np.random.default_rng(2), sentences, (0.03, 0.06))
    assert paired_p_values(pair)[0] < 0.001


def test_p_values_equal_those_of_every_possible_swap():
    random = np.random.default_rng(3)
    totals = random.integers(4, 9, (3, 10))  # As in F1, the denominators differ too.
    taggers = [SentenceCounts(random.integers(0, row + 1), row) for row in totals]

    def exact(a, b):
        def swapped(x, y, swap):
            return SentenceCounts(
                np.where(swap, y.hits, x.hits), np.where(swap, y.totals, x.totals)
            ).score

        gaps = [abs(swapped(a, b, s) - swapped(b, a, s)) for s in product([0, 1], repeat=10)]
        return np.mean(np.array(gaps) >= abs(a.score - b.score) - 1e-12)

    expected = [exact(taggers[i], taggers[j]) for i, j in [(0, 1), (0, 2), (1, 2)]]
    assert paired_p_values(taggers) == pytest.approx(expected, abs=0.015)


def test_identical_taggers_and_single_sentences_prove_nothing():
    counts = clustered_pair(np.random.default_rng(4), 50)[0]
    assert paired_p_values([counts, counts])[0] == 1
    perfect, hopeless = (SentenceCounts(np.array([hits]), np.array([200])) for hits in (200, 0))
    assert paired_p_values([perfect, hopeless])[0] == 1
    assert interval(perfect)[0] < 0.5


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005])) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm(np.array([0.6, 0.9])).tolist() == [1, 1]


def test_intervals_cover_the_truth_nineteen_times_in_twenty():
    random = np.random.default_rng(5)
    truth = clustered_pair(random, 1_000_000)[0].score
    pairs = [clustered_pair(random, 500) for _ in range(2000)]
    scores = np.array([interval(first) for first, _ in pairs])
    gaps = np.array([difference_interval(*pair) for pair in pairs])
    assert 0.93 <= np.mean((scores[:, 0] <= truth) & (truth <= scores[:, 1])) <= 0.97
    assert 0.93 <= np.mean((gaps[:, 0] <= 0) & (gaps[:, 1] >= 0)) <= 0.97


@pytest.mark.parametrize("right", [0, 150, 200])
def test_one_token_sentences_give_wilsons_interval(right):
    counts = SentenceCounts(2 * (np.arange(200) < right), np.full(200, 2))
    expected = stats.binomtest(right, 200).proportion_ci(method="wilson")
    assert interval(counts) == pytest.approx(tuple(expected), abs=5e-4)
