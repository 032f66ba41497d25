"""Dividing running text into sentences, by punctuation and by layout."""

import re

import numpy as np

from tagger.core.arrays import Bools, Ints, ranges
from tagger.limits import MAX_RUNNING_TOKENS
from tagger.segment.boundaries import CLOSERS, LOWER, bundled_model
from tagger.segment.tokenizer import Tokens

_BULLETS = frozenset("*•‣◦▪●·")
_FOOTNOTED_END = re.compile(r"[.?!][\"”)]?(?:\[[\w ]{1,20}\]){1,20}\s++(?![a-z])")
_WIDEST_WRAP = 130
_FULL_LINE = 60


def sentence_starts(tokens: Tokens) -> Bools:
    """Whether a sentence starts at each token; one more value, true, stands for the end."""
    starts: Bools = tokens.line_breaks > 1
    starts[[0, -1]] = True
    if len(tokens):
        model = bundled_model()
        words, shapes = model.describe(tokens)
        starts[model.boundaries(tokens, words, shapes)] = True
        if "[" in tokens.text:
            footnoted = [match.end() for match in _FOOTNOTED_END.finditer(tokens.text)]
            starts[np.searchsorted(tokens.starts, footnoted)] = True
        _join_lone_quotes(starts, tokens, shapes)
        starts[_deliberate_breaks(tokens, shapes)] = True
        _divide_runs(starts, tokens)
    return starts


def _join_lone_quotes(starts: Bools, tokens: Tokens, shapes: Ints) -> None:
    """A quotation mark is no sentence: it ends the last one, unless it starts the paragraph."""
    lone = np.flatnonzero(starts[:-1] & starts[1:] & CLOSERS[shapes])
    gaps = lone + ((lone == 0) | (tokens.line_breaks[lone] > 1))
    starts[gaps[(gaps < len(tokens)) & (tokens.line_breaks[gaps] < 2)]] = False


def _deliberate_breaks(tokens: Tokens, shapes: Ints) -> Ints:
    """The tokens after a line end that wrapping cannot explain, as after a heading."""
    edges = np.concatenate([[0], np.flatnonzero(tokens.line_breaks[1:-1]) + 1, [len(tokens)]])
    widths = tokens.ends[edges[1:] - 1] - tokens.starts[edges[:-1]]
    first, above, below = edges[1:-1], widths[:-1], widths[1:]
    filled = above + 1 + tokens.ends[first] - tokens.starts[first]
    unwrapped = np.maximum(above, below) > _WIDEST_WRAP
    short = (below >= _FULL_LINE) & (2 * filled < below) & ~LOWER[shapes[edges[:-2]]]
    marks = [tokens.types[i] for i in tokens.type_ids[edges[:-1]].tolist()]
    bullets = np.array([mark in _BULLETS for mark in marks])
    # A dash may start a wrapped line by chance, but hardly two lines in a row.
    dashes = np.array([False, *(mark in "-–" for mark in marks), False])
    bullets |= dashes[1:-1] & (dashes[:-2] | dashes[2:])
    chosen: Ints = first[bullets[1:] | ((unwrapped | short) & ~LOWER[shapes[first]])]
    return chosen


def _divide_runs(starts: Bools, tokens: Tokens) -> None:
    """Divide text that never ends a sentence: at its line ends, and then evenly."""
    first, lengths = _long_runs(starts)
    inside = ranges(first, lengths)
    starts[inside] |= tokens.line_breaks[inside] > 0
    for start, length in zip(*_long_runs(starts), strict=True):
        starts[start : start + length : MAX_RUNNING_TOKENS] = True


def _long_runs(starts: Bools) -> tuple[Ints, Ints]:
    bounds = np.flatnonzero(starts)
    lengths = np.diff(bounds)
    long = lengths > MAX_RUNNING_TOKENS
    return bounds[:-1][long], lengths[long]
