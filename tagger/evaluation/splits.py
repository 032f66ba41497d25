"""Repeatable ways to divide data into training and test sentences.

A sentence and its copies always go to the same side, or the test would be of memory alone.
"""

from dataclasses import dataclass, replace

import numpy as np

from tagger.core.arrays import Bools, Ints, ranges
from tagger.core.corpus import Corpus
from tagger.core.display import name_and_size
from tagger.errors import TaggerError
from tagger.training.copies import originals

_LARGE_OVERLAP = 0.1


@dataclass(frozen=True, eq=False)
class Fold:
    train: Ints
    """Indices of sentences in the experiment's `train`."""
    test: Corpus
    test_tokens: Ints
    """Where the tokens of `test` lie in the experiment's `gold`."""


@dataclass(frozen=True, eq=False)
class Experiment:
    """What to train and test on. The folds' test sets together are `gold`."""

    train: Corpus
    gold: Corpus
    folds: list[Fold]
    description: str
    overlap: float = 0.0
    """The share of the test tokens that lie in copies of training sentences."""

    @classmethod
    def given(cls, train: Corpus, test: Corpus) -> "Experiment":
        fold = Fold(np.arange(len(train)), test, np.arange(test.token_count))
        description = f"Trained on {name_and_size(train)}; tested on {name_and_size(test)}."
        both = Corpus.join([replace(x, types=x.type_words()) for x in (train, test)])
        is_copy = originals(both)[len(train) :] < len(train)
        overlap = float(test.lengths[is_copy].sum() / test.token_count)
        if overlap >= _LARGE_OVERLAP:
            description += (
                f" The two overlap: {overlap:.0%} of the test tokens are in copies of training "
                "sentences, so the scores are higher than new text would give."
            )
        return cls(train, test, [fold], description, overlap)

    @classmethod
    def held_out(cls, corpus: Corpus) -> "Experiment":
        """The 10th, 20th, 30th ... sentences are the test."""
        is_test = sentence_numbers(corpus) % 10 == 9
        if not is_test.any():
            raise TaggerError(
                f"{name_and_size(corpus)}: too few different sentences to hold out a tenth; "
                "name a test set"
            )
        fold = _fold(corpus, is_test)
        description = (
            f"Split {name_and_size(corpus)}: tested on every tenth sentence "
            f"({name_and_size(replace(fold.test, name=''))}), and trained on the others."
        )
        whole_test = replace(fold, test_tokens=np.arange(fold.test.token_count))
        return cls(corpus, fold.test, [whole_test], description)

    @classmethod
    def cross_validated(cls, corpus: Corpus, folds: int) -> "Experiment":
        """Each sentence is tested once, by models that were trained on the other folds."""
        numbers = sentence_numbers(corpus)
        if not isinstance(folds, int | np.integer) or not 2 <= folds <= numbers.max(initial=0) + 1:
            raise TaggerError(
                f"cannot make {folds!r} folds of {name_and_size(corpus)}; "
                "ask for at least 2, and no more than there are sentences, not counting copies"
            )
        description = (
            f"Cross-validated on {name_and_size(corpus)}, "
            f"whose sentences were dealt in turn into {folds} folds."
        )
        parts = [_fold(corpus, numbers % folds == number) for number in range(folds)]
        return cls(corpus, corpus, parts, description)


def sentence_numbers(corpus: Corpus) -> Ints:
    """Number the sentences from 0, giving a copy the number of its original."""
    return np.unique(originals(corpus), return_inverse=True)[1]


def sample(sentences: Ints, size: int) -> Ints:
    """Some of these indices, in order. A larger sample holds every smaller one."""
    return np.sort(np.random.default_rng(0).permutation(sentences)[:size])


def _fold(corpus: Corpus, is_test: Bools) -> Fold:
    test = np.flatnonzero(is_test)
    tokens = ranges(corpus.bounds[test], corpus.lengths[test])
    return Fold(np.flatnonzero(~is_test), corpus.take(test), tokens)
