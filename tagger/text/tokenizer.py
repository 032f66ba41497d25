"""Dividing running text into tokens."""

import re

_TOKEN = re.compile(r"\w+(?=n['’]t\b)|n['’]t\b|['’](?:s|m|d|re|ve|ll)\b|\d+(?:[.,:]\d+)+|\w+|\S")


def token_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each token, by the default conventions."""
    return [match.span() for match in _TOKEN.finditer(text)]
