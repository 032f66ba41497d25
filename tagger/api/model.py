"""The tagger that users hold."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from tagger.api.arguments import Pins, Words, as_allowed, as_position, as_sentence
from tagger.api.bulk import in_batches, stack
from tagger.core.arrays import Bools, bounds_of
from tagger.core.batch import Batch, Observation, word_of
from tagger.core.corpus import (
    Sentences,
    TaggedSentence,
    attach_labels,
    check_strings,
)
from tagger.core.jobs import collector_paused, in_groups, in_threads
from tagger.core.results import DataTable, entity_table, token_table
from tagger.core.tagset import respell
from tagger.core.views import Sentence, sentences_of
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.io.files import PathLike, atomic_write
from tagger.io.word_lists import RuleList, read_rules
from tagger.limits import MAX_NBEST
from tagger.models import file
from tagger.models.annotator import Annotator
from tagger.models.explanation import Explanation, explain
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline

if TYPE_CHECKING:
    from tagger.inspection.viterbi_table import ViterbiTable
    from tagger.segment.segmenter import Segmenter

Previous = str | tuple[str | None, str | None] | None


class Tagger:
    """A trained tagger. It pickles, and threads may share it.

    Attributes:
        kind: The name of its kind, such as "memm".
        labels: The tags that it can give.
        columns: The names of its label columns, as CoNLL-U has them. `tag` gives the first.
        settings: The settings that it was trained with.
        probabilistic: Whether it gives probabilities.
    """

    def __init__(self, pipeline: Pipeline | Model, name: str = "") -> None:
        self.pipeline = pipeline if isinstance(pipeline, Pipeline) else Pipeline(pipeline)
        self.model = model = self.pipeline.model
        self.name = name or model.kind.name
        self.kind, self.probabilistic = model.kind.name, model.kind.probabilistic
        self.settings, self.scheme = model.settings, model.tagset.scheme
        self.finds_entities = bool(self.scheme or self.pipeline.rules)
        self.feature_columns = model.featurizer.feature_columns
        self.conventions = model.featurizer.conventions
        self.encoder = model.featurizer.encoder

        self.annotator = Annotator(self.pipeline)
        self.annotate, self.decoder = self.annotator.annotate, self.annotator.decoder
        self.columns, self.labels = self.annotator.columns, self.annotator.labels
        self.column = self.columns[0] if self.pipeline.analyzer else model.data.get("column")
        self._last_chosen: tuple[list[Observation], TaggedSentence] = [], []

    def tag(
        self, words: Words, *, fixed: Pins | None = None, greedy: bool = False
    ) -> TaggedSentence:
        """The best tagging of one sentence, as (word, tag) pairs.

        Args:
            words: The sentence's words. With feature columns, each is (word, column, ...).
            fixed: Pins positions, counted from 0, each to a tag or to a set of tags.
            greedy: Decide each tag for good from left to right, without Viterbi.
        """
        words = self._sentence(words)
        if fixed is None:
            labels = self.annotator.first_labels(words, np.array((0, len(words))), greedy)
        else:
            allowed = as_allowed(fixed, self.model.tagset.labels, len(words))
            lattice, matches = self.annotator.lattice(words, allowed)
            labels = self.annotator.labels_of(self.decoder.best_path(lattice, greedy), matches)
        return attach_labels(words, labels, self.feature_columns > 0)

    def tag_sents(
        self, sentences: Iterable[Words], *, greedy: bool = False, jobs: int = 1
    ) -> list[TaggedSentence]:
        """What `tag` gives for each sentence, but faster.

        Args:
            sentences: Each sentence's words.
            greedy: As for `tag`.
            jobs: How many threads to use; -1 means one for each core.
        """
        if isinstance(sentences, str) or not isinstance(sentences, Iterable):
            raise TaggerError(
                f"expected a list of sentences, not {sentences!r:.60}; for raw text, use tag_text"
            )

        def tag_group(group: list[list[Observation]]) -> list[TaggedSentence]:
            words, bounds = list(chain.from_iterable(group)), bounds_of(map(len, group))
            labels = iter(self.annotator.first_labels(words, bounds, greedy))
            return [attach_labels(words, labels, self.feature_columns > 0) for words in group]

        groups = in_groups(list(map(self._sentence, sentences)), len, self.decoder.batch_tokens)
        with collector_paused():
            return list(chain.from_iterable(in_threads(tag_group, groups, jobs)))

    def tag_text(self, text: str, *, greedy: bool = False) -> list[Sentence]:
        """Divide raw `text` into sentences and tokens, and tag them. `greedy` is as for `tag`."""
        if not isinstance(text, str):
            raise TaggerError(f"expected a string, not {text!r:.60}; for a list of words, use tag")
        return sentences_of(self._tag_raw([text], greedy), self.columns)[0]

    def tag_texts(
        self, texts: Iterable[str | None], *, greedy: bool = False, jobs: int = 1
    ) -> Iterator[list[Sentence]]:
        """What `tag_text` gives for each text, in order, but many times as fast.

        Args:
            texts: Any iterable, which is read a batch at a time. None and NaN count as empty.
            greedy: As for `tag`.
            jobs: How many threads to use; -1 means one for each core.
        """
        batches = in_threads(partial(self._tag_raw, greedy=greedy), in_batches(texts), jobs)
        return chain.from_iterable(sentences_of(batch, self.columns) for batch in batches)

    def token_table(
        self, texts: Iterable[str | None], *, greedy: bool = False, jobs: int = 1
    ) -> DataTable:
        """The tokens of many texts, as the columns row, sentence, start, end, text and tag.

        A model with several label columns adds those. The arguments are those of `tag_texts`.
        """
        tag = partial(self._tag_raw, greedy=greedy, span_confidence=False)
        return stack(
            partial(token_table, names=self.columns), in_threads(tag, in_batches(texts), jobs)
        )

    def entity_table(
        self, texts: Iterable[str | None], *, greedy: bool = False, jobs: int = 1
    ) -> DataTable:
        """The entities of many texts, as the columns row, start, end, text, label and confidence.

        The arguments are those of `tag_texts`.
        """
        tag = partial(self._tag_raw, greedy=greedy)
        return stack(entity_table, in_threads(tag, in_batches(texts), jobs))

    def _tag_raw(self, texts: list[str], greedy: bool, span_confidence: bool = True) -> Batch:
        if self.feature_columns:
            raise TaggerError(
                f"the model needs {self.feature_columns} feature column(s) beside each word, which "
                "text does not have: tag tokens of (word, column, ...) with tag or tag_sents"
            )
        with collector_paused():
            batch = self.segmenter.segment(texts)
            return self.annotate(batch, greedy=greedy, span_confidence=span_confidence)

    def with_rules(self, rules: RuleList) -> "Tagger":
        """A tagger for which each match of a rule is an entity, whatever the model would say.

        Args:
            rules: Pairs of a label and a phrase or a compiled pattern; or a file with a label, a
                tab and a phrase or a /pattern/ on each line. They go before any earlier rules.
        """
        added, earlier = read_rules(rules), self.pipeline.rules
        both = added + earlier if earlier else added
        return Tagger(replace(self.pipeline, rules=both if both.labels else None), self.name)

    def accuracy(self, gold: Sentences) -> float:
        """The fraction of tokens that get their true label in `gold`, sentences of (word, tag)."""
        from tagger.io.reading import as_corpus  # Tagging alone needs no reader.

        corpus = respell(as_corpus(gold), self.scheme)
        if not corpus.token_count:
            raise TaggerError("the test corpus is empty")
        name = corpus.column if corpus.column in self.columns else self.columns[0]
        predicted = self.annotate(corpus).columns[name]
        truth = Vocabulary.of(predicted.labels).add(corpus.labels)[corpus.label_ids]
        return float((predicted.label_ids == truth).mean())

    def marginals(self, words: Words) -> list[dict[str, float]]:
        """P(tag | sentence) for each tag, at each of one sentence's `words`."""
        self.model.kind.check_probabilistic()
        lattice, matches = self.annotator.lattice(self._sentence(words))
        table = self.decoder.marginals(lattice)
        if self.annotator.overruler and matches:
            table = self.annotator.overruler.marginals(table, matches)
        return [dict(zip(self.labels, row.tolist(), strict=True)) for row in table]

    def nbest(self, words: Words, n: int) -> list[tuple[list[str], float]]:
        """Up to `n` taggings of one sentence, best first, as (tags, log P(tags | words))."""
        self.model.kind.check_probabilistic()
        if not isinstance(n, Integral) or not 1 <= n <= MAX_NBEST:
            raise TaggerError(f"n must be a whole number from 1 to {MAX_NBEST:,}, not {n!r}")
        if not (words := self._sentence(words)):
            return [([], 0.0)]
        lattice, matches = self.annotator.lattice(words)
        return [
            (self.annotator.labels_of(x, matches), log_p)
            for x, log_p in self.decoder.nbest(lattice, n)
        ]

    def explain(self, words: Words, i: int) -> Explanation:
        """The features that decided the tag at position `i` of `words`, with their weights."""
        words = self._sentence(words)
        i, (lattice, matches) = as_position(i, len(words)), self.annotator.lattice(words)
        if matches and np.any((matches.start <= i) & (i < matches.end)):
            label = self.annotator.labels_of(self.decoder.best_path(lattice), matches)[i]
            return Explanation(word_of(words[i]), label, None, [("a rule matches", 1.0)])
        return explain(self.decoder, words, i)

    def local(self, words: Words, i: int, previous: Previous = None) -> dict[str, float]:
        """A MEMM's P(tag | previous, words) for each tag, at position `i` of `words`.

        `previous` is the tag before, or None at the start. At order 2 it is a pair, the nearer
        tag last. A model of spans takes and gives its own tags, which are BILOU.
        """
        from tagger.inspection.steps import local_probabilities

        i = as_position(i, len(words := self._sentence(words)))
        return local_probabilities(self.model, self.annotator.lattice(words)[0], i, previous)

    def trellis(self, words: Words) -> "ViterbiTable":
        """Viterbi's table for one sentence's `words`. It prints, and draws itself in a notebook."""
        from tagger.inspection.viterbi_table import ViterbiTable

        lattice, _ = self.annotator.lattice(words := self._sentence(words))
        return ViterbiTable(self.decoder, lattice, list(map(word_of, words)), self.name)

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
    def segmenter(self) -> "Segmenter":
        """Divides raw text as the training corpus does. It is loaded only when text comes."""
        from tagger.segment.segmenter import Segmenter

        lexicon = self.model.featurizer.lexicon
        return Segmenter(self.conventions, self.pipeline.segmentation, lexicon)

    @cached_property
    def _bytes(self) -> bytes:
        return self.to_bytes()

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.model.featurizer.lexicon.words)

    def _sentence(self, words: Words) -> list[Any]:
        return as_sentence(words, self.feature_columns > 0)


def _unpickle(data: bytes, name: str, functions: dict[str, Any]) -> Tagger:
    return Tagger(file.from_bytes(data, name, functions), name)
