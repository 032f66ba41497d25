"""Span labels: finding the spans in a label sequence, and the scheme that wrote them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.uncertain import all_choices, is_uncertain
from tagger.errors import TaggerError

OUTSIDE = ("O", "o", "_", "-", "*", "0", "OUT", "OUTSIDE", "NONE", "None")
"""The spellings of the label that marks no span, the likeliest first."""

# A letter gives the token's position in its span: Begin, Inside, Middle, End, Last, Single, Unit.
_PREFIXED = re.compile(r"(?is)(?P<letter>[BIMELSU])(?:(?P<separator>[-_:.])(?P<type>.+))?")
_SUFFIXED = re.compile(r"(?is)(?P<type>.+)(?P<separator>[-_])(?P<letter>[BIMELSU])")
_ENTITY_TYPE = re.compile(r"(?i)PERS?|PERSON|ORG|ORGANI[SZ]ATION|LOC|LOCATION|GPE|MISC")


def _match(label: str) -> re.Match[str] | None:
    return _PREFIXED.fullmatch(label) or _SUFFIXED.fullmatch(label)


def marks_spans(label: str) -> bool:
    """Whether this label, seen alone, is plainly one of span labels: `O`, `B-PER` or `PER-B`."""
    return label == "O" or bool((match := _match(label)) and match["type"])


def parse_label(label: str) -> tuple[str, str]:
    """The position and the type in a span label.

    `B-PER` and `PER-B` give ("B", "PER"), a bare `PER` gives ("I", "PER"), and `O` gives ("O", "").
    """
    if match := _match(label):
        return match["letter"].upper(), match["type"] or ""
    return ("O", "") if label in OUTSIDE else ("I", label)


def parse_labels(labels: Sequence[str]) -> list[tuple[str, str]]:
    """As `parse_label`, except that among bare types `E-MAIL` is a type, not the end of a MAIL.

    An uncertain label counts as `O`.
    """
    labels = ["O" if unsure else x for x, unsure in zip(labels, is_uncertain(labels), strict=True)]
    parsed = list(map(parse_label, labels))
    if all(label in OUTSIDE or _match(label) for label in labels):
        return parsed
    return [
        (letter, name) if letter == "O" or (letter in "BI" and name) else ("I", label)
        for label, (letter, name) in zip(labels, parsed, strict=True)
    ]


class Spans(NamedTuple):
    """Spans over a flat array of tokens, in order. `end` is one past the last token."""

    start: Ints
    end: Ints
    type_ids: Ints
    types: list[str]


def find_spans(labels: Sequence[str], label_ids: Ints, bounds: Ints) -> Spans:
    """The spans that conlleval finds: a stray `I-` or a change of type also starts one."""
    parsed = parse_labels(labels)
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
    position: str = "prefix"
    """Where the letter stands: `prefix` in `B-PER`, `suffix` in `PER-B`, `none` in a bare `PER`."""

    @property
    def name(self) -> str:
        if self.position == "none":
            return "IO"
        names = {"BIIB": "IOB2", "IIII": "IOB1", "BIES": "BIOES", "BILU": "BILOU", "IIEE": "IOE2"}
        return names.get(self.letters.upper(), self.letters.upper())

    def label(self, letter: str, name: str) -> str:
        """The label of a token at this position in a span of this type."""
        if not name:
            return letter
        if self.position == "suffix":
            return name + self.separator + letter
        # Bare types cannot part two spans that touch, so the second starts with `B-`, as in IOB1.
        bare = self.position == "none" and letter != self.touching
        return name if bare else letter + self.separator + name

    def roles(self, letter: str) -> list[str]:
        """The places in a span, as BILOU names them, that a label with this letter may have."""
        pairs = zip("BILUO", self.letters.upper() + "O", strict=True)
        if letter == self.touching.upper():
            return ["B", "U"]
        return [role for role, own in pairs if own == letter]

    def fits(self, labels: Sequence[str]) -> bool:
        """Whether labels that are too few to show a scheme can be read as spans beside this one."""
        bare = self.position == "none" and (self.outside in labels or len(labels) < 3)
        return bare or all(label in OUTSIDE or _match(label) for label in labels)


def detect_scheme(labels: Sequence[str], label_ids: Ints, bounds: Ints) -> Scheme | None:
    """The scheme of these labels, or None if they are plain tags such as parts of speech."""
    real = all_choices(labels)
    outside = next((label for label in OUTSIDE if label in real), None)
    matches = [match for label in real if (match := _match(label))]
    strays = [label for label in real if label != outside and not _match(label)]
    typed = [match for match in matches if match["type"]]
    seen = {match["letter"].upper() for match in matches}
    if strays:
        _refuse_misspelt(strays, typed, outside)
        if outside and _are_bare_types(labels, label_ids, outside):
            return Scheme("IIII", "B", outside=outside, position="none")
        return None
    suffixed = any(match.re is _SUFFIXED for match in typed)
    if suffixed:  # Tags such as `N-S` and `V-I` are not spans.
        plausible = "B" in seen or (outside == "O" and "I" in seen)
        plausible = plausible and len(seen) + bool(outside) > 1
    else:
        plausible = bool(typed and (outside in ("O", "o") or seen & {"B", "I"}))
    if not plausible and not seen >= {"B", "I"}:
        return None

    letters, touching = _letters(seen, labels, label_ids, bounds)
    if all(match["letter"].islower() for match in matches):
        letters, touching = letters.lower(), touching.lower()
    separator = typed[0]["separator"] if typed else "-"
    return Scheme(letters, touching, separator, outside or "O", "suffix" if suffixed else "prefix")


def _letters(
    seen: set[str], labels: Sequence[str], label_ids: Ints, bounds: Ints
) -> tuple[str, str]:
    """A scheme's `letters` and `touching`, from the letters that its labels use."""
    inner = "M" if "M" in seen else "I"
    if seen & {"L", "U"}:
        return f"B{inner}LU", ""
    if seen <= {"I", "E"} and "E" in seen:
        return "IIEE", ""
    if seen & {"E", "S"}:
        return f"B{inner}ES", ""
    # IOB2 starts every span with B, and IOB1 only one that touches another.
    spans = find_spans(labels, label_ids, bounds)
    apart = spans.start[~follows_same_type(spans, bounds)]
    apart = apart[~is_uncertain(labels)[label_ids[apart - 1]] | np.isin(apart, bounds)]
    begins = _marked(labels, "B")[label_ids[apart]]
    return ("BIIB", "") if 2 * begins.sum() >= len(begins) else ("IIII", "B")


def _refuse_misspelt(strays: list[str], typed: list[re.Match[str]], outside: str | None) -> None:
    """A few stray labels among span labels would turn them all into plain tags."""
    seen = {match["letter"].upper() for match in typed}
    mean_outside = all(x in OUTSIDE or x.lower() in ("other", "na", "n/a", "nan") for x in strays)
    few = outside and len(strays) < min(3, len(typed)) and seen >= {"B", "I"}
    if few or (mean_outside and seen & {"B", "I"}):
        raise TaggerError(
            f"the labels mark spans, as {typed[0][0]} does, except for {', '.join(strays)}: "
            f"correct that to {outside or 'O'} or give it a prefix"
        )


def _are_bare_types(labels: Sequence[str], label_ids: Ints, outside: str) -> bool:
    """Whether these are types of span beside `O`, and not a tag set in which `O` is one tag."""
    types = [label for label in all_choices(labels) if label != outside]
    if any(parse_label(x)[0] in "BI" and marks_spans(x) and x[:2] != "B-" for x in types):
        return False
    if 2 * sum(bool(_ENTITY_TYPE.fullmatch(x)) for x in types) >= len(types):
        return True
    # Most tokens lie outside any span. Tag sets that use `O` for a class have one-letter tags.
    counts = np.bincount(label_ids, minlength=len(labels)) * ~is_uncertain(labels)
    commonest = labels[int(counts.argmax())] == "O" and 3 * counts.max() >= counts.sum()
    return commonest and 2 * sum(len(x) > 1 for x in types) > len(types)


def _marked(labels: Sequence[str], letters: str) -> Bools:
    return np.array([letter in letters for letter, _ in parse_labels(labels)], bool)
