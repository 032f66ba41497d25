"""Putting questions to a model about sentences: one thread's cache and working memory."""

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints
from tagger.errors import TaggerError
from tagger.inference.lattice import Lattice
from tagger.inference.trellis import Workspace
from tagger.inference.viterbi import EXACT, GREEDY, viterbi
from tagger.models.emissions import EmissionScorer
from tagger.models.model import Model, mask


class Decoder:
    """Its answers are in the model's own tags, except where they say labels."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.lattice = EmissionScorer(model).lattice
        self._workspace = Workspace(model.transitions)

    def best_path(self, lattice: Lattice, greedy: bool = False) -> Ints:
        path = np.empty(len(lattice.context), np.int32)
        transitions, pruning, margin = (
            self.model.transitions,
            self.model.pruning,
            GREEDY if greedy else EXACT,
        )
        self._workspace.run(
            viterbi, len(lattice.bounds) - 1, transitions, pruning, lattice, margin, path
        )
        return path

    def posteriors(
        self, lattice: Lattice, path: Ints | None = None, run_end: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """P(label) for each token and label, and the probability of the path's runs."""
        from tagger.inference.forward_backward import posteriors

        model, tokens = self.model, len(lattice.context)
        if path is None or run_end is None:
            path, run_end = np.zeros(tokens, np.int32), np.zeros(tokens, np.int64)
        by_tag, runs = np.empty_like(lattice.emission), np.zeros(tokens)
        given = model.transitions, model.pruning, lattice, path, run_end
        self._workspace.run(posteriors, len(lattice.bounds) - 1, *given, by_tag, runs)
        by_label = by_tag[:, : len(model.tagset)].astype(np.float64)
        if model.tagset.scheme:
            by_label = by_label @ np.eye(len(model.tagset.labels))[model.tagset.label_ids]
        return by_label / by_label.sum(axis=1, keepdims=True), runs.clip(0, 1)

    def nbest(self, lattice: Lattice, n: int) -> list[tuple[Ints, float]]:
        from tagger.inference.nbest import nbest

        return nbest(self.model.transitions, self.model.pruning, lattice, self._workspace, n)

    def pin(self, lattice: Lattice, allowed: Bools) -> Lattice:
        """One sentence's lattice, narrowed to the tags [tokens, tags] that are allowed."""
        tagset, allowed = self.model.tagset, allowed.copy()
        if tagset.scheme:
            # Rule out each tag that leads nowhere, so that greedy decoding meets no dead end.
            allowed[-1] &= tagset.may_end
            for t in range(len(allowed) - 2, -1, -1):
                allowed[t] &= tagset.legal[:-1] @ allowed[t + 1]
            allowed[0] &= tagset.legal[-1]
        if not allowed.any(axis=1).all():
            scheme = f" in {tagset.scheme.name}" if tagset.scheme else ""
            raise TaggerError(f"no legal tagging{scheme} has the fixed tags")
        return lattice._replace(allowed=mask(allowed))
