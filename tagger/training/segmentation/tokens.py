"""Learning which pieces of text a corpus joins into one token."""

import numpy as np

from tagger.core.arrays import Bools, Ints, distinct
from tagger.core.batch import Column, look_up
from tagger.core.vocabulary import Vocabulary
from tagger.features.lexicon import FOLDS
from tagger.models.segmentation import TokenModel
from tagger.segment.pieces import COLUMNS, FIXED, JOINED, PLACES, REACH, SPACED, STATES, PiecedText
from tagger.training.segmentation.fitting import fit_tagger, parse_templates

_TAGS = 6  # In a script without spaces, a piece's label also names its word's tag, if that common.
_TEMPLATES = parse_templates(
    """lower[-2], lower[-1], lower, lower[1], lower[2],
    lower[-1] lower, lower lower[1], lower[-1] lower[1],
    kind[-1] state kind, kind state[1] kind[1], state[-1] state state[1],
    kind[-2] kind[-1] kind, kind[-1] kind kind[1], kind kind[1] kind[2],
    lower state kind[-1], lower state[1] kind[1], lower[-1] state kind,
    outline[-1] outline state, outline outline[1] state[1],
    starting ending spanning, starting ending[-1] spanning, starting[1] ending spanning[1],
    spanning[-1] spanning spanning[1], lower starting, lower ending, lower spanning,
    lowertags, lowertags[-1], lowertags[1], lowerusual[-1] lowerusual lowerusual[1],
    lowerusual[-1] lower, lower lowerusual[1]""",
    COLUMNS,
)


def learn_tokens(text: PiecedText, begins: Bools, tags: Ints | None) -> TokenModel | None:
    """`begins` says for each gap whether a token starts there, and `tags` has each piece's tag."""
    doubtful, gaps = _doubtful_gaps(text, begins)
    if not doubtful:
        return None
    near, bounds = text.pieces.around(gaps, REACH)
    tokens = begins.cumsum()
    lengths = np.bincount(tokens)[tokens[near]] * begins[near]  # Of the token that a piece starts.
    folds, is_known, words = near * FOLDS // len(begins), [], [np.zeros(1, np.int64)]
    for length, runs in enumerate(text.runs(near), 2):
        is_word = lengths[: len(runs)] == length
        is_known.append(_in_another_fold(runs, is_word, folds[: len(runs)]))
        words.append(runs[is_word])

    labels = 2 * begins[near] + begins[near + 1]
    if tags is not None:
        labels += len(PLACES) * tags[near].clip(max=_TAGS)
    used, label_ids = np.unique(labels, return_inverse=True)
    places = Column([f"{PLACES[i % len(PLACES)]} {i // len(PLACES)}" for i in used], label_ids)
    seen = text.batch(near, bounds, is_known)
    model = fit_tagger("crf", _TEMPLATES, seen, places, dropout=0.2, l2=0.1)
    return TokenModel(model, doubtful, distinct(np.concatenate(words)))


def _doubtful_gaps(text: PiecedText, begins: Bools) -> tuple[list[tuple[str, int, str]], Ints]:
    """The kinds of gap where the rules err often enough to learn from, and all such gaps."""
    kinds = Vocabulary.of(sorted(set(text.kinds) - {FIXED}))
    numbers, which = np.unique(text.gap_kinds(kinds), return_inverse=True)
    wrong = begins == (text.states == JOINED)
    errors, totals = np.bincount(which, wrong[1:-1]), np.bincount(which)
    left, state, right = np.unravel_index(numbers, (len(kinds) + 1, STATES, len(kinds) + 1))
    often = errors >= np.maximum(
        np.minimum(2, totals / 10), totals / np.where(state == SPACED, 100, 500)
    )
    chosen = often & (left < len(kinds)) & (right < len(kinds))
    lefts, rights = (look_up(list(kinds), side[chosen]) for side in (left, right))
    doubtful = list(zip(lefts, state[chosen].tolist(), rights, strict=True))
    return doubtful, chosen[which].nonzero()[0] + 1


def _in_another_fold(runs: Ints, is_word: Bools, folds: Ints) -> Bools:
    """Which runs are a word elsewhere in the corpus, so that training meets unknown words too."""
    _, which = np.unique(runs, return_inverse=True)
    folds_with_word = np.zeros(len(runs), np.int64)
    np.bitwise_or.at(folds_with_word, which[is_word], 1 << folds[is_word])
    found: Bools = folds_with_word[which] & ~(1 << folds) != 0
    return found
