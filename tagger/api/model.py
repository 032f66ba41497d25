"""The tagger that users hold."""

import gc
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints, bounds_of
from tagger.core.batch import Observation, word_of
from tagger.core.corpus import (
    Corpus,
    Sentences,
    TaggedSentence,
    attach_labels,
    check_sentence_length,
    check_strings,
)
from tagger.core.spans import Spans
from tagger.core.tagset import respell
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.io.files import PathLike, atomic_write
from tagger.limits import MAX_NBEST
from tagger.models import file
from tagger.models.decoder import Decoder
from tagger.models.explanation import Explanation, explain
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline
from tagger.models.pool import Batch, DecoderPool

if TYPE_CHECKING:
    from tagger.core.views import Sentence

Words = Iterable[Observation]
Pins = Mapping[int, str | Collection[str]]


class Tagger:
    """A trained tagger. It pickles, and threads may share it."""

    def __init__(self, pipeline: Pipeline | Model, name: str = "") -> None:
        self.pipeline = pipeline if isinstance(pipeline, Pipeline) else Pipeline(pipeline)
        self.model = model = self.pipeline.model
        self.name = name or model.kind.name
        self.kind = model.kind.name
        self.probabilistic = model.kind.probabilistic
        self.labels = model.tagset.labels
        self.scheme = model.tagset.scheme
        self.settings = model.settings
        self.column: str | None = model.data.get("column")
        self.feature_columns = model.featurizer.feature_columns
        self.conventions = model.featurizer.conventions
        self._label_of_tag = model.tagset.label_of_tag
        self.decoders = DecoderPool(model)
        self._last_chosen: tuple[list[Observation], TaggedSentence] = [], []

    def tag(
        self, words: Words, *, fixed: Pins | None = None, greedy: bool = False
    ) -> TaggedSentence:
        """The best tagging of one sentence. `fixed` pins positions to a tag or a set of tags."""
        words = self._sentence(words)
        allowed = None if fixed is None else self._allowed(fixed, len(words))

        def decode(decoder: Decoder) -> Ints:
            lattice = decoder.lattice(words, np.array((0, len(words))))
            if allowed is not None:
                lattice = decoder.pin(lattice, allowed)
            return decoder.best_path(lattice, greedy)

        labels = self._label_of_tag[self.decoders.run(decode)].tolist() if words else []
        return attach_labels(words, labels, self.feature_columns > 0)

    def tag_sents(
        self, sentences: Iterable[Words], *, greedy: bool = False, jobs: int = 1
    ) -> list[TaggedSentence]:
        """One tagging for each sentence, on up to `jobs` threads (-1: one for each core)."""
        if isinstance(sentences, str) or not isinstance(sentences, Iterable):
            raise TaggerError(
                f"expected a list of sentences, not {sentences!r:.60}; for raw text, use tag_text"
            )
        listed = list(map(self._sentence, sentences))
        tagged: list[Any] = [None] * len(listed)

        def decode(decoder: Decoder, batch: Batch) -> None:
            some = listed[batch.sentences]
            lattice = decoder.lattice(list(chain.from_iterable(some)), batch.bounds)
            labels = iter(self._label_of_tag[decoder.best_path(lattice, greedy)].tolist())
            columns = self.feature_columns > 0
            tagged[batch.sentences] = [attach_labels(words, labels, columns) for words in some]

        # The collector would scan the new tuples again and again, and they hold no cycles.
        # To call it on each batch would be quicker, but stops it from ever reaching older garbage.
        if collecting := gc.isenabled():
            gc.disable()
        try:
            self.decoders.run_batches(decode, bounds_of(map(len, listed)), jobs)
        finally:
            if collecting:
                gc.enable()
        return tagged

    def tag_text(self, text: str, *, greedy: bool = False) -> "list[Sentence]":
        """Divide raw text into sentences and tokens, and tag them."""
        from tagger.api.text import tag_text

        return tag_text([self], text, greedy=greedy)

    def predict(
        self, observations: list[Observation], bounds: Ints, *, greedy: bool = False, jobs: int = 1
    ) -> Ints:
        """For sentences laid end to end, each token's label as an index into `labels`."""
        label_ids = np.empty(len(observations), np.int32)

        def decode(decoder: Decoder, batch: Batch) -> None:
            lattice = decoder.lattice(observations[batch.tokens], batch.bounds)
            path = decoder.best_path(lattice, greedy)
            label_ids[batch.tokens] = self.model.tagset.label_ids[path]

        self.decoders.run_batches(decode, _checked(bounds, len(observations)), jobs)
        return label_ids

    def accuracy(self, gold: Sentences) -> float:
        """The fraction of tokens that get their true label."""
        corpus = respell(Corpus.of(gold), self.scheme)
        if not corpus.token_count:
            raise TaggerError("the test corpus is empty")
        predicted = self.predict(self.observations(corpus), corpus.bounds)
        truth = Vocabulary.of(self.labels).add(corpus.labels)[corpus.label_ids]
        return float((predicted == truth).mean())

    def observations(self, corpus: Corpus) -> list[Observation]:
        """A corpus's tokens as this model takes them: with or without their feature columns."""
        if self.feature_columns:
            return corpus.observations()
        return replace(corpus, types=list(map(word_of, corpus.types))).observations()

    def marginals(self, words: Words) -> list[dict[str, float]]:
        """P(tag | sentence) for each word and tag."""
        self.model.kind.check_probabilistic()
        words = self._sentence(words)
        bounds = np.array((0, len(words)))
        table, _ = self.decoders.run(lambda d: d.posteriors(d.lattice(words, bounds)))
        return [dict(zip(self.labels, row.tolist(), strict=True)) for row in table]

    def nbest(self, words: Words, n: int) -> list[tuple[list[str], float]]:
        """Up to `n` pairs of (tags, log P(tags | words)), best first."""
        self.model.kind.check_probabilistic()
        if not isinstance(n, Integral) or not 1 <= n <= MAX_NBEST:
            raise TaggerError(f"n must be a whole number from 1 to {MAX_NBEST:,}, not {n!r}")
        words = self._sentence(words)
        if not words:
            return [([], 0.0)]
        bounds = np.array((0, len(words)))
        paths = self.decoders.run(lambda d: d.nbest(d.lattice(words, bounds), n))
        return [(self._label_of_tag[path].tolist(), log_p) for path, log_p in paths]

    def confidence(
        self,
        observations: list[Observation],
        bounds: Ints,
        label_ids: Ints,
        spans: Spans | None = None,
    ) -> tuple[Floats, Floats]:
        """The probability of each token's label, and of each span with its exact ends and type."""
        self.model.kind.check_probabilistic()
        bounds = _checked(bounds, len(observations))
        of_tokens, of_runs = np.empty(len(observations)), np.empty(len(observations))
        # A span's probability is that of its run of tags, which are BILOU inside the model.
        path = self.model.tagset.encode(self.labels, label_ids, bounds)
        starts = spans.start if spans else np.zeros(0, np.int64)
        run_end = np.zeros(len(observations), np.int64)
        run_end[starts] = spans.end if spans else 0

        def weigh(decoder: Decoder, batch: Batch) -> None:
            tokens = batch.tokens
            lattice = decoder.lattice(observations[tokens], batch.bounds)
            ends = np.maximum(run_end[tokens] - tokens.start, 0)
            table, of_runs[tokens] = decoder.posteriors(lattice, path[tokens], ends)
            of_tokens[tokens] = table[np.arange(len(table)), label_ids[tokens]]

        self.decoders.run_batches(weigh, bounds)
        return of_tokens, of_runs[starts]

    def explain(self, words: Words, i: int) -> Explanation:
        """The features that decided word `i`, with their weights."""
        words = self._sentence(words)
        position = _position(i, len(words))
        return self.decoders.run(lambda decoder: explain(decoder, words, position))

    def knows(self, words: Iterable[str]) -> Bools:
        """Which of the words occurred in training."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise TaggerError(f"expected a list of words, not {words!r:.60}")
        check_strings(words := list(words))
        plain = self.conventions.plain(words)
        return np.array([word in self._known for word in plain], bool)

    def choose_tag(self, tokens: Words, index: int, history: object) -> str:
        """One word's tag, as NLTK's taggers ask their `backoff` for it."""
        words, tagged = self._last_chosen
        if words != (tokens := self._sentence(tokens)):
            _, tagged = self._last_chosen = list(tokens), self.tag(tokens)
        return tagged[index][-1]

    tag_one = choose_tag

    @property
    def _taggers(self) -> "list[Tagger]":
        """NLTK's name for a backoff and all that stand behind it."""
        return [self]

    def to_bytes(self) -> bytes:
        return file.to_bytes(self.pipeline)

    def save(self, path: PathLike) -> None:
        """Write the model as one file. If that fails, any file that was there is left whole."""
        with atomic_write(path) as out:
            out.write(self.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._bytes, self.name, self.model.featurizer.functions)

    def __repr__(self) -> str:
        return f"<Tagger {self.name}: {self.kind}, {len(self.labels)} labels>"

    @cached_property
    def _bytes(self) -> bytes:
        return self.to_bytes()

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.model.featurizer.lexicon.words)

    def _sentence(self, words: Words) -> list[Any]:
        if type(words) is not list:
            if isinstance(words, str | bytes) or not isinstance(words, Iterable):
                raise TaggerError(
                    f"expected a list of words, not {words!r:.60}; for raw text, use tag_text"
                )
            words = list(words)
        check_sentence_length(len(words))
        if self.feature_columns:
            return [tuple(seen) if isinstance(seen, list) else seen for seen in words]
        return words

    def _allowed(self, fixed: Pins, length: int) -> Bools:
        if not isinstance(fixed, Mapping):
            raise TaggerError(f"fixed must be a dict such as {{2: 'VB'}}, not {fixed!r:.60}")
        allowed = np.ones((length, len(self._label_of_tag)), bool)
        for position, pin in fixed.items():
            labels = list(pin) if isinstance(pin, Iterable) and not isinstance(pin, str) else [pin]
            for label in labels:
                if label not in self.labels:
                    raise TaggerError(
                        f"the model has no tag {label!r}: {' '.join(self.labels):.400}"
                    )
            allowed[_position(position, length)] &= [x in labels for x in self._label_of_tag]
        return allowed


def _position(i: int, length: int) -> int:
    if not isinstance(i, Integral) or not -length <= i < length:
        raise TaggerError(f"there is no position {i!r} in a sentence of {length} words")
    return int(i % length)


def _checked(bounds: Ints, tokens: int) -> Ints:
    bounds = np.array(bounds, np.int64)
    if (
        not len(bounds)
        or bounds[0] != 0
        or bounds[-1] != tokens
        or (bounds[1:] < bounds[:-1]).any()
    ):
        raise TaggerError("bounds must rise from 0 to the number of tokens")
    return bounds


def _unpickle(data: bytes, name: str, functions: dict[str, Any]) -> Tagger:
    return Tagger(file.from_bytes(data, name, functions), name)
