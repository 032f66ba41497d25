"""The lexicon: how often training gave each word each tag."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.vocabulary import Vocabulary
from tagger.kernels.matrix import CooMatrix

FOLDS = 10
UNLISTED = 1
"""The value of a lexicon attribute for a word that the lexicon lacks."""


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    counts: CooMatrix  # word, tag, count

    @cached_property
    def forms(self) -> dict[str, tuple[list[str], Ints]]:
        """For `word` and for `lower`: the distinct forms, and the number of each word's."""
        lower = Vocabulary[str]()
        numbers = lower.add(map(str.lower, self.words))
        return {"word": (self.words, np.arange(len(self.words))), "lower": (list(lower), numbers)}

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """How often each word occurred, in lower case."""
        words, numbers = self.forms["lower"]
        totals = np.bincount(numbers[self.counts.row], self.counts.value, len(words))
        return dict(zip(words, totals.tolist(), strict=True))


def tag_classes(
    forms: Ints,
    tags: Ints,
    folds: Ints,
    counts: Floats,
    tag_names: Sequence[str],
    usual_only: bool,
    classes: Vocabulary[str],
) -> Ints:
    """[forms, FOLDS + 1]: each form's class, such as `NN VB`, without each fold and with all.

    A class is the usual tag, then any others. A training sentence is shown the classes that the
    other folds give its words, so training meets unknown words about as often as tagging will.
    Counts in fold number FOLDS are never left out.
    """
    pairs, which = np.unique(forms.astype(np.int64) * len(tag_names) + tags, return_inverse=True)
    form, tag = np.divmod(pairs, len(tag_names))
    inside = np.bincount(which * (FOLDS + 1) + folds, counts, len(pairs) * (FOLDS + 1))
    inside = inside.astype(np.int64).reshape(-1, FOLDS + 1)
    seen = inside.sum(axis=1, keepdims=True) - inside * (np.arange(FOLDS + 1) < FOLDS)

    first = np.flatnonzero(np.diff(form, prepend=-1))
    usual = np.maximum.reduceat(seen * len(tag_names) + tag[:, None], first) % len(tag_names)
    total = np.add.reduceat(seen, first)
    member = (seen > 0) & (tag[:, None] != usual[form]) & (not usual_only)
    # Equal classes get equal sums of random numbers, so each is spelled out only once.
    random = np.random.default_rng(0).integers(1 << 52, size=(2, len(tag_names)))
    sums = np.add.reduceat(member * random[0, tag, None], first) + random[1, usual]
    _, examples, which = np.unique(sums * (total > 0), return_index=True, return_inverse=True)
    ends, names = [*first[1:].tolist(), len(pairs)], []
    for row, fold in zip(*np.divmod(examples, FOLDS + 1), strict=True):
        entries = slice(first[row], ends[row])
        members = [usual[row, fold], *tag[entries][member[entries, fold]].tolist()]
        names.append(" ".join(tag_names[t] for t in members) if total[row, fold] else "")
    return np.take(classes.add(names), which.reshape(sums.shape))
