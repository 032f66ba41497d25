"""Dividing tokens into sentences: a model judges the gaps, then rules and the layout have a say."""

from functools import cache
from itertools import chain, repeat

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints, bounds_of
from tagger.core.vocabulary import Vocabulary
from tagger.features.templates import MAX_PARTS
from tagger.kernels.hash_table import numbers_of
from tagger.models.file import BUNDLE, from_bytes
from tagger.models.segmentation import SentenceModel
from tagger.segment.gaps import ATTRIBUTES, Gaps, GapWords, candidate_table
from tagger.segment.layout import apply_layout
from tagger.segment.sentence_rules import rules
from tagger.segment.shapes import shapes_of
from tagger.segment.tokens import Tokens

DEFAULT_MODEL = BUNDLE / "sentences.model"
# The log-odds that it takes to end a sentence that has no stop. On its own corpus's text, a model
# misses more of those ends than it invents. The bundled model serves all text, and has no margin.
_MARGIN = -0.8
LABELS = ("goes on", "ends")


class SentenceSplitter:
    """Gaps are many and nearly all distinct, so their attributes stay numbers throughout."""

    def __init__(self, learned: SentenceModel, margin: float = _MARGIN) -> None:
        self.learned, self._margin = learned, margin
        self._candidates = candidate_table(learned.candidates)
        featurizer, (row, label, weight) = learned.model.featurizer, learned.model.weights
        columns = [f"column{i}" for i in range(1, len(ATTRIBUTES) + 1)]
        theirs = {
            name: featurizer.values_of(column) if column in featurizer.attributes else []
            for name, column in zip(ATTRIBUTES, columns, strict=True)
        }
        known = (values for name, values in theirs.items() if name.startswith("word"))
        self.words = GapWords(chain.from_iterable(known), learned.usual_tags)
        sign = np.where(np.array(learned.model.tagset.labels)[label] == LABELS[1], 1, -1)
        self._weights = np.bincount(row, sign * weight, len(featurizer.keys))

        # The featurizer's number for each of our values, attribute after attribute.
        ours = [
            np.fromiter(
                map(Vocabulary.of(values).get, self.words.value_names(name), repeat(0)), int
            )
            for name, values in theirs.items()
        ]
        self._values, self._origins = np.concatenate(ours), bounds_of(map(len, ours))[:-1, None]
        # A feature's key is its template's, plus a multiple of the value of each of its parts.
        templates = featurizer.templates.values()
        self._keys = np.array([[template.key()] for template in templates])
        self._parts, self._multiples = np.zeros((2, MAX_PARTS, len(templates)), np.int64)
        for i, template in enumerate(templates):
            for part, column in enumerate(template.attributes):
                self._parts[part, i] = columns.index(column)
                self._multiples[part, i] = 1 << part * template.bits

    def bounds(self, tokens: Tokens) -> Ints:
        """The first token of each sentence, and the number of tokens."""
        starts: Bools = tokens.line_breaks > 1
        shapes, spaced = shapes_of(tokens)
        gaps = Gaps(tokens, shapes, spaced, self._candidates)
        if len(gaps.at):
            punctuated = gaps.punctuated
            ends = self.log_odds(gaps) > self._margin * ~punctuated
            if punctuated.any():  # No rule applies elsewhere.
                for name, rule in rules(gaps, self.words).items():
                    if name not in self.learned.overruled:
                        ends[rule.applies] = rule.ends_sentence
            starts[gaps.at] = ends
        apply_layout(starts, tokens, shapes)
        return starts.nonzero()[0]

    def log_odds(self, gaps: Gaps) -> Floats:
        values = self._values.take(gaps.attributes(self.words) + self._origins)
        keys = self._keys + np.einsum("pt,ptg->tg", self._multiples, values[self._parts])
        rows = numbers_of(self.learned.model.featurizer.index, keys)
        total: Floats = self._weights.take(rows).sum(axis=0)
        return total


@cache
def default_splitter() -> SentenceSplitter:
    """The bundled model, for corpora that could not teach one."""
    pipeline = from_bytes(DEFAULT_MODEL.read_bytes(), str(DEFAULT_MODEL), {})
    assert pipeline.segmentation and pipeline.segmentation.sentences
    return SentenceSplitter(pipeline.segmentation.sentences, margin=0)
