"""Numbering the values of new words' attributes, without making a string of each."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from tagger.arrays import Ints, code_points, offsets_of
from tagger.compiled import kernel
from tagger.features.attributes import Attribute
from tagger.features.index import build_index, look_up, mix

_END = 1 << 30


class ValueReader:
    """Finds a value by a 63-bit hash of its table's number and its characters."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        tables: Mapping[str, tuple[Sequence[str], Ints]],
        unknown: Sequence[int],
    ) -> None:
        """`tables` has each table's texts and their numbers; `unknown` is for each attribute."""
        self._forms = list(dict.fromkeys(attribute.form for attribute in attributes))
        names = list(tables)
        plan = [
            (self._forms.index(form), part.start or 0, part.stop or _END, names.index(table), other)
            for (form, part, table), other in zip(attributes, unknown, strict=True)
        ]
        self._plan = np.array(plan, np.int64).reshape(-1, 5)
        nothing: Ints = np.zeros(0, np.int64)
        keys, numbers = [nothing], [nothing]
        for table, (texts, values) in enumerate(tables.values()):
            whole = np.array([(0, 0, _END, table, 0)])
            keys.append(_read(texts, len(texts), whole, build_index(nothing))[0])
            numbers.append(values + 1)  # An index gives 0 for what it lacks.
        self._index = build_index(np.concatenate(keys), np.concatenate(numbers))

    def __call__(self, forms: Mapping[str, list[str]]) -> Ints:
        """[words, attributes]"""
        texts = list(chain.from_iterable(map(forms.__getitem__, self._forms)))
        words = len(forms["word"])
        return _read(texts, words, self._plan, self._index)[1].reshape(words, len(self._plan))


def _read(texts: Sequence[str], words: int, plan: Ints, index: Ints) -> tuple[Ints, Ints]:
    """The hash and the value of each attribute of each word. `texts` runs form by form."""
    characters = code_points("".join(texts))
    keys, values = np.empty(words * len(plan), np.int64), np.empty(words * len(plan), np.int32)
    _hash_and_look_up(characters, offsets_of(map(len, texts)), words, plan, index, keys, values)
    return keys, values


@kernel
def _hash_and_look_up(
    characters: Ints, offsets: Ints, words: int, plan: Ints, index: Ints, keys: Ints, values: Ints
) -> None:
    """Each row of `plan` is a form, a slice's start and stop, a table, and the unknown value."""
    for word in range(words):
        for attribute in range(len(plan)):
            text = plan[attribute, 0] * words + word
            whole = characters[offsets[text] : offsets[text + 1]]
            key = np.uint64(plan[attribute, 3] + 1) << np.uint64(32)
            for character in whole[plan[attribute, 1] : plan[attribute, 2]]:
                key = mix(key, character)
            keys[word * len(plan) + attribute] = key >> np.uint64(1)
    look_up(index, keys, values)
    for word in range(words):
        for attribute in range(len(plan)):
            found = values[word * len(plan) + attribute]
            values[word * len(plan) + attribute] = found - 1 if found else plan[attribute, 4]
