"""Training a lemmatizer: its dictionary, its edits, and the weights that rank their results."""

from collections import Counter
from difflib import SequenceMatcher

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.models.lemmatizer import WEIGHT_BITS, Edit, Lemmatizer, lower
from tagger.training.optimizers import lbfgs

_EDITS_FOR_AN_ENDING = 12
_LONGEST_EDITED_WORD = 100
_MOST_EXAMPLES = 50_000
_L2, _ITERATIONS, _STEP = 1.0, 40, 1 / 32


def fit_lemmatizer(words: list[str], analyses: Ints, lemmas: list[str], pos: Ints) -> Lemmatizer:
    """Learn from each token's word, analysis and lemma. `pos` is each analysis's part of speech."""
    counts = Counter(zip(words, analyses.tolist(), lemmas, strict=True))
    # The commonest lemma comes last, and wins. In CoNLL-U, `_` stands where none was given.
    usual = {
        (word, analysis): lemma
        for (word, analysis, lemma), _ in reversed(counts.most_common())
        if lemma != "_" or word == "_"
    }
    pairs = sorted(usual)
    words, lemmas = [word for word, _ in pairs], [usual[pair] for pair in pairs]
    analyses = np.array([analysis for _, analysis in pairs], np.int32)
    edits = _common_edits(words, lemmas, pos[analyses])
    weights = np.zeros(1 << WEIGHT_BITS, np.float32)
    lemmatizer = Lemmatizer(words, analyses, lemmas, pos, edits, weights)
    if words:
        _fit_weights(lemmatizer)
    return lemmatizer


def edit_between(pos: int, word: str, lemma: str) -> Edit:
    """The edit that keeps the longest stretch of letters which the two have in common."""
    word, lemma = lower(word), lower(lemma)
    if word.startswith(lemma):
        i, j, size = 0, 0, len(lemma)
    else:
        i, j, size = SequenceMatcher(None, word, lemma, autojunk=False).find_longest_match()
    return Edit(pos, word[:i], lemma[:j], word[i + size :], lemma[j + size :])


def _common_edits(words: list[str], lemmas: list[str], pos: Ints) -> list[Edit]:
    """The commonest few edits for each ending, which bounds the number of a word's candidates."""
    counts = Counter(
        edit_between(part, word, lemma)
        for part, word, lemma in zip(pos.tolist(), words, lemmas, strict=True)
        if max(len(word), len(lemma)) <= _LONGEST_EDITED_WORD
    )
    edits, taken = [], Counter[tuple[int, str]]()
    for edit, count in counts.most_common():
        taken[edit.pos, edit.old_end] += 1
        if taken[edit.pos, edit.old_end] <= _EDITS_FOR_AN_ENDING:
            edits.append(edit._replace(seen_once=count == 1))
    return edits


def _fit_weights(lemmatizer: Lemmatizer) -> None:
    """Minimise -Σ log P(true lemma), where P is a softmax over the word's candidates."""
    from scipy import sparse

    examples = slice(None, None, len(lemmatizer.words) // _MOST_EXAMPLES + 1)
    truths = lemmatizer.lemmas[examples]
    found = lemmatizer.candidates(lemmatizer.words[examples], lemmatizer.analyses[examples], truths)
    is_true = np.array(found.lemmas, object) == np.array(truths, object)[found.word]
    has_true_rival = np.bincount(found.word, is_true)[found.word]
    used = np.flatnonzero(np.bincount(found.features.ravel()))
    column_of = np.zeros(len(lemmatizer.weights), np.int32)
    column_of[used] = np.arange(len(used))
    columns = column_of[found.features.T].ravel()
    starts = np.arange(0, len(columns) + 1, len(found.features))
    matrix = sparse.csr_array((np.ones(len(columns)), columns, starts))

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = matrix @ weights
        log_p = scores - np.logaddexp.reduceat(scores, found.first)[found.word]
        return -float(log_p[is_true].sum()), matrix.T @ (np.exp(log_p) * has_true_rival - is_true)

    def keep(weights: Floats) -> bool:
        lemmatizer.weights[used] = np.rint(weights / _STEP) * _STEP  # Rounded, they compress well.
        return True

    lbfgs.minimize(loss, len(used), _L2, _ITERATIONS, keep)
