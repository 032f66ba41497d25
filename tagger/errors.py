"""The error and the warning that bad input causes.

A message names an option as a keyword in backticks, with or without a value: `word_column=` or
`encoding="cp1252"`. The command line shows these as --word-column and --encoding cp1252.
"""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Spell out control characters, so that a terminal shows them and does not obey them."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


class TaggerError(Exception):
    """Bad data, a bad model file or a bad argument. The message says what to do next."""

    def __str__(self) -> str:
        return printable(super().__str__())


class TaggerWarning(UserWarning):
    """Part of the input was passed over, and the rest was used."""

    def __str__(self) -> str:
        return printable(super().__str__())
