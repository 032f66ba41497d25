"""Finding the sentences that a corpus holds more than once.

Training learns how far to trust its lexicon by hiding each stretch of the corpus from it in turn.
A copy of that stretch gives the hidden words away, and so does a copy of a test sentence among
the training sentences. People really do repeat short sentences, such as "Thanks!", so those count
as copies only where the text around them was copied too.
"""

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.batch import word_of
from tagger.core.corpus import Corpus
from tagger.core.vocabulary import Vocabulary

LONG_SENTENCE = 8
"""A sentence of this many words is seldom written twice by chance."""

_FEWEST_SENTENCES = 20  # Someone who repeats a handful of examples means to give them weight.
# News and tweets repeat some text by nature, and leaving that out lowers their dev scores.
_HARMLESS_SHARE = 0.1
_MOST_VERSIONS = 5  # A phrase that more sentences share is a formula, and no sign of copying.


def without_copies(corpus: Corpus) -> Corpus:
    """The corpus without the sentences that copy both the words and the labels of earlier ones."""
    columns = [corpus.type_ids, *(column.label_ids for column in corpus.columns.values())]
    first = _first_equal(columns, corpus.bounds)
    if len(np.unique(first)) < _FEWEST_SENTENCES:
        return corpus
    # First undo copies of the whole, then copied passages, and last what is nearly a whole copy.
    kept = np.flatnonzero(_in_first_copy(first, exactly=True))
    lengths = corpus.lengths[kept]
    is_copied = _in_copied_passage(first[kept] != kept, lengths)
    if lengths[is_copied].sum() > _HARMLESS_SHARE * lengths.sum():
        kept = kept[~is_copied]
    kept = kept[_in_first_copy(first[kept], exactly=False)]
    return corpus if len(kept) == len(corpus) else corpus.take(kept)


def with_versions_together(corpus: Corpus) -> Corpus:
    """The corpus with each version of a long sentence moved next to the first version.

    Versions may differ in something worth learning, so all are kept. Side by side, they are
    hidden from the lexicon together.
    """
    original = originals(corpus)
    is_version = (original != np.arange(len(corpus))) & (corpus.lengths >= LONG_SENTENCE)
    if corpus.lengths[is_version].sum() <= _HARMLESS_SHARE * corpus.token_count:
        return corpus
    return corpus.take(np.argsort(np.where(is_version, original, range(len(corpus))), stable=True))


def originals(corpus: Corpus) -> Ints:
    """For each sentence, the index of the first one of which it is a version, or its own.

    Versions have the same words, whatever their case and labels, or are long and share most of
    their phrases.
    """
    words = Vocabulary[str]().add(word_of(seen).lower() for seen in corpus.types)[corpus.type_ids]
    original = _first_equal([words], corpus.bounds)
    is_distinct = original == np.arange(len(corpus))
    versions, sources = _sharing_phrases(words, corpus, is_distinct)
    original[versions] = sources
    while not np.array_equal(earlier := original[original], original):
        original = earlier
    return original


def _in_copied_passage(is_repeat: Bools, lengths: Ints) -> Bools:
    """Which sentences lie in an unbroken run of repeats whose words are mostly in long ones."""
    run = np.cumsum(~is_repeat)
    votes = np.where(lengths >= LONG_SENTENCE, lengths, -lengths) * is_repeat
    copied: Bools = is_repeat & (np.bincount(run, votes) > 0)[run]
    return copied


def _in_first_copy(first: Ints, exactly: bool) -> Bools:
    """Which sentences to keep, given the first sentence that each one equals.

    If most sentences occur n times, the corpus is n copies, however short its sentences are, and
    one in n of each is kept. With `exactly`, every sentence must occur a multiple of n times.
    """
    _, sentence, counts = np.unique(first, return_inverse=True, return_counts=True)
    usual = np.bincount(counts).argmax()
    is_copied = np.mean(counts == usual) > 0.5 and not (exactly and (counts % usual).any())
    copies = usual if is_copied else 1
    earlier = np.empty(len(first), np.int64)
    starts = np.repeat(np.cumsum(counts) - counts, counts)
    earlier[np.argsort(sentence, kind="stable")] = np.arange(len(first)) - starts
    is_kept: Bools = earlier * copies < counts[sentence]
    return is_kept


def _first_equal(columns: list[Ints], bounds: Ints) -> Ints:
    """For each sentence, the index of the first that has the same values in all the columns."""
    positions = np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))
    sums = np.append(0, np.cumsum(_hashes([positions, *columns])))
    _, first, which = np.unique(np.diff(sums[bounds]), return_index=True, return_inverse=True)
    return first[which]


def _sharing_phrases(words: Ints, corpus: Corpus, wanted: Bools) -> tuple[Ints, Ints]:
    """The long sentences that have half of their rare phrases from one earlier, and those.

    A phrase is three words in a row. Only the `wanted` sentences are looked at.
    """
    sentence = np.repeat(np.arange(len(corpus)), corpus.lengths)
    wanted = wanted & (corpus.lengths >= LONG_SENTENCE)
    starts = np.flatnonzero((sentence[:-2] == sentence[2:]) & wanted[sentence[:-2]])
    phrases = _hashes([words[starts], words[starts + 1], words[starts + 2]])
    order = np.argsort(phrases)
    phrases, owner = phrases[order], sentence[starts[order]]
    firsts = np.flatnonzero(np.diff(phrases, prepend=phrases[:1] - 1))
    uses = np.diff(firsts, append=len(phrases))
    source = np.repeat(np.minimum.reduceat(owner, firsts), uses)
    is_borrowed = (source < owner) & np.repeat(uses <= _MOST_VERSIONS, uses)
    pairs, shared = np.unique((owner * len(corpus) + source)[is_borrowed], return_counts=True)
    versions, sources = np.divmod(pairs, len(corpus))
    is_close = 2 * shared >= corpus.lengths[versions] - 2
    return versions[is_close], sources[is_close]


def _hashes(columns: list[Ints]) -> Ints:
    """A 64-bit hash of each row of these columns. The arithmetic is meant to overflow."""
    random = np.random.default_rng(0)
    hashes = np.ones(len(columns[0]), np.int64)
    for column in columns:
        hashes *= (random.integers(1 << 62, size=column.max(initial=0) + 1) * 2 + 1)[column]
    return hashes
