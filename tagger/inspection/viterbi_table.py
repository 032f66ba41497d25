"""Viterbi's table for one sentence, read off the same sweep that tags it, with no pruning."""

import math

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.errors import TaggerError
from tagger.inference.lattice import Lattice
from tagger.inference.trellis import Workspace
from tagger.inference.viterbi import viterbi
from tagger.inspection.steps import START, Step, factors_of, scores_of
from tagger.limits import MAX_TRELLIS_CELLS, MAX_TRELLIS_WORDS
from tagger.models.decoder import Decoder
from tagger.models.model import NEVER, Model

_NO_PRUNING = 1e6


class ViterbiTable:
    """The table that Viterbi's algorithm fills in. It prints, and draws itself in a notebook.

    Attributes:
        scores: `scores[i][tag]` is the best log-score of a path that ends in `tag` at word `i`, or
            -inf if there is none. At order 2 it is the best over the tags before that one.
        back: `back[i][tag]` is the previous tag on that path. At the first word it is None.
        best: The tags of the best path through the whole sentence. Rules are not shown.
        path: The steps of that path.
        ending: For an HMM, the probability that the sentence ends after that path; else None.
    """

    def __init__(self, decoder: Decoder, lattice: Lattice, words: list[str], name: str) -> None:
        model = self.model = decoder.model
        self.words, self.name, self._lattice = words, name, lattice
        _check_size(model, len(words))
        labels, tags = model.tagset.labels, decoder.best_path(lattice)
        self.best: list[str] = model.tagset.label_of_tag[tags].tolist()
        totals, self._steps = _best_steps(model, lattice)
        self.scores = [dict(zip(labels, row, strict=True)) for row in totals.tolist()]
        previous = np.append(model.tagset.label_of_tag, np.array([None]))[self._steps[..., 2]]
        self.back = [dict(zip(labels, row, strict=True)) for row in previous.tolist()]

        padded = np.append([len(model.tagset)] * 2, tags)
        steps = np.stack([np.arange(len(tags)), padded[:-2], padded[1:-1], tags], axis=1)
        scores = scores_of(model, lattice, steps)
        so_far = np.cumsum(scores[:, 0] - scores[:, 1]).tolist()
        self.path = list(map(self._step, steps.tolist(), scores.tolist(), so_far))
        final = model.transitions.final[padded[-2] * (model.featurizer.order == 2), tags[-1]]
        self.ending = math.exp(final) if model.kind.generative else None

    def step(self, i: int, tag: str) -> Step | None:
        """The last step of the best path that ends in `tag` at word `i`, if there is one."""
        if self.scores[i][tag] == -math.inf:
            return None
        numbers = self._steps[i, self.model.tagset.labels.index(tag)]
        (scores,) = scores_of(self.model, self._lattice, numbers[None]).tolist()
        return self._step(numbers.tolist(), scores, self.scores[i][tag])

    def _step(self, numbers: list[int], scores: list[float], so_far: float) -> Step:
        (i, before, last, tag), (score, log_z) = numbers, scores
        names = [*self.model.tagset.names, START]
        previous = (names[before], names[last])[2 - self.model.featurizer.order :]
        factors = factors_of(self.model, score, log_z, float(self._lattice.emission[i, tag]))
        return Step(previous, names[tag], factors, so_far)

    def __repr__(self) -> str:
        from tagger.inspection.text import as_text

        return as_text([self])

    def _repr_html_(self) -> str:
        from tagger.inspection.page import as_html

        return as_html([self])


def _check_size(model: Model, words: int) -> None:
    histories = len(model.tagset) ** max(model.featurizer.order, 1)
    most = min(MAX_TRELLIS_CELLS // histories, MAX_TRELLIS_WORDS)
    if not 0 < words <= most:
        raise TaggerError(f"a trellis of this model shows 1 to {most:,} words, not {words:,}")


def _best_steps(model: Model, lattice: Lattice) -> tuple[Floats, Ints]:
    """For each word and label, the best score, and the last step of the path that has it."""
    words, tagset = len(lattice.emission), model.tagset
    # A cell holds the score of a path so far, so the score of ending is left out.
    transitions = model.transitions._replace(final=np.zeros_like(model.transitions.final))
    workspace, path = Workspace(transitions), np.empty(words, np.int32)
    workspace.run(viterbi, 1, transitions, model.pruning, lattice, _NO_PRUNING, path)
    nodes, first = workspace.trellis.nodes, workspace.trellis.first
    leaders = workspace.trellis.shift[1 : words + 1].cumsum(dtype=np.float64)

    totals = np.full((words, len(tagset.labels)), -np.inf)
    steps = np.full((*totals.shape, 4), len(tagset))
    for i in range(words):
        own = nodes[first[i + 1] : first[i + 2]]
        own = own[own["forward"] > NEVER / 2]
        own = own[np.argsort(-own["forward"], kind="stable")]
        labels, places = np.unique(tagset.label_ids[own["tag"]], return_index=True)
        best, back = own[places], nodes[own[places]["back"]]
        totals[i, labels] = leaders[i] + best["forward"].astype(np.float64)
        steps[i, labels] = np.stack([0 * labels + i, back["group"], back["tag"], best["tag"]], 1)
    return totals, steps
