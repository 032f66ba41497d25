"""What is particular to the vertical files of CQP, Sketch Engine and TreeTagger."""

import html
import re
from collections.abc import Sequence

is_xml_tag = re.compile(
    r"""[ \t]*(?:<[/?!]?[A-Za-z_](?:"[^"\t]*"|[^<>"\t])*+>|<!--.*-->)+[ \t]*"""
).fullmatch
"""Whether a line holds only tags, such as `<text id="a">` or `</s><s>`."""

ends_sentence = re.compile(
    r"</?(s|sent|sentence|seg|u|p|para|paragraph|head|div|doc|document|text|file|corpus)[ />]",
    re.IGNORECASE,
).search
"""Whether one of a line's tags parts sentences. Others, such as `<hi>` or `<g/>`, stand inside."""

FULL_STOPS = ("SENT", "FS", "$.")  # TreeTagger's tags for them, in its various languages

_ENTITY = re.compile(r"&#?\w{1,20};")


def unescape(cells: Sequence[str]) -> Sequence[str]:
    """The cells with `&amp;` as `&`, and so on."""
    if "&" not in "".join(cells):
        return cells
    return [_ENTITY.sub(lambda match: html.unescape(match[0]), cell) for cell in cells]


def column_of_stops(columns: Sequence[Sequence[str]], word: int, breaks: int) -> int | None:
    """The column of TreeTagger's tags, if its full stops far outnumber the file's other breaks."""
    stops = {i: sum(map(column.count, FULL_STOPS)) for i, column in enumerate(columns) if i != word}
    return next((i for i, count in stops.items() if count > 2 * breaks), None)
