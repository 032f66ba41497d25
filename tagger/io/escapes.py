"""Writing white space inside a word where it would otherwise part fields or lines.

It is written as its Unicode control picture, such as ␠ for a space, and readers undo that.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from tagger.core.corpus import Corpus

# Stands for ESC in our own colour codes. No decoded text holds a lone surrogate.
OWN_ESCAPE = "\ud800"

_PICTURES = {" ": "␠", "\t": "␉", "\n": "␊", "\r": "␍"}
_ESCAPED = {picture: f"␛{picture}" for picture in "␠␉␊␍␛"} | _PICTURES
_ORIGINALS = {escaped: original for original, escaped in _ESCAPED.items()}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ESCAPE = re.compile("|".join(_ORIGINALS))


def escape(words: Sequence[str], spaces: bool) -> Sequence[str]:
    """Spaces inside a word are escaped only if `spaces` is true."""
    joined = "".join(words)
    if not any(character in joined for character in _ESCAPED):
        return words
    table = str.maketrans(_ESCAPED | ({} if spaces else {" ": " "}))
    return [word.translate(table) for word in words]


def unescaped(corpus: Corpus) -> Corpus:
    types = [_unescape(word) if isinstance(word, str) else word for word in corpus.types]
    return replace(corpus, types=types).relabelled(
        list(map(_unescape, corpus.labels)), corpus.label_ids
    )


def for_terminal(text: str) -> str:
    """Show the text's own control characters rather than obey them, and turn on our colours."""
    shown = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
    return shown.replace(OWN_ESCAPE, "\x1b")


def _unescape(word: str) -> str:
    return word if word.isascii() else _ESCAPE.sub(lambda match: _ORIGINALS[match[0]], word)
