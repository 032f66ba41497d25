"""The featurizer: from words to the values of their attributes, and to rows of weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Floats, Ints, split
from tagger.core.batch import Observation, word_of
from tagger.core.vocabulary import Vocabulary
from tagger.features.attributes import (
    Attribute,
    attribute_named,
    emitted_as,
    outlines,
    scripts_of,
    shape_of,
)
from tagger.features.conventions import Conventions
from tagger.features.encoder import Encoder
from tagger.features.extractors import FeatureFunction
from tagger.features.gazetteer import Matcher
from tagger.features.keys import compile_templates
from tagger.features.lexicon import UNLISTED, Lexicon
from tagger.features.sparse import NO_FEATURES, SparseFeatures, find_features, index_names
from tagger.features.templates import (
    CUSTOM,
    JOINED,
    PAIR,
    PREVIOUS,
    SPECIAL,
    VALUE_BITS,
    Template,
)
from tagger.features.values import ValueReader
from tagger.features.vectors import Vectors
from tagger.kernels.hash_table import Table, build_index

EDGE = "\0"
"""The name of value 0 of every attribute: beyond the sentence."""

CLASSES = "classes"
"""The table of values that all the lexicon's attributes share."""

_VALUES = (1 << VALUE_BITS) - 1  # The bits of a key that hold its values.


class Window(NamedTuple):
    """The words around a token. Each slot holds the templates that read only one of them."""

    offset: Ints  # [slots]
    first: Ints  # [slots + 1]: where each slot's templates start, among the `word` templates
    vector_rows: Ints  # [slots, dimensions]: zeros where the slot reads no vector


@dataclass(eq=False)
class Featurizer:
    """Knows a model's templates, and numbers their features as rows of weights.

    A form is one way to write a word: as it is, in lower case, as its shape. An attribute is a
    slice of a form, and a table numbers its values. A key packs a template's number and values.
    """

    texts: list[str]
    """The templates, in the order of their numbers."""
    conventions: Conventions
    lexicon: Lexicon
    values: dict[str, list[str]] = field(default_factory=dict)
    """The names of the values in each table."""
    entries: dict[str, Ints] = field(default_factory=dict)
    """For each of the lexicon's tables, each word's class of tags, as an index into CLASSES."""
    keys: Ints = field(default_factory=lambda: np.full(1, -1))
    """The key of the feature that each row of weights belongs to, in ascending order."""
    feature_columns: int = 0
    vectors: Vectors | None = None
    gazetteers: dict[str, list[str]] = field(default_factory=dict)
    functions: dict[str, FeatureFunction] = field(default_factory=dict)
    encoder: Encoder | None = None
    dictionary: list[str] = field(default_factory=list)
    """The words that the user listed, which take only the tags that the lexicon has for them."""

    @cached_property
    def templates(self) -> dict[str, Template]:
        return {text: Template.parse(text, number) for number, text in enumerate(self.texts)}

    def having(self, role: str) -> list[Template]:
        """The templates of one `Template.role`, from left to right."""
        chosen = [template for template in self.templates.values() if template.role == role]
        return sorted(chosen, key=lambda template: template.offset)

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        names = (name for template in self.templates.values() for name in template.attributes)
        return {n: attribute_named(n) for n in names if n not in SPECIAL}

    def values_of(self, name: str) -> list[str]:
        """The names of an attribute's values."""
        attribute = self.attributes[name]
        return self.values[CLASSES if attribute.reads_lexicon else attribute.table]

    @cached_property
    def reach(self) -> int:
        """The furthest that a template or a vector looks from its own token."""
        near = self.having("word") + self.having("words") + self.having("vector")
        return max((abs(offset) for template in near for offset in template.offsets), default=0)

    def code(self, templates: Sequence[Template]) -> Ints:
        """The templates as an array that compiled code can read."""
        return compile_templates(templates, list(self.attributes))

    def context_of(self, values: Ints) -> Ints:
        """Each type's value of the attribute that is joined with the previous tag, or else 0."""
        if JOINED not in self.templates:
            return np.zeros(len(values), np.int32)
        return values[:, list(self.attributes).index("frequent")].copy()

    @cached_property
    def index(self) -> Table:
        """The row of each key, as a table for compiled code."""
        return build_index(self.keys)

    def rows(self, text: str, *values: Any) -> Ints:
        """The rows of a template's features for arrays of values; 0 where it has none."""
        if text not in self.templates:
            return np.zeros(np.broadcast(*values).shape, np.int32)
        keys = self.templates[text].key(*values)
        rows = self.keys.searchsorted(keys, "right") - 1
        return np.where(self.keys[rows] == keys, rows, 0).astype(np.int32)

    def history_rows(self, before: Any, last: Any, context: Any) -> tuple[Ints, Ints, Ints]:
        """The rows of the three features that read previous tags, as `history` numbers those."""
        pair, joined = self.rows(PAIR, before, last), self.rows(JOINED, last, context)
        return self.rows(PREVIOUS, last), pair, joined

    def made_by(self, texts: list[str]) -> Bools:
        """Which rows belong to these templates."""
        chosen = np.zeros(len(self.keys), bool)
        for text in self.templates.keys() & texts:
            lowest = int(self.templates[text].key())
            first, last = self.keys.searchsorted([lowest - 1, lowest | _VALUES], "right")
            chosen[first:last] = True
        return chosen

    @property
    def order(self) -> int:
        """How many previous tags the templates read."""
        return (PREVIOUS in self.templates) + (PAIR in self.templates)

    @cached_property
    def window(self) -> Window:
        offsets = [template.offset for template in self.having("word")]
        window = sorted({0, *offsets, *(template.offset for template in self.having("vector"))})
        dimensions = np.arange(self.vectors.table.shape[1] if self.vectors else 0)
        vector_rows = np.array([self.rows(f"vector[{offset}]", dimensions) for offset in window])
        first = np.searchsorted(offsets, [*window, window[-1] + 1])
        return Window(np.array(window), first, vector_rows)

    @property
    def directs_quotes(self) -> bool:
        return self.conventions.directs_quotes and not self.feature_columns

    def spelled(self, words: list[Any], bounds: Ints) -> list[Any]:
        """The words with their quotation marks as the training corpus would write them."""
        return self.conventions.direct_quotes(words, bounds) if self.directs_quotes else words

    def forms(self, types: Sequence[Any]) -> dict[str, list[str]]:
        """Each form that an attribute reads, for each of these observations."""
        words = [seen[0] for seen in types] if self.feature_columns else list(types)
        words = self.conventions.plain(words)
        if self._emitted:
            return {"word": words, "emitted": [emitted_as(self._emitted, word) for word in words]}
        forms = {"word": words, "lower": list(map(str.lower, words)), "outline": outlines(words)}
        forms["shape"] = list(map(shape_of, forms["outline"]))
        if "script" in self.attributes:
            forms["script"] = list(map(scripts_of, words))
        for column in range(1, self.feature_columns + 1):
            forms[f"column{column}"] = [seen[column] for seen in types]
        return forms

    def read_types(self, types: Sequence[Any]) -> tuple[Ints, Floats]:
        """For each of these observations, the values of its attributes and its word vector."""
        forms = self.forms(types)
        return self._reader(forms), self.vectors_of(forms["word"])

    def dictionary_numbers(self, types: Sequence[Any]) -> Ints:
        """The place of each observation's word in the dictionary, or -1."""
        return self._dictionary.find(self.conventions.plain(list(map(word_of, types))), -1)

    def vectors_of(self, words: Sequence[str]) -> Floats:
        if self.vectors:
            return self.vectors.of(self.vectors.recased(words))
        return np.zeros((len(words), 0), np.float32)

    def extract(self, observations: list[Observation], bounds: Ints) -> list[Any]:
        """The custom features of each token, as the functions and gazetteers give them."""
        tokens = []
        for sentence in split(observations, bounds):
            matches = self._matcher(list(map(word_of, sentence))) if self.gazetteers else None
            for i in range(len(sentence)):
                own = {name: function(sentence, i) for name, function in self.functions.items()}
                tokens.append(own | {"gazetteer": matches[i]} if matches else own)
        return tokens

    @cached_property
    def has_custom_features(self) -> bool:
        return CUSTOM in self.templates

    def custom_features(
        self, observations: list[Observation], bounds: Ints, given: Sequence[Any] | None = None
    ) -> SparseFeatures:
        """Each token's custom features, as rows of weights. Those `given` replace `extract`'s."""
        if not self.has_custom_features:
            return NO_FEATURES
        if given is None:
            given = self.extract(self.spelled(observations, bounds), bounds)
        return find_features(given, self._custom_index)

    @property
    def dense_size(self) -> int:
        """How many dense features each token has."""
        return len(self.encoder.mean) if self.encoder else 0

    def dense_features(self, observations: list[Observation], bounds: Ints) -> Ints:
        """[tokens, dense_size]: the values of the template DENSE, in units of DENSE_STEP."""
        if self.encoder:
            return self.encoder.features(list(map(word_of, observations)), bounds)
        return np.zeros((len(observations), 0), np.int8)

    def prepare(self) -> None:
        """Build the look-up tables now, rather than at the first word."""
        self.read_types([])
        self.custom_features([], np.zeros(1, np.int64))

    def name_of(self, row: int, tags: Sequence[str]) -> str:
        """A feature as people read it, such as `lower[-1]=to`."""
        key = int(self.keys[row])
        template = self.templates[self.texts[key >> VALUE_BITS]]
        if template.role in ("vector", "encoder"):
            return template.text
        parts = []
        for name, part, value in zip(
            template.attributes, template.text.split(), template.values(key), strict=False
        ):
            if name == "listed":
                return self.values[name][int(value)]
            names = [EDGE, *tags] if name == "tag" else self.values_of(name)
            parts.append(f"{part}={(names[value] or '(unknown)') if value else '(edge)'}")
        return " ".join(parts) or template.text

    @cached_property
    def _dictionary(self) -> Vocabulary[str]:
        return Vocabulary.of(self.dictionary)

    @cached_property
    def _emitted(self) -> frozenset[str]:
        """What an HMM has emission scores for. Empty in other models."""
        return frozenset(self.values.get("emitted", ()))

    @cached_property
    def _reader(self) -> ValueReader:
        tables: dict[str, tuple[Sequence[str], Ints]] = {}
        unknown = []
        for form, _, table in self.attributes.values():
            if table in self.entries:
                tables[table] = self.lexicon.forms[form][0], self.entries[table]
            else:
                tables[table] = self.values[table], np.arange(len(self.values[table]))
            unknown.append(UNLISTED if table in self.entries else 0 if table == "frequent" else -1)
        return ValueReader(list(self.attributes.values()), tables, unknown)

    @cached_property
    def _custom_index(self) -> Table:
        names = self.values["listed"]
        return index_names(names, self.rows(CUSTOM, np.arange(len(names))))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.gazetteers)


def history(tags: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Each token's previous tag and the one before, as a feature's values.

    Tag t is t + 1, and 0 is the start of the sentence. A negative tag, which is unknown, stays so.
    """
    first = bounds[:-1][bounds[:-1] < len(tags)]
    last = np.roll(tags + (tags >= 0), 1)
    last[first] = 0
    before = np.roll(last, 1)
    before[first] = 0
    return last, before
