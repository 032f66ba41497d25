"""Every decoder against enumeration of all paths, and Viterbi against the manual's too."""

import functools
import itertools
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp

from tagger import TaggerError
from tagger.inference.forward_backward import posteriors
from tagger.inference.lattice import Lattice, Transitions, width_for
from tagger.inference.nbest import nbest
from tagger.inference.pruning import exact_pruning
from tagger.inference.trellis import Workspace
from tagger.inference.viterbi import EXACT, GREEDY, viterbi
from tagger.kernels.matrix import CooMatrix, HybridMatrix
from tagger.kernels.simd import IMPOSSIBLE


class Case:
    def __init__(self, seed, tags, length, order, local, masked, scale):
        random = np.random.default_rng(seed)
        self.tags, self.length, self.order = tags, length, order
        width, groups = width_for(tags), tags + 1 if order == 2 else 1

        def pad(matrix):
            padded = np.full((len(matrix), width), IMPOSSIBLE)
            padded[:, :tags] = matrix
            return padded

        def mask(height):
            return np.where(random.random((height, tags)) < 0.25 * masked, IMPOSSIBLE, 0)

        self.matrix = random.normal(0, scale, (40, tags)) * (random.random((40, tags)) < 0.7)
        self.matrix[0] = 0
        dense = (random.random(40) < 0.5) & (np.arange(40) > 0)
        rows = [random.integers(0, 40, (height, tags + 1), np.int32) for height in (1, groups, 3)]
        rows[0] *= order > 0
        rows[2] *= (order > 0) * random.integers(0, 2, dtype=np.int32)
        rows[2][0] = 0
        self.transitions = Transitions(
            HybridMatrix.lay_out(CooMatrix.of(self.matrix), dense, width),
            rows[0][0],
            *rows[1:],
            pad(mask(tags + 1)),
            pad(mask(1) + random.normal(0, scale, (groups, tags)) * (not local)),
            local,
        )
        self.lattice = Lattice(
            pad(random.normal(0, 3 * scale, (length, tags))),
            random.integers(0, 3, length, np.int32),
            pad(mask(length))[: length * masked],
            np.array([0, length]),
        )
        self.pruning, self.workspace = exact_pruning(self.transitions), Workspace(self.transitions)

    @functools.cached_property
    def scores(self):
        every = itertools.product(range(self.tags), repeat=self.length)
        return {path: s for path in every if (s := self.score(path)) > -1e20}

    @functools.cached_property
    def log_partition(self):
        return logsumexp(list(self.scores.values()))

    def next_scores(self, t, before, last):
        transitions, lattice, tags = self.transitions, self.lattice, self.tags
        row = lattice.emission[t, :tags] + self.matrix[transitions.previous[last]]
        row += self.matrix[transitions.joined[lattice.context[t], last]]
        if self.order == 2:
            row += self.matrix[transitions.pair[before, last]]
        if transitions.local:
            row -= logsumexp(row)
        pins = lattice.allowed[t, :tags] if len(lattice.allowed) else 0
        return row + transitions.legal[last, :tags] + pins

    def score(self, path):
        full = (self.tags, self.tags, *path)
        steps = sum(self.next_scores(t, *full[t : t + 2])[q] for t, q in enumerate(path))
        return steps + self.transitions.final[full[-2] if self.order == 2 else 0, full[-1]]

    def probability(self, start, run):
        scores = [s for path, s in self.scores.items() if path[start : start + len(run)] == run]
        return np.exp(np.array(scores) - self.log_partition).sum()

    def decode(self, margin):
        path = np.empty(self.length, np.int32)
        self.workspace.run(viterbi, 1, self.transitions, self.pruning, self.lattice, margin, path)
        return tuple(path.tolist())


def cases(local=None, masked=None):
    return st.builds(
        Case,
        st.integers(0, 10**6),
        st.integers(1, 4),
        st.integers(1, 4),
        st.sampled_from([0, 1, 2]),
        st.booleans() if local is None else st.just(local),
        st.booleans() if masked is None else st.just(masked),
        st.sampled_from([0.3, 1.0, 4.0, 20.0]),
    ).filter(lambda case: case.scores)


def manual_s_viterbi():
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n([^`]*def viterbi[^`]*)```", page)
    assert len(code.splitlines()) <= 15
    exec(code, names := {})
    return names["viterbi"]


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("local", [False, True])
@pytest.mark.parametrize(("tags", "order"), [(40, 0), (15, 1), (16, 1), (40, 1), (17, 2)])
def test_viterbi_agrees_with_the_manual_s_on_a_long_sentence(tags, order, local, masked):
    case = Case(tags, tags, 25, order, local, masked, 1.0)
    # A state is the pair (before, last). Below order 2, `before` is always 0.
    groups, size = len(case.transitions.pair), tags + 1
    steps = np.full((case.length, groups, size, groups, size), -np.inf)
    for t, before, last in np.ndindex(case.length, groups, size):
        steps[t, before, last, last % groups, :tags] = case.next_scores(t, before, last)
    steps = steps.reshape(case.length, groups * size, -1)
    states = manual_s_viterbi()(steps[0, -1], steps[1:], case.transitions.final[:, :size].ravel())
    expected = case.score(tuple(state % size for state in states))
    assert expected > -1e20
    assert case.score(case.decode(EXACT)) == pytest.approx(expected, abs=1e-3)


def test_viterbi_reads_a_strided_array_after_a_contiguous_one():
    case = Case(0, 4, 30, 1, False, False, 1.0)
    expected, lattice = case.decode(EXACT), case.lattice
    strided = lattice._replace(context=np.repeat(lattice.context, 2)[::2])
    case.lattice = strided
    assert case.decode(EXACT) == expected


@settings(max_examples=400)
@given(cases())
def test_viterbi_finds_the_best_path(case):
    assert case.scores[case.decode(EXACT)] == pytest.approx(max(case.scores.values()), abs=1e-3)


@given(cases(local=True, masked=False))
def test_greedy_takes_the_best_tag_at_each_step(case):
    path = (case.tags, case.tags)
    for t in range(case.length):
        path += (int(case.next_scores(t, *path[-2:]).argmax()),)
    assert case.decode(GREEDY) == path[2:]


@settings(max_examples=200)
@given(cases())
def test_marginals_and_runs(case):
    path = case.decode(EXACT)
    marginal = np.empty_like(case.lattice.emission)
    ends = np.minimum(np.arange(case.length) + 2, case.length)
    runs = np.empty(case.length)
    arguments = case.transitions, case.pruning, case.lattice, np.array(path, np.int32), ends
    case.workspace.run(posteriors, 1, *arguments, marginal, runs)
    for t in range(case.length):
        expected = [case.probability(t, (q,)) for q in range(case.tags)]
        assert marginal[t, : case.tags] == pytest.approx(expected, abs=1e-4)
        assert runs[t] == pytest.approx(case.probability(t, path[t : ends[t]]), abs=1e-4)


@settings(max_examples=200)
@given(cases(), st.sampled_from([1, 3, 10, 300]))
def test_nbest(case, n):
    found = nbest(case.transitions, case.pruning, case.lattice, case.workspace, n)
    expected = np.sort(list(case.scores.values()))[::-1][:n] - case.log_partition
    assert [log_p for _, log_p in found] == pytest.approx(expected, abs=2e-3)
    paths = [tuple(tags.tolist()) for tags, _ in found]
    assert len(set(paths)) == len(paths)
    assert [case.scores[p] - case.log_partition for p in paths] == pytest.approx(expected, abs=2e-3)


def test_nbest_needs_memory_only_in_proportion_to_its_answer():
    case, n = Case(0, 40, 23, 1, False, False, 0.3), 1000
    find = functools.partial(nbest, case.transitions, case.pruning, case.lattice, case.workspace)
    find(1)
    tracemalloc.start()
    try:
        assert len(find(n)) == n
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2000 * n


def test_nbest_refuses_an_answer_that_memory_could_not_hold():
    case = Case(0, 4, 1000, 1, False, False, 1.0)
    with pytest.raises(TaggerError, match="at most 20,000"):
        nbest(case.transitions, case.pruning, case.lattice, case.workspace, 100_000)


@given(cases(local=True, masked=False))
def test_a_memm_has_log_partition_zero(case):
    tags, log_p = nbest(case.transitions, case.pruning, case.lattice, case.workspace, 1)[0]
    assert log_p == pytest.approx(case.scores[tuple(tags.tolist())], abs=1e-3)
