"""Span labels: finding the spans in a label sequence, and the scheme that wrote them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.errors import TaggerError

_SPAN_LABEL = re.compile(r"([BIMELSU])(?:([-_])(.+))?", re.IGNORECASE | re.DOTALL)
OUTSIDE = ("O", "o")


def parse_label(label: str) -> tuple[str, str]:
    """("B", "PER") for `B-PER`; ("O", "") for a label that marks no span."""
    match = _SPAN_LABEL.fullmatch(label)
    return (match[1].upper(), match[3] or "") if match else ("O", "")


class Spans(NamedTuple):
    """Spans over a flat array of tokens, in order. `end` is one past the last token."""

    start: Ints
    end: Ints
    type_ids: Ints
    types: list[str]


def find_spans(labels: Sequence[str], label_ids: Ints, bounds: Ints) -> Spans:
    """The spans that conlleval finds: a stray `I-` or a change of type also starts one."""
    parsed = [parse_label(label) for label in labels]
    types = sorted({name for letter, name in parsed if letter != "O"})
    numbers = [types.index(name) if letter != "O" else -1 for letter, name in parsed]
    type_ids = np.array(numbers, np.int32)[label_ids]
    # cut[i]: no span runs across the gap before token i.
    cut = np.zeros(len(label_ids) + 1, bool)
    cut[bounds] = True
    cut[1:-1] |= type_ids[1:] != type_ids[:-1]
    cut[:-1] |= _marked(labels, "BSU")[label_ids]
    cut[1:] |= _marked(labels, "ELSU")[label_ids]
    start = np.flatnonzero(cut[:-1] & (type_ids >= 0))
    end = np.flatnonzero(cut[1:] & (type_ids >= 0)) + 1
    return Spans(start, end, type_ids[start], types)


def types_at(items: Spans, among: Spans, tokens: int) -> Ints:
    """For each item, the type of the one `among` the others with the same bounds, or -1."""
    ends, types = np.zeros(tokens, int), np.zeros(tokens, int)
    ends[among.start], types[among.start] = among.end, among.type_ids
    return np.where(ends[items.start] == items.end, types[items.start], -1)


def f1_score(right: int, gold: int, found: int) -> float:
    """The harmonic mean of precision, right / found, and recall, right / gold."""
    return 2 * right / max(gold + found, 1)


def follows_same_type(spans: Spans, bounds: Ints) -> Bools:
    """Which spans touch the one before and share its type: where IOB1 writes `B-`."""
    touching = np.zeros(len(spans.start), bool)
    touching[1:] = (spans.start[1:] == spans.end[:-1]) & (np.diff(spans.type_ids) == 0)
    return touching & ~np.isin(spans.start, bounds)


@dataclass(frozen=True)
class Scheme:
    """How a corpus spells its spans."""

    letters: str
    """The prefixes of a span's first, inner and last token, and of a one-token span."""
    touching: str = ""
    """IOB1's prefix for the first token of a span that touches another of its type."""
    separator: str = "-"
    outside: str = "O"

    @property
    def name(self) -> str:
        names = {"BIIB": "IOB2", "IIII": "IOB1", "BIES": "BIOES", "BILU": "BILOU", "IIEE": "IOE2"}
        return names.get(self.letters.upper(), self.letters.upper())

    def label(self, letter: str, name: str) -> str:
        return letter + self.separator + name if name else letter


def detect_scheme(labels: Sequence[str], label_ids: Ints, bounds: Ints) -> Scheme | None:
    """The scheme of these labels, or None if they are plain tags such as parts of speech."""
    matches = [match for label in labels if (match := _SPAN_LABEL.fullmatch(label))]
    strays = [x for x in labels if x not in OUTSIDE and not _SPAN_LABEL.fullmatch(x)]
    outside = next((label for label in OUTSIDE if label in labels), None)
    typed = [match for match in matches if match[3]]
    seen = {match[1].upper() for match in matches}
    if strays and outside and len(strays) < min(3, len(typed)) and seen >= {"B", "I"}:
        raise TaggerError(
            f"the labels mark spans, as {typed[0][0]} does, except for {', '.join(strays)}: "
            f"correct that to {outside} or give it a prefix"
        )
    if strays or not ((typed and (outside or seen & {"B", "I"})) or seen >= {"B", "I"}):
        return None

    inner, touching = "M" if "M" in seen else "I", ""
    if seen & {"L", "U"}:
        letters = f"B{inner}LU"
    elif seen <= {"I", "E"} and "E" in seen:
        letters = "IIEE"
    elif seen & {"E", "S"}:
        letters = f"B{inner}ES"
    else:
        spans = find_spans(labels, label_ids, bounds)
        apart = spans.start[~follows_same_type(spans, bounds)]
        begins = _marked(labels, "B")[label_ids[apart]]
        letters, touching = ("BIIB", "") if 2 * begins.sum() >= len(begins) else ("IIII", "B")
    if all(match[1].islower() for match in matches):
        letters, touching = letters.lower(), touching.lower()
    return Scheme(letters, touching, typed[0][2] if typed else "-", outside or "O")


def _marked(labels: Sequence[str], letters: str) -> Bools:
    return np.array([parse_label(label)[0] in letters for label in labels], bool)
