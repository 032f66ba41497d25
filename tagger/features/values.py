"""Numbering the values of new words' attributes, without making a string of each."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from tagger.core.arrays import Ints
from tagger.features.attributes import Attribute
from tagger.kernels.hash_table import Table, build_index, look_up
from tagger.kernels.hashing import NO_PREFIX, hash_text, mix, packed
from tagger.kernels.jit import hot_kernel

_END = 1 << 30


class ValueReader:
    """Finds a value by a 63-bit hash of its table's number and its characters."""

    def __init__(
        self,
        attributes: Sequence[Attribute],
        tables: Mapping[str, tuple[Sequence[str], Ints]],
        unknown: Sequence[int],
    ) -> None:
        """`tables` has each table's texts and numbers; `unknown`, each attribute's fallback."""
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


def _read(texts: Sequence[str], words: int, plan: Ints, index: Table) -> tuple[Ints, Ints]:
    """The hash and the value of each attribute of each word. `texts` runs form by form."""
    keys, values = np.empty(words * len(plan), np.int64), np.empty(words * len(plan), np.int32)
    _hash_and_look_up(*packed(texts), words, plan, index, keys, values)
    return keys, values


@hot_kernel
def _hash_and_look_up(
    characters: Ints, ends: Ints, words: int, plan: Ints, index: Table, keys: Ints, values: Ints
) -> None:
    """Each row of `plan` is a form, a slice's start and stop, a table, and the unknown value."""
    for attribute in range(len(plan)):
        first, part = plan[attribute, 0] * words, slice(plan[attribute, 1], plan[attribute, 2])
        table = mix(NO_PREFIX, plan[attribute, 3])
        for word in range(words):
            key = hash_text(table, characters, ends, first + word, part)
            keys[word * len(plan) + attribute] = key
    look_up(index, keys, values)
    for word in range(words):
        for attribute in range(len(plan)):
            found = values[word * len(plan) + attribute]
            values[word * len(plan) + attribute] = found - 1 if found else plan[attribute, 4]
