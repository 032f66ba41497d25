"""Tagging with a model: score the words to make a lattice, then search the lattice."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints, bounds_from, ranges, renumbered
from tagger.core.batch import Batch, Column, Observation, look_up
from tagger.core.spans import Spans
from tagger.errors import TaggerError
from tagger.inference.lattice import Lattice, mask, width_for
from tagger.inference.trellis import Workspace
from tagger.inference.viterbi import EXACT, GREEDY, viterbi
from tagger.models.emissions import EmissionScorer
from tagger.models.impossible import check_possible, rule_out_unseen
from tagger.models.model import NEVER, Model

Tool = TypeVar("Tool")
Result = TypeVar("Result")

_BATCH_SCORES = 1 << 20  # A lattice of about this many scores stays in the processor's cache.
_FEWEST_TOKENS, _MOST_TOKENS = 1 << 12, 1 << 14


class Allowed(NamedTuple):
    """The labels that each word may take: word i may take label j if `sets[set_ids[i], j]`."""

    sets: Bools
    set_ids: Ints


class Decoder:
    """Finds paths and columns. Threads may share one.

    A path holds the model's own tags, which for spans are BILOU. A column holds users' labels.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        width = width_for(len(model.tagset))
        self.batch_tokens = int(np.clip(_BATCH_SCORES // width, _FEWEST_TOKENS, _MOST_TOKENS))
        """About how many tokens are best tagged at once."""
        self._scorers = Pool(lambda: EmissionScorer(model))
        self._workspaces = Pool(lambda: Workspace(model.transitions))
        tags = model.tagset.tags
        self._starts_span = np.array([tag.role in "BU" for tag in tags])
        self._ends_span = np.array([tag.role in "LU" for tag in tags])
        self._span_types = sorted({tag.type for tag in tags if tag.role != "O"})
        self._type_of_tag = np.searchsorted(self._span_types, [tag.type for tag in tags])

    def prepare(self) -> None:
        """Build the tables that tagging needs now, so that the first sentence does not wait."""
        self.model.featurizer.prepare()
        self.best_path(self.lattice([], np.zeros(1, np.int64)))

    def predict(
        self,
        batch: Batch,
        *,
        allowed: Allowed | None = None,
        features: Sequence[Any] | None = None,
        greedy: bool = False,
        confidence: bool = False,
        span_confidence: bool = False,
    ) -> Column:
        """The best label for each word, and the spans that those mark.

        `features` gives each word's own features, in the place of the model's feature functions.
        A kind that gives probabilities adds each word's `confidence` and each span's, if asked.
        """
        tagset, probabilistic = self.model.tagset, self.model.kind.probabilistic
        path = np.empty(batch.token_count, np.int32)
        of_words = np.empty(len(path)) if confidence and probabilistic else None
        weighs_spans = span_confidence and probabilistic and tagset.scheme
        of_spans: list[Floats] = [np.zeros(0)]
        for words, lattice in self.lattices(batch, allowed, features):
            path[words] = tags = self.best_path(lattice, greedy)
            if of_words is not None:
                marginals = self.marginals(lattice)
                of_words[words] = marginals[np.arange(len(tags)), tagset.label_ids[tags]]
            if weighs_spans:
                of_spans.append(self._span_probabilities(lattice, tags))
        return Column(
            tagset.labels,
            tagset.label_ids[path],
            of_words,
            self._spans(path) if tagset.scheme else None,
            np.concatenate(of_spans) if weighs_spans else None,
        )

    def lattices(
        self, batch: Batch, allowed: Allowed | None = None, features: Sequence[Any] | None = None
    ) -> Iterator[tuple[slice, Lattice]]:
        """The batch's lattice, a few sentences at a time, each with the slice of its words."""
        seen = batch.types if self.model.featurizer.feature_columns else batch.type_words()
        distinct, bounds = np.fromiter(seen, object, len(seen)), batch.bounds
        cuts = bounds.searchsorted(range(self.batch_tokens, bounds[-1], self.batch_tokens)).tolist()
        for first, last in pairwise(dict.fromkeys([0, *cuts, len(bounds) - 1])):
            words = slice(bounds[first], bounds[last])
            used, ids = renumbered(batch.type_ids[words], len(distinct))
            lattice = self.lattice(
                distinct.take(used).tolist(),
                bounds[first : last + 1] - bounds[first],
                allowed and Allowed(allowed.sets, allowed.set_ids[words]),
                None if features is None else features[words],
                ids,
            )
            yield words, lattice

    def lattice(
        self,
        observations: list[Observation],
        bounds: Ints,
        allowed: Allowed | None = None,
        features: Sequence[Any] | None = None,
        ids: Ints | None = None,
    ) -> Lattice:
        """The scores of every tag for the words of some sentences, laid end to end.

        With `ids`, word i is `observations[ids[i]]`.
        """
        lattice = self._scorers.use(EmissionScorer.lattice, observations, bounds, features, ids)
        if allowed is not None:
            lattice = self._pinned(lattice, allowed)
        elif len(lattice.allowed) and self.model.tagset.scheme:
            lattice = self.restrict(lattice, np.True_)  # The dictionary may have left dead ends.
        if not self.model.is_smoothed:
            rule_out_unseen(lattice)
            words = observations if ids is None else look_up(observations, ids)
            check_possible(self.model, lattice, self.best_path(lattice), words)
        return lattice

    def restrict(self, lattice: Lattice, allowed: Bools | np.bool_) -> Lattice:
        """The lattice with only the tags that `allowed`, of the shape [words, tags], marks."""
        tagset = self.model.tagset
        allowed = np.array(allowed)
        if len(lattice.allowed):
            allowed = allowed & (lattice.allowed[:, : len(tagset)] == 0)
        if tagset.scheme:
            tagset.rule_out_dead_ends(allowed, lattice.bounds)
        if not allowed.any(axis=1).all():
            scheme = f" in {tagset.scheme.name}" if tagset.scheme else ""
            raise TaggerError(f"no legal tagging{scheme} has the fixed tags")
        return lattice._replace(allowed=mask(allowed))

    def best_path(self, lattice: Lattice, greedy: bool = False) -> Ints:
        """Each word's tag on the best path, or on the one that decides from left to right."""
        path = np.empty(len(lattice.emission), np.int32)
        self._search(viterbi, lattice, GREEDY if greedy else EXACT, path)
        return path

    def marginals(self, lattice: Lattice) -> Floats:
        """P(label | sentence), of the shape [words, labels]."""
        tagset, words = self.model.tagset, len(lattice.emission)
        by_tag, _ = self._posteriors(lattice, np.zeros(words, np.int32), np.zeros(words, np.int64))
        by_label = by_tag[:, : len(tagset)].astype(np.float64)
        if tagset.scheme:
            by_label = by_label @ np.eye(len(tagset.labels))[tagset.label_ids]
        by_label /= by_label.sum(axis=1, keepdims=True)
        return by_label

    def nbest(self, lattice: Lattice, n: int) -> list[tuple[Ints, float]]:
        """The n best paths of one sentence, each with its log-probability."""
        from tagger.inference.nbest import nbest

        transitions, pruning = self.model.transitions, self.model.pruning
        paths = self._workspaces.use(lambda own: nbest(transitions, pruning, lattice, own, n))
        return [(path, log_p) for path, log_p in paths if log_p > NEVER / 2]

    def _pinned(self, lattice: Lattice, allowed: Allowed) -> Lattice:
        """Where a pin and the model's dictionary disagree, the pin wins."""
        tagset = self.model.tagset
        sets = allowed.sets[:, tagset.label_ids]
        if not (len(lattice.allowed) or tagset.scheme) and sets.any(axis=1).all():
            # With no dictionary and no spans, no pin can conflict, so each set is masked once.
            return lattice._replace(allowed=mask(sets).take(allowed.set_ids, axis=0))
        pinned = sets.take(allowed.set_ids, axis=0)
        if len(lattice.allowed):
            agree = (pinned & (lattice.allowed[:, : len(tagset)] == 0)).any(axis=1)
            lattice.allowed[~agree, : len(tagset)] = 0
        return self.restrict(lattice, pinned)

    def _spans(self, path: Ints) -> Spans:
        start, end = self._starts_span[path].nonzero()[0], self._ends_span[path].nonzero()[0] + 1
        return Spans(start, end, self._type_of_tag[path[start]], self._span_types)

    def _span_probabilities(self, lattice: Lattice, path: Ints) -> Floats:
        """The probability of each span of the path. Sentences that have none are left out."""
        sentences = np.unique(lattice.bounds.searchsorted(self._spans(path).start, "right") - 1)
        lengths = np.diff(lattice.bounds)[sentences]
        words = ranges(lattice.bounds[sentences], lengths)
        lattice, path = (
            lattice._replace(
                emission=lattice.emission[words],
                context=lattice.context[words],
                allowed=lattice.allowed[words] if len(lattice.allowed) else lattice.allowed,
                bounds=bounds_from(lengths),
            ),
            path[words],
        )
        spans, span_end = self._spans(path), np.zeros(len(path), np.int64)
        span_end[spans.start] = spans.end
        _, by_span = self._posteriors(lattice, path, span_end)
        probabilities: Floats = by_span[spans.start].clip(0, 1)
        return probabilities

    def _posteriors(self, lattice: Lattice, path: Ints, span_end: Ints) -> tuple[Floats, Floats]:
        from tagger.inference.forward_backward import posteriors

        by_tag, by_span = np.empty_like(lattice.emission), np.zeros(len(path))
        self._search(posteriors, lattice, path, span_end, by_tag, by_span)
        return by_tag, by_span

    def _search(self, kernel: Callable[..., int], lattice: Lattice, *arguments: Any) -> None:
        model, sentences = self.model, len(lattice.bounds) - 1
        self._workspaces.use(
            Workspace.run, kernel, sentences, model.transitions, model.pruning, lattice, *arguments
        )


class Pool(Generic[Tool]):
    """Lends each thread a tool of its own. It has no lock, so a fork cannot inherit one."""

    def __init__(self, make: Callable[[], Tool]) -> None:
        self._make = make
        self._idle: list[Tool] = []

    def use(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Call `work(tool, *arguments)`."""
        try:
            tool = self._idle.pop()
        except IndexError:
            tool = self._make()
        result = work(tool, *arguments)
        self._idle.append(tool)  # Not after an exception, which may leave a cache half filled.
        return result
