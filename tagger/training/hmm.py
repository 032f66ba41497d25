"""The HMM and the baseline. Their weights are log-probabilities, worked out from counts."""

from dataclasses import replace
from typing import Any

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.batch import word_of
from tagger.core.corpus import Corpus
from tagger.core.tagset import TagSet
from tagger.core.vocabulary import Vocabulary
from tagger.features.attributes import LONGEST_ENDING, endings
from tagger.features.featurizer import EDGE, Featurizer
from tagger.features.lexicon import Lexicon
from tagger.features.templates import BIAS, EMITTED, PAIR, PREVIOUS
from tagger.kernels.matrix import CooMatrix
from tagger.kinds import Kind
from tagger.models.model import Model
from tagger.training.attributes import count_words
from tagger.training.design import history

_RARE = 10  # Words seen at most this often show what unknown words are like.
_LEAST_SHARE = 1e-3  # A word cannot have a tag that is this much less likely than its best.

# Smoothing, as imagined counts: of the shorter ending, of a word's ending, of the shorter history.
_ENDING_COUNT, _WORD_COUNT, _HISTORY_COUNT = 4.0, 0.2, 6.0
_LOWER_CASE_SHARE = 0.65
_FLOOR = -100.0  # log P(word | tag) for a tag that the word cannot have, unless it is pinned.
_BLOCK = 4096

Part = tuple[Ints, CooMatrix]  # Some features' keys, and their weights with rows numbered from 0.


def fit_counts(
    kind: Kind,
    featurizer: Featurizer,
    tagset: TagSet,
    corpus: Corpus,
    gold: Ints,
    old: Model | None,
) -> Model:
    words = featurizer.conventions.plain(list(map(word_of, corpus.types)))
    lexicon = count_words(featurizer.lexicon, words, corpus.type_ids, gold)
    extras: dict[str, Any] = {}
    parts: list[Part] = []
    if kind.name == "baseline":
        names, emission = _frequencies(lexicon, len(tagset))
    else:
        names, emission = _emissions(lexicon, len(tagset))
        extras["trigrams"] = _count_trigrams(gold, corpus.bounds, old)
        parts, extras["ending"] = _transitions(featurizer, extras["trigrams"], len(tagset))
        floor = CooMatrix.of(np.full((1, len(tagset)), _FLOOR))
        parts.append((featurizer.templates[BIAS].key().reshape(1), floor))
    parts.append((featurizer.templates[EMITTED].key(np.arange(len(names)) + 1), emission))

    keys, weights = [np.full(1, -1)], []
    for some_keys, entries in sorted(parts, key=lambda part: part[0][0]):
        weights.append(entries._replace(row=entries.row + sum(map(len, keys))))
        keys.append(some_keys)
    values = {"emitted": [EDGE, *names]}
    featurizer = replace(featurizer, lexicon=lexicon, values=values, keys=np.concatenate(keys))
    return Model(kind, tagset, featurizer, CooMatrix.stack(weights), extras)


def _frequencies(lexicon: Lexicon, tags: int) -> tuple[list[str], CooMatrix]:
    """P(tag | word), with ties going to the commoner tag; P(tag) for an unknown word."""
    word, tag, count = lexicon.counts
    prior = np.bincount(tag, count, tags) / count.sum()
    share = (count + prior[tag] / 2) / (np.bincount(word, count)[word] + 0.5)
    known = CooMatrix(word, tag, share.astype(np.float32))
    unknown = CooMatrix.of(prior[None], len(lexicon.words))
    return [*(f"={word}" for word in lexicon.words), "*"], CooMatrix.stack([known, unknown])


def _emissions(lexicon: Lexicon, tags: int) -> tuple[list[str], CooMatrix]:
    """log P(word | tag) = log P(tag | word) + log P(word) - log P(tag), above the floor.

    P(tag | word) is smoothed towards P(tag | ending), which alone serves an unknown word. For
    those, P(word) is the same under every tag and is left out.
    """
    word, tag, count = lexicon.counts
    word_counts = np.bincount(word, count).astype(np.float64)
    log_prior = np.log((np.bincount(tag, count, tags) + 0.1) / count.sum())
    names, by_ending, longest = _ending_model(lexicon, word_counts, tags)
    capitalised = by_ending[names.index("X*") if "X*" in names else 0]
    lower = np.array([text.islower() for text in lexicon.words])
    all_names: list[str] = []
    parts: list[CooMatrix] = []

    def add(labels: list[str], posterior: Floats, log_word: Floats) -> None:
        likely = posterior >= _LEAST_SHARE * posterior.max(axis=1, keepdims=True)
        row, column, value = CooMatrix.of(posterior * likely)
        score = np.log(value) + log_word[row] - log_prior[column] - _FLOOR
        parts.append(
            CooMatrix(row + len(all_names), column, (np.rint(score * 64) / 64).astype("f4"))
        )
        all_names.extend(labels)

    add(names, by_ending, np.zeros(len(names)))
    for first in range(0, len(lexicon.words), _BLOCK):
        block = slice(first, first + _BLOCK)
        entries = slice(*np.searchsorted(word, [first, first + _BLOCK]))
        posterior = by_ending[longest[block]] * np.float32(_WORD_COUNT)
        posterior[word[entries] - first, tag[entries]] += count[entries]
        posterior /= word_counts[block, None] + _WORD_COUNT
        texts = lexicon.words[block]
        add([f"={text}" for text in texts], posterior, np.log(word_counts[block] / count.sum()))
        # An unknown capitalised word may be a known one at the start of a sentence.
        mixed = _LOWER_CASE_SHARE * posterior[lower[block]] + (1 - _LOWER_CASE_SHARE) * capitalised
        add([f"~{text}" for text in texts if text.islower()], mixed, np.zeros(len(mixed)))
    return all_names, CooMatrix.stack(parts)


def _ending_model(
    lexicon: Lexicon, word_counts: Floats, tags: int
) -> tuple[list[str], Floats, Ints]:
    """The endings, P(tag | ending) among rare words, and each word's longest ending.

    Each ending is smoothed towards the one a character shorter. Endings of one word are left out.
    """
    word, tag, count = lexicon.counts
    every = Vocabulary.of(["*"])
    ladders = np.zeros((len(lexicon.words), LONGEST_ENDING + 2), np.int64)
    for ladder, text in zip(ladders, lexicon.words, strict=True):
        steps = [every[ending] for ending in endings(text)]
        ladder[1 : len(steps) + 1] = steps
    rare = word_counts <= max(_RARE, word_counts.min())
    kept = np.bincount(ladders[rare].ravel(), minlength=len(every)) > 1
    kept[0] = True
    ladders = np.where(kept[ladders], np.cumsum(kept)[ladders] - 1, 0)

    share = count / word_counts[word] * rare[word]  # Each rare word has one vote.
    votes = np.zeros((kept.sum(), tags), np.float32)
    votes[0] = (np.bincount(tag, share, tags) + 1e-3) / (share.sum() + 1e-3 * tags)
    for length in range(1, ladders.shape[1]):
        has = ladders[word, length] > 0
        np.add.at(votes, (ladders[word[has], length], tag[has]), share[has].astype(np.float32))
        rows, example = np.unique(ladders[:, length], return_index=True)
        rows, shorter = rows[rows > 0], ladders[example[rows > 0], length - 1]
        votes[rows] += _ENDING_COUNT * votes[shorter]
        votes[rows] /= votes[rows].sum(axis=1, keepdims=True)
    longest = ladders[np.arange(len(ladders)), (ladders > 0).sum(axis=1)]
    return [name for name, is_kept in zip(every, kept, strict=True) if is_kept], votes, longest


def _count_trigrams(gold: Ints, bounds: Ints, old: Model | None) -> Ints:
    """Rows of (before, last, next, count). Tag t is t + 1; 0 is the start, or the end."""
    last, before = history(gold, bounds)
    final = bounds[1:][np.diff(bounds) > 0] - 1
    ends = [last[final], gold[final] + 1, np.zeros_like(final)]
    seen = np.vstack([np.hstack([[before, last, gold + 1], ends]), np.ones(len(gold) + len(final))])
    seen = np.hstack([seen, old.extras["trigrams"].T]) if old else seen
    shape = (1 << 16,) * 3
    keys, which = np.unique(np.ravel_multi_index(seen[:3].astype(int), shape), return_inverse=True)
    return np.stack([*np.unravel_index(keys, shape), np.bincount(which, seen[3]).astype(int)], 1)


def _transitions(featurizer: Featurizer, trigrams: Ints, tags: int) -> tuple[list[Part], Floats]:
    """log P(q | q'); what knowing the tag before q' adds to it; and log P(end | history)."""
    before, last, following, count = trigrams.T
    unigram = np.bincount(following, count, tags + 1) + 0.1
    bigram = _interpolate(last, following, count, np.tile(unigram / unigram.sum(), (tags + 1, 1)))
    keys = featurizer.templates[PREVIOUS].key(np.arange(tags + 1))
    parts = [(keys, CooMatrix.of(np.log(bigram[:, 1:])))]
    ending = np.log(bigram[None, 1:, 0])
    if PAIR in featurizer.templates:
        keys, which = np.unique(featurizer.templates[PAIR].key(before, last), return_inverse=True)
        before, last = featurizer.templates[PAIR].values(keys)
        gain = np.log(_interpolate(which, following, count, bigram[last]) / bigram[last])
        parts.append((keys, CooMatrix.of(gain[:, 1:])))
        ending = np.tile(ending, (tags + 1, 1))
        ending[before[last > 0] - 1, last[last > 0] - 1] += gain[last > 0, 0]
    return parts, ending.astype(np.float32)


def _interpolate(context: Ints, following: Ints, count: Ints, lower: Floats) -> Floats:
    """Witten-Bell: a context leans on the lower order the more, the more tags have followed it."""
    counts = np.zeros(lower.shape)
    np.add.at(counts, (context, following), count)
    counts += _HISTORY_COUNT * np.maximum((counts > 0).sum(axis=1, keepdims=True), 1) * lower
    counts /= counts.sum(axis=1, keepdims=True)
    return counts
