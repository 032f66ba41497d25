"""Dividing tokens into sentences: a model judges the gaps, then rules and the layout have a say."""

from functools import cache
from itertools import chain

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints
from tagger.core.vocabulary import Vocabulary
from tagger.models.file import BUNDLE, from_bytes
from tagger.models.segmentation import SentenceModel
from tagger.segment.chunks import word_key
from tagger.segment.gaps import ATTRIBUTES, Gaps, candidate_table, shapes_of, value_names
from tagger.segment.layout import apply_layout
from tagger.segment.memo import Memo
from tagger.segment.tokens import Tokens

DEFAULT_MODEL = BUNDLE / "sentences.model"
DEFAULT_MARGIN = 0.5  # Web text, which taught that model, omits more stops than edited text does.
LABELS = ("goes on", "ends")


class SentenceSplitter:
    def __init__(self, learned: SentenceModel, margin: float = 0.0) -> None:
        """`margin` is the log-odds that it takes to end a sentence that has no stop."""
        self.learned, self._margin = learned, margin
        self._candidates = candidate_table(learned.candidates)
        featurizer, (row, label, weight) = learned.model.featurizer, learned.model.weights
        columns = {f"column{i}": name for i, name in enumerate(ATTRIBUTES, 1)}
        known = (featurizer.values_of(x) for x, name in columns.items() if name.startswith("word"))
        words = Vocabulary.of([""])
        words.add(chain.from_iterable(known))
        self.words = list(words)
        self._word_ids = Memo(lambda word: words.get(word_key(word), 0))

        # The gaps are many and nearly all distinct, so their attributes stay numbers throughout:
        # each template's weights are laid out as a table of log-odds that those numbers index.
        sign = np.where(label == learned.model.tagset.labels.index(LABELS[1]), 1, -1)
        log_odds = np.bincount(row, sign * weight, len(featurizer.keys)).astype(np.float32)
        values = {}
        for column, name in columns.items():
            numbers = Vocabulary.of(featurizer.values_of(column))
            values[column] = np.array([numbers.get(x, -1) for x in value_names(name, self.words)])
        self._tables = []
        for text, template in featurizer.templates.items():
            rows = featurizer.rows(text, *np.ix_(*(values[x] for x in template.attributes)))
            self._tables.append(([columns[x] for x in template.attributes], log_odds[rows]))

    def bounds(self, tokens: Tokens) -> Ints:
        """The first token of each sentence, and the number of tokens."""
        starts: Bools = tokens.line_breaks > 1
        shapes, spaced = shapes_of(tokens)
        gaps = Gaps(tokens, shapes, spaced, self._candidates)
        if len(gaps.at):
            word_ids = self.word_ids(tokens)
            ends = self.log_odds(gaps, word_ids) > self._margin * ~gaps.punctuated
            for name, rule in gaps.rules(word_ids).items():
                if name not in self.learned.overruled:
                    ends[rule.applies] = rule.ends_sentence
            starts[gaps.at] = ends
        apply_layout(starts, tokens, shapes)
        return starts.nonzero()[0]

    def word_ids(self, tokens: Tokens) -> Ints:
        """Each type's place in `words`."""
        return np.fromiter(map(self._word_ids.__getitem__, tokens.types), np.int64)

    def log_odds(self, gaps: Gaps, word_ids: Ints) -> Floats:
        seen = gaps.attributes(word_ids)
        total = np.zeros(len(gaps.at), np.float32)
        for names, table in self._tables:
            total += table[tuple(map(seen.__getitem__, names))]
        return total


@cache
def default_splitter() -> SentenceSplitter:
    """The bundled model, for corpora that could not teach one."""
    pipeline = from_bytes(DEFAULT_MODEL.read_bytes(), str(DEFAULT_MODEL), {})
    return SentenceSplitter(SentenceModel(pipeline.model, [], []), DEFAULT_MARGIN)
