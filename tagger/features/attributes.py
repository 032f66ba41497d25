"""Attributes: what can be read off a single word. Each is a slice of one of the word's forms."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from tagger.errors import TaggerError

LONGEST_ENDING = 6


class Attribute(NamedTuple):
    form: str
    part: slice
    table: str
    """The table that numbers its values. Those of the lexicon are named `form:view`."""

    @property
    def reads_lexicon(self) -> bool:
        return ":" in self.table


def attribute_named(name: str) -> Attribute:
    whole = slice(None)
    family, digits = re.findall(r"(?s)(.*?)([1-9]?\d?)\Z", name)[0]
    match family, int(digits or 0):
        case (("word" | "lower" | "shape" | "outline" | "script" | "emitted"), 0):
            return Attribute(family, whole, name)
        case "frequent", 0:
            return Attribute("lower", whole, name)
        case "prefix", n if n:
            return Attribute("lower", slice(n), name)
        case "suffix", n if n:
            return Attribute("lower", slice(-n, None), name)
        case "column", n if n:
            return Attribute(name, whole, name)
        case (("tags" | "usual"), 0):
            return Attribute("word", whole, f"word:{family}")
        case (("lowertags" | "lowerusual"), 0):
            return Attribute("lower", whole, f"lower:{family.removeprefix('lower')}")
        case "stem", n if n:
            return Attribute("lower", slice(-n), "lower:usual")
    raise TaggerError(
        f"unknown attribute {name!r}; choose from word, lower, shape, outline, script, prefixN, "
        "suffixN, columnN, tags, usual, lowertags, lowerusual, stemN"
    )


class _CharacterClasses(dict[int, str]):
    def __missing__(self, code: int) -> str:
        c = chr(code)
        letter = unicodedata.category(c)[0] in "LM"
        self[code] = "X" if c.isupper() else "x" if letter else "d" if c.isdigit() else c
        return self[code]


_CLASSES = _CharacterClasses()
_ASCII_CLASSES = bytes(range(128)).decode().translate(_CLASSES).encode().ljust(256)


def outlines(words: list[str]) -> list[str]:
    """`Xxxx-dd` for `Mass-12`. Bytes are translated several times as fast as strings."""
    return [
        word[:40].encode().translate(_ASCII_CLASSES).decode()
        if word.isascii()
        else word[:40].translate(_CLASSES)
        for word in words
    ]


@lru_cache(4096)
def shape_of(outline: str) -> str:
    """`Xx-d` for `Xxxx-dd`."""
    return "".join(c for c, _ in groupby(outline))


def scripts_of(word: str) -> str:
    """`CJK HIRAGANA` for `食べる`: the first word of each character's name, without repeats."""
    names = (unicodedata.name(character, "?").partition(" ")[0] for character in word[:40])
    return " ".join(name for name, _ in groupby(names))


def endings(word: str) -> list[str]:
    """The word's last 0, 1, 2... characters, each with the word's capitalisation and marks."""
    kind = "d" if word[:1].isdigit() else "X" if word[:1].isupper() else "x"
    kind += "-" if "-" in word else ""
    lengths = range(min(len(word), LONGEST_ENDING) + 1)
    return [f"{kind}*{word[len(word) - n :]}" for n in lengths]


def emitted_as(known: Container[str], word: str) -> str:
    """What an HMM takes a word for: itself, its lower case, its longest ending, or any word."""
    if (itself := f"={word}") in known:
        return itself
    others = f"~{word.lower()}", *reversed(endings(word))
    return next(filter(known.__contains__, others), "*")
