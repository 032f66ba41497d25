"""Finding the unit in which a file's spans are counted, and counting them in characters.

Python counts characters, JavaScript and Java count UTF-16 units, and others count bytes. A browser
may also have made `\\r\\n` one character. No file says which, so each unit is tried on every span.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import regex

from tagger.core.arrays import bounds_from, code_points
from tagger.features.conventions import UNSPACED
from tagger.io.formats import OFFSET_UNITS
from tagger.io.formats.annotations import Span, SpanRecord
from tagger.io.formats.base import Report
from tagger.io.sources import Lines

# These are chosen only if they fit better than the others, since a few spans may fit by chance.
_RARE_UNITS = ("utf-8", "characters-crlf")
# Korean names are followed by particles with no space, so their spans end inside words.
_LETTER = rf"(?:(?!{UNSPACED}|\p{{Hangul}})\p{{L}})"
_INSIDE_WORD = regex.compile(rf"(?<={_LETTER}\p{{M}}*){_LETTER}|(?<=\d)\d|\p{{M}}")
_NEARBY = (0, -1, 1, -2, 2)
_SHIFTS = {
    (0, 1): "its end is that of its last character, not the one after",
    (-1, 0): "its start counts from 1",
    (-1, -1): "its offsets count from 1",
}
_NOWHERE = 4
"""The misfit of a span that lies outside its text, or whose quote is not at its offsets."""


def in_characters(
    records: Sequence[SpanRecord], unit: str | None, lines: Lines, report: Report
) -> tuple[list[SpanRecord], str]:
    """The records that can be used, counted in characters, and the unit that they were in."""
    given, unit = unit is not None, unit or _best_unit(records, lines)
    records = [replace(record, spans=_converted(record, unit)) for record in records]
    records = [replace(x, spans=[_at_quote(x.text, span) for span in x.spans]) for x in records]
    _check_fit(records, given, lines)
    usable = []
    for record in records:
        if faulty := [span for span in record.spans if _misfit(record.text, span) == _NOWHERE]:
            report.note(f"skipped records in which {_fault(faulty[0])}", lines.name, record.line)
        else:
            usable.append(record)
    return usable, unit


def _best_unit(records: Sequence[SpanRecord], lines: Lines) -> str:
    misfits = dict.fromkeys(OFFSET_UNITS, 0)
    readings: list[tuple[SpanRecord, dict[str, list[Span]]]] = []
    for record in records:
        if record.spans and not (record.text.isascii() and "\n" not in record.text):
            spans = {unit: _converted(record, unit) for unit in OFFSET_UNITS}
            readings.append((record, spans))
            for unit in OFFSET_UNITS:
                misfits[unit] += sum(_misfit(record.text, span) for span in spans[unit])
    best, *rivals = (unit for unit in OFFSET_UNITS if misfits[unit] == min(misfits.values()))
    for rival in (unit for unit in rivals if unit not in _RARE_UNITS):
        for record, spans in readings:
            for one, other in zip(spans[best], spans[rival], strict=True):
                if one != other and max(_misfit(record.text, x) for x in (one, other)) < _NOWHERE:
                    shown = [f"{record.text[x.start : x.end]!r:.40}" for x in (one, other)]
                    raise lines.error(
                        record.line,
                        f"tools count emoji and line ends differently, and the spans fit two "
                        f'ways: this one is {shown[0]} with `offsets="{best}"`, '
                        f'and {shown[1]} with `offsets="{rival}"`. Pass the right one',
                    )
    return best


def _converted(record: SpanRecord, unit: str) -> list[Span]:
    """The spans in characters. An offset that falls inside a character becomes -1."""
    if unit == "characters" or not record.spans:
        return list(record.spans)
    codes = code_points(record.text)
    sizes = np.ones(len(codes), np.int64)
    if unit.startswith("utf"):
        sizes += codes > 0xFFFF
    if unit == "utf-8":
        sizes += np.digitize(codes, [0x80, 0x800])
    if unit.endswith("-lf"):
        sizes[1:] -= (codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))
    if unit.endswith("-crlf"):
        sizes += (codes == ord("\n")) & (np.roll(codes, 1) != ord("\r"))
    places = bounds_from(sizes)
    wanted = np.array([[min(max(x, -1), 1 << 40) for x in span[:2]] for span in record.spans])
    found = np.minimum(np.searchsorted(places, wanted, "right") - 1, len(codes))
    extents = np.where(places[found] == wanted, found, -1).tolist()
    return [x._replace(start=a, end=b) for x, (a, b) in zip(record.spans, extents, strict=True)]


def _at_quote(text: str, span: Span) -> Span:
    """The span, moved onto its own quote if it just misses it, as after a byte-order mark."""
    if not span.quote or _misfit(text, span) < _NOWHERE:
        return span
    starts = (span.start + shift for shift in _NEARBY)
    moved = (span._replace(start=start, end=start + len(span.quote)) for start in starts)
    return next((x for x in moved if _misfit(text, x) < _NOWHERE), span)


def _misfit(text: str, span: Span) -> int:
    """How many of the span's edges are inside a word or beside a space, or else `_NOWHERE`."""
    start, end, _, quote = span
    if not 0 <= start <= end <= len(text):
        return _NOWHERE
    if quote:
        return 0 if _letters(quote) == _letters(text[start:end]) else _NOWHERE
    spaces = text[start : start + 1].isspace() + text[end - 1 : end].isspace()
    return spaces + sum(bool(_INSIDE_WORD.match(text, edge)) for edge in (start, end))


def _letters(text: str) -> str:
    """Tools write a line break inside a quote as a space, or as a backslash and `n`."""
    return "".join(text.replace("\\n", "").casefold().split())


def _fault(span: Span) -> str:
    return "a span's text is not at its offsets" if span.quote else "a span lies outside the text"


def _check_fit(records: Sequence[SpanRecord], unit_given: bool, lines: Lines) -> None:
    """Refuse a file whose spans are mostly counted in some way that we do not know."""

    def misfits(start: int = 0, end: int = 0) -> Iterator[int]:
        for record, span in spans:
            yield _misfit(record.text, span._replace(start=span.start + start, end=span.end + end))

    spans = [(record, span) for record in records for span in record.spans]
    faulty = [(*pair, misfit) for pair, misfit in zip(spans, misfits(), strict=True) if misfit]
    if 2 * len(faulty) <= len(spans):
        return
    record, span, misfit = faulty[0]
    shifted = (why for shift, why in _SHIFTS.items() if sum(misfits(*shift)) <= len(spans) / 10)
    # A span that only takes in a space is harmless, and may fit a shift by chance.
    cuts_words = any(_INSIDE_WORD.match(x.text, edge) for x, y, _ in faulty for edge in y[:2])
    cause = next(shifted, None) if cuts_words else None
    lost = sum(n == _NOWHERE or (n > 1 and len(spans) > 4 and cuts_words) for *_, n in faulty)
    if cause or 2 * lost > len(spans):
        fault = _fault(span) if misfit == _NOWHERE else "a span cuts a token"
        raise lines.error(
            record.line,
            f"{fault}, and most spans fare no better{f': it seems that {cause}' * bool(cause)}. "
            "A span runs from its first character to just after its last, counted from 0"
            + (". Is `offsets=` right?" if unit_given else ""),
        )
