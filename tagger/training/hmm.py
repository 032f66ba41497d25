"""The HMM and the baseline. Their weights are log-probabilities, worked out from counts."""

from dataclasses import replace
from typing import Any

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.batch import word_of
from tagger.core.vocabulary import Vocabulary
from tagger.features.attributes import LONGEST_ENDING, endings
from tagger.features.featurizer import EDGE, Featurizer, history
from tagger.features.lexicon import Lexicon
from tagger.features.templates import BIAS, EMITTED, PAIR, PREVIOUS
from tagger.kernels.hash_table import numbered
from tagger.kernels.matrix import CooMatrix
from tagger.models.model import NEVER, Model
from tagger.training.fit import Task
from tagger.training.vocabularies import count_words

_RARE = 10  # Words seen at most this often show what unknown words are like.
_LEAST_SHARE = 1e-3  # A word cannot have a tag that is this much less likely than its best.

# Smoothing, as pseudo-counts. An ending is smoothed towards a shorter one, a word towards its
# ending, and a history towards a shorter one.
_ENDING_COUNT, _WORD_COUNT, _HISTORY_COUNT = 4.0, 0.2, 6.0
_LOWER_CASE_SHARE = 0.65
_FLOOR = -100.0  # log P(word | tag) for a tag that the word cannot have, unless it is pinned.
_BLOCK = 4096

Part = tuple[Ints, CooMatrix]  # Some features' keys, and their weights with rows numbered from 0.


def baseline(task: Task) -> Model:
    """Each word's tags, in proportion to how often it had them."""
    lexicon = _count_words(task)
    return _model(task, lexicon, *_frequencies(lexicon, len(task.targets.tagset)), [], {})


def hmm(task: Task) -> Model:
    """The relative frequencies of words given tags, and of tags given previous tags."""
    smoothing = task.old.is_smoothed if task.old else task.settings.smoothing
    lexicon, tags = _count_words(task), len(task.targets.tagset)
    trigrams = _count_trigrams(task.targets.gold, task.corpus.bounds, task.old)
    parts, ending = _transitions(task.featurizer, trigrams, tags, smoothing)
    if smoothing:
        floor = CooMatrix.of(np.full((1, tags), _FLOOR))
        parts.append((task.featurizer.templates[BIAS].key().reshape(1), floor))
    extras = {"trigrams": trigrams, "ending": ending}
    emissions = _smoothed_emissions(lexicon, tags) if smoothing else _plain_emissions(lexicon)
    return _model(task, lexicon, *emissions, parts, extras)


def _count_words(task: Task) -> Lexicon:
    words = task.featurizer.conventions.plain(list(map(word_of, task.corpus.types)))
    return count_words(task.featurizer.lexicon, words, task.corpus.type_ids, task.targets.gold)


def _model(
    task: Task,
    lexicon: Lexicon,
    emitted: list[str],
    emissions: CooMatrix,
    parts: list[Part],
    extras: dict[str, Any],
) -> Model:
    """A model with a row of `emissions` for each thing `emitted`, and the other `parts`."""
    featurizer = task.featurizer
    parts = [*parts, (featurizer.templates[EMITTED].key(np.arange(len(emitted)) + 1), emissions)]
    keys, weights = [np.full(1, -1)], []
    for some_keys, entries in sorted(parts, key=lambda part: part[0][0]):
        weights.append(entries._replace(row=entries.row + sum(map(len, keys))))
        keys.append(some_keys)
    values = {"emitted": [EDGE, *emitted]}
    featurizer = replace(featurizer, lexicon=lexicon, values=values, keys=np.concatenate(keys))
    return Model(task.kind, task.targets.tagset, featurizer, CooMatrix.stack(weights), extras)


def _frequencies(lexicon: Lexicon, tags: int) -> tuple[list[str], CooMatrix]:
    """P(tag | word), with ties going to the commoner tag; P(tag) for an unknown word."""
    word, tag, count = lexicon.counts
    prior = np.bincount(tag, count, tags) / count.sum()
    share = (count + prior[tag] / 2) / (np.bincount(word, count)[word] + 0.5)
    known = CooMatrix(word, tag, share.astype(np.float32))
    unknown = CooMatrix.of(prior[None], len(lexicon.words))
    return [*(f"={word}" for word in lexicon.words), "*"], CooMatrix.stack([known, unknown])


def _plain_emissions(lexicon: Lexicon) -> tuple[list[str], CooMatrix]:
    """log P(word | tag) = log count(word, tag) - log count(tag), for the pairs that were seen."""
    word, tag, count = lexicon.counts
    # A weight of exactly 0 stands for a pair that was never seen, so log 1 is kept just below it.
    score = np.minimum(np.log(count / np.bincount(tag, count)[tag]), -1e-30)
    return [f"={text}" for text in lexicon.words], CooMatrix(word, tag, score.astype(np.float32))


def _smoothed_emissions(lexicon: Lexicon, tags: int) -> tuple[list[str], CooMatrix]:
    """log P(word | tag) = log P(tag | word) + log P(word) - log P(tag), above the floor.

    P(tag | word) is smoothed towards P(tag | ending), which alone serves an unknown word. For
    those, P(word) is that of a word seen once.
    """
    word, tag, count = lexicon.counts
    word_counts = np.bincount(word, count).astype(np.float64)
    log_prior = np.log((np.bincount(tag, count, tags) + 0.1) / count.sum())
    log_once = -np.rint(np.log(count.sum()) * 64) / 64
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

    add(names, by_ending, np.full(len(names), log_once))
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
        add([f"~{text}" for text in texts if text.islower()], mixed, np.full(len(mixed), log_once))
    return all_names, CooMatrix.stack(parts)


def _ending_model(
    lexicon: Lexicon, word_counts: Floats, tags: int
) -> tuple[list[str], Floats, Ints]:
    """The endings, P(tag | ending) among rare words, and each word's longest ending.

    Each ending is smoothed towards the one a character shorter. Endings of one word are left out.
    """
    word, tag, count = lexicon.counts
    every = Vocabulary.of(["*"])
    # For each word: any word, then its endings from the shortest to the longest.
    ending_ids = np.zeros((len(lexicon.words), LONGEST_ENDING + 2), np.int64)
    for row, text in zip(ending_ids, lexicon.words, strict=True):
        steps = [every[ending] for ending in endings(text)]
        row[1 : len(steps) + 1] = steps
    rare = word_counts <= max(_RARE, word_counts.min())
    kept = np.bincount(ending_ids[rare].ravel(), minlength=len(every)) > 1
    kept[0] = True
    ending_ids = np.where(kept[ending_ids], np.cumsum(kept)[ending_ids] - 1, 0)

    share = count / word_counts[word] * rare[word]  # Each rare word has one vote.
    votes = np.zeros((kept.sum(), tags), np.float32)
    votes[0] = (np.bincount(tag, share, tags) + 1e-3) / (share.sum() + 1e-3 * tags)
    for length in range(1, ending_ids.shape[1]):
        has = ending_ids[word, length] > 0
        np.add.at(votes, (ending_ids[word[has], length], tag[has]), share[has].astype(np.float32))
        rows, example = np.unique(ending_ids[:, length], return_index=True)
        rows, shorter = rows[rows > 0], ending_ids[example[rows > 0], length - 1]
        votes[rows] += _ENDING_COUNT * votes[shorter]
        votes[rows] /= votes[rows].sum(axis=1, keepdims=True)
    longest = ending_ids[np.arange(len(ending_ids)), (ending_ids > 0).sum(axis=1)]
    return [name for name, is_kept in zip(every, kept, strict=True) if is_kept], votes, longest


def _count_trigrams(gold: Ints, bounds: Ints, old: Model | None) -> Ints:
    """Rows of (before, last, next, count). Tag t is t + 1; 0 is the start, or the end."""
    last, before = history(gold, bounds)
    final = bounds[1:][np.diff(bounds) > 0] - 1
    ends = [last[final], gold[final] + 1, np.zeros_like(final)]
    seen = np.vstack([np.hstack([[before, last, gold + 1], ends]), np.ones(len(gold) + len(final))])
    seen = np.hstack([seen, old.extras["trigrams"].T]) if old else seen
    shape = (1 << 16,) * 3
    keys, which = numbered(np.ravel_multi_index(seen[:3].astype(int), shape))
    return np.stack([*np.unravel_index(keys, shape), np.bincount(which, seen[3]).astype(int)], 1)


def _transitions(
    featurizer: Featurizer, trigrams: Ints, tags: int, smoothing: bool
) -> tuple[list[Part], Floats]:
    """log P(q | q'); what knowing the tag before q' adds to it; and log P(end | history)."""
    before, last, following, count = trigrams.T

    def estimate(history: Ints, shorter: Floats) -> Floats:
        """Witten-Bell: the more distinct tags follow a history, the more a shorter one counts."""
        counts = np.zeros(shorter.shape)
        np.add.at(counts, (history, following), count)
        if smoothing:
            distinct = np.maximum((counts > 0).sum(axis=1, keepdims=True), 1)
            counts += _HISTORY_COUNT * distinct * shorter
        probabilities: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return probabilities

    unigram = np.bincount(following, count, tags + 1) + 0.1
    bigram = estimate(last, np.tile(unigram / unigram.sum(), (tags + 1, 1)))
    keys = featurizer.templates[PREVIOUS].key(np.arange(tags + 1))
    parts = [(keys, CooMatrix.of(_log(bigram[:, 1:])))]
    ending = _log(bigram[None, 1:, 0])
    if PAIR in featurizer.templates:
        keys, which = np.unique(featurizer.templates[PAIR].key(before, last), return_inverse=True)
        before, last = featurizer.templates[PAIR].values(keys)
        gain = _log(estimate(which, bigram[last])) - _log(bigram[last])
        parts.append((keys, CooMatrix.of(gain[:, 1:])))
        ending = np.tile(ending, (tags + 1, 1))
        ending[before[last > 0] - 1, last[last > 0] - 1] += gain[last > 0, 0]
    return parts, ending.astype(np.float32)


def _log(probabilities: Floats) -> Floats:
    logs: Floats = np.log(
        probabilities, out=np.full_like(probabilities, NEVER), where=probabilities > 0
    )
    return logs
