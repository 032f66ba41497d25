"""Writing a word so that it reads back the same, where its characters would mean something else.

White space is written as its Unicode control picture, such as ␠ for a space. A slash that would
part a word from a tag is written as ␛∕, and ␛ stands before a word that would be read as markup.
"""

import re
from collections.abc import Sequence

from tagger.errors import printable

# Stands for ESC in our own colour codes. No decoded text holds a lone surrogate.
OWN_ESCAPE = "\ud800"

_PICTURES = {" ": "␠", "\t": "␉", "\n": "␊", "\r": "␍"}
_ESCAPED = {picture: f"␛{picture}" for picture in "␠␉␊␍␛"} | _PICTURES
_ORIGINALS = {escaped: original for original, escaped in _ESCAPED.items()} | {"␛∕": "/"}
_ESCAPE = re.compile("|".join([*_ORIGINALS, '^␛(?=[-"#\ufeff])']))
# A document break, a spreadsheet's quoted cell, a comment, or a byte-order mark.
_MARKUP = re.compile(r'^(?:-DOCSTART-$|".*[",].*"$|#.* .*|\ufeff)', re.MULTILINE)


def escape(words: Sequence[str], spaces: bool) -> Sequence[str]:
    """A single space inside a word is escaped only if `spaces` is true."""
    joined = "".join(words)
    if not any(character in joined for character in _ESCAPED):
        return words
    every = str.maketrans(_ESCAPED)
    usual = every if spaces else every | {ord(" "): " "}
    return [x if x.isalnum() else x.translate(every if "  " in x else usual) for x in words]


def escape_cells(words: Sequence[str]) -> Sequence[str]:
    """Escape words that are to start the rows of a table."""
    words = escape(words, spaces=False)
    if not _MARKUP.search("\n".join(words)):
        return words
    return ["␛" + word if _MARKUP.match(word) else word for word in words]


def escape_slashes(strings: Sequence[str]) -> Sequence[str]:
    return [string.replace("/", "␛∕") for string in escape(strings, spaces=True)]


def unescape(strings: Sequence[str]) -> Sequence[str]:
    joined = "".join(strings)
    if joined.isascii() or not any(picture in joined for picture in "␠␉␊␍␛"):
        return strings
    return [_ESCAPE.sub(lambda match: _ORIGINALS.get(match[0], ""), text) for text in strings]


def for_terminal(text: str) -> str:
    """Show the text's own control characters rather than obey them, and turn on our colours."""
    return printable(text).replace(OWN_ESCAPE, "\x1b")
