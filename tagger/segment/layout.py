"""Sentence boundaries that the layout shows: lines, lists and footnote marks."""

import re
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Ints, ranges
from tagger.limits import MAX_RUNNING_TOKENS
from tagger.segment.shapes import CLOSERS, IS, STOPS, shaped
from tagger.segment.tokens import Tokens

_WIDEST_WRAP, _FULL_LINE = 130, 60  # Characters.
_LONGEST_ITEM = 150  # Tokens.
_MARKER_ENDS = shaped("period", "closer", "initial", "digits", "numbered", "title")
_MARKS = ~(STOPS | shaped("lower", "Title", "Starter", "comma", "semicolon"))
_LETTERS = list(ascii_lowercase)
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_MARKER = re.compile(
    rf"(?<!\S)(\(?)(?:\d\d?\.)*(\d\d?\d?|[a-zA-Z]|(?i:{'|'.join(_ROMAN)}))(\.?\)|\.)[ \t]+(?=\S)"
)
_FOOTNOTED_END = re.compile(
    r"""[.?!]["”’)]?(?:(?:\[[\w ,–-]{1,20}\]| \[[\d ,–-]{1,20}\]){1,20}"""
    r"|\d{1,3}(?:[,–-]\d{1,3}){0,20}|[¹²³⁰⁴-⁹*†‡,]{1,9}(?<!,))"
    r"(?:\s++(?![a-z])|\s*\Z)"
)


def apply_layout(starts: Bools, tokens: Tokens, shapes: Ints) -> None:
    """Revise `starts`, which says for each gap whether a sentence starts there."""
    _attach_footnotes(starts, tokens, shapes)
    _join_lone_quotes(starts, tokens, shapes)
    if (tokens.line_breaks == 1).any():
        starts[_deliberate_breaks(tokens, shapes)] = True
    for marker in _list_items(starts, tokens, shapes):
        starts[marker.first], starts[marker.first + 1 : marker.after + 1] = True, False
    if len(tokens) > MAX_RUNNING_TOKENS:
        _divide_runs(starts, tokens)


def _attach_footnotes(starts: Bools, tokens: Tokens, shapes: Ints) -> None:
    """A sentence ends after a footnote's mark that follows its stop, as in `it rose.12 Then`."""
    stops = (STOPS.take(shapes[:-1]) & ~tokens.spaced[:-2]).nonzero()[0]
    if not len(stops):
        return
    following = shapes[stops + 1]
    marked = np.where(tokens.spaced[stops + 1], IS["opener"][following], _MARKS[following])
    for stop in stops[marked].tolist():
        if match := _FOOTNOTED_END.match(tokens.text, tokens.ends[stop] - 1):
            after = tokens.starts.searchsorted(match.end())
            starts[stop + 1 : after], starts[after] = False, True


def _join_lone_quotes(starts: Bools, tokens: Tokens, shapes: Ints) -> None:
    """A quotation mark is no sentence: it ends the last one, unless it starts the paragraph."""
    lone = (starts[:-1] & starts[1:]).nonzero()[0]
    if len(lone := lone[CLOSERS[shapes[lone]]]):
        gaps = lone + (tokens.line_breaks[lone] > 1)
        starts[gaps[tokens.line_breaks[gaps] < 2]] = False


def _deliberate_breaks(tokens: Tokens, shapes: Ints) -> Ints:
    """The line ends that wrapping cannot explain, as after a heading or before a bullet."""
    edges = tokens.line_breaks.nonzero()[0]
    widths = tokens.ends[edges[1:] - 1] - tokens.starts[edges[:-1]]
    first, above, below = edges[1:-1], widths[:-1], widths[1:]
    filled = above + 1 + tokens.ends[first] - tokens.starts[first]
    unwrapped = np.maximum(above, below) > _WIDEST_WRAP
    short = (below >= _FULL_LINE) & (2 * filled < below) & ~IS["lower"][shapes[edges[:-2]]]
    # A dash may start a wrapped line by chance, but hardly two lines in a row.
    dashes = IS["dash"][shapes[edges[:-1]]]
    pairs = dashes[:-1] & dashes[1:] & (tokens.line_breaks[first] == 1)
    bullets = IS["bullet"][shapes[first]] | pairs | np.append(pairs[1:], False)
    chosen: Ints = first[bullets | ((unwrapped | short) & ~IS["lower"][shapes[first]])]
    return chosen


class _Marker(NamedTuple):
    """What may number an item of a list, such as `2.` or `(b)`: the tokens `first : after`."""

    first: int
    after: int
    style: str
    numbers: set[int]
    """What it may count as: `i` is 1 or 9."""


def _list_items(starts: Bools, tokens: Tokens, shapes: Ints) -> list[_Marker]:
    """The markers that begin a sentence anyway, and those that count on from one another."""
    items, latest = [], dict[str, _Marker]()
    for marker in _markers(tokens, shapes):
        first, earlier = marker.first, latest.get(marker.style)
        on_new_line = tokens.line_breaks[first] > 0
        if (
            earlier
            and _counts_on(earlier, marker, on_new_line)
            and 0 < first - earlier.after < _LONGEST_ITEM
            and tokens.line_breaks[earlier.after : first + 1].max() < 2
            and (on_new_line or not _is_in_running_list(marker, tokens, shapes))
        ):
            items += [earlier, marker]
            latest[marker.style] = marker
        elif on_new_line or starts[first] or IS["colon"][shapes[first - 1]]:
            latest[marker.style] = marker
            introduced = on_new_line and IS["colon"][shapes[first - 1]]
            if starts[first] or introduced:
                items.append(marker)
    return items


def _counts_on(earlier: _Marker, marker: _Marker, on_new_line: bool) -> bool:
    """Markdown lets every line of a list have the number 1."""
    is_next = any(number - 1 in earlier.numbers for number in marker.numbers)
    return is_next or (on_new_line and earlier.numbers == marker.numbers == {1})


def _is_in_running_list(marker: _Marker, tokens: Tokens, shapes: Ints) -> bool:
    """It goes on with a sentence, as in `for (1) cost, and (2) time`."""
    follows_link = tokens.word(marker.first - 1) in (",", ";", "and", "or")
    return follows_link and bool(IS["lower"][shapes[marker.after]])


def _markers(tokens: Tokens, shapes: Ints) -> list[_Marker]:
    """Every marker in the text. Only short chunks that end in a period or a bracket are read."""
    is_last = _MARKER_ENDS.take(shapes) & tokens.spaced[1:] & (tokens.line_breaks[1:] == 0)
    if not len(ends := is_last.nonzero()[0]):
        return []
    firsts = ends - ~tokens.spaced[ends]
    firsts -= ~tokens.spaced[firsts]
    short = tokens.ends[ends] - tokens.starts[firsts] <= np.where(IS["lower"][shapes[firsts]], 4, 9)
    markers = []
    for first, last in zip(firsts[short].tolist(), ends[short].tolist(), strict=True):
        if match := _MARKER.match(tokens.text, tokens.starts[first]):
            opener, counter, closer = match.groups()
            style = "1" if counter.isdecimal() else "a" if counter.islower() else "A"
            numbers = _numbers(counter.lower())
            markers.append(_Marker(first, last + 1, opener + style + closer, numbers))
    return markers


def _numbers(counter: str) -> set[int]:
    if counter.isdecimal():
        return {int(counter)}
    return {x.index(counter) + 1 for x in (_LETTERS, _ROMAN) if counter in x}


def _divide_runs(starts: Bools, tokens: Tokens) -> None:
    """Divide text that never ends a sentence: at its line ends, and then evenly."""
    inside = ranges(*_long_runs(starts))
    starts[inside] |= tokens.line_breaks[inside] > 0
    for start, length in zip(*_long_runs(starts), strict=True):
        starts[start : start + length : MAX_RUNNING_TOKENS] = True


def _long_runs(starts: Bools) -> tuple[Ints, Ints]:
    bounds = starts.nonzero()[0]
    lengths = np.diff(bounds)
    long = lengths > MAX_RUNNING_TOKENS
    return bounds[:-1][long], lengths[long]
