"""Feature extractors. Each is a list of templates; a plain function can stand among them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tagger.errors import TaggerError
from tagger.features.templates import JOINED, PAIR, PREVIOUS, Template

FeatureFunction = Callable[[Sequence[Any], int], Any]
"""Given a sentence's words and a position, gives a feature name, a list of them, or a dict."""

Extractor = str | Sequence[str] | FeatureFunction


def word_form() -> list[str]:
    """The word as written and in lower case."""
    return ["word[0]", "lower[0]"]


def affixes(prefixes: int = 4, suffixes: int = 5) -> list[str]:
    """The word's beginnings and endings, up to these lengths."""
    return [f"prefix{n}[0]" for n in range(1, prefixes + 1)] + [
        f"suffix{n}[0]" for n in range(1, suffixes + 1)
    ]


def shape() -> list[str]:
    """The word's pattern of capitals, letters, digits and marks."""
    return ["shape[0]", "outline[0]"]


def scripts() -> list[str]:
    """The scripts of the word's characters, such as kanji and then hiragana."""
    return ["script[0]", "script[0] suffix1[0]"]


def window(size: int = 2) -> list[str]:
    """The words up to `size` places each side, with more detail for the nearest two."""
    templates = [f"{name}[{offset}]" for name in ("lower", "shape") for offset in _around(size)]
    if size:
        templates += ["word[-1]", "word[1]", "suffix3[-1]", "suffix3[1]", "suffix1[1]"]
        templates += ["lower[-1] lower[0]", "lower[0] lower[1]", "shape[-1] shape[0] shape[1]"]
    if size > 1:
        templates += ["lower[-2] lower[-1]", "shape[0] shape[1] shape[2]"]
    return templates


def lexicon(size: int = 2) -> list[str]:
    """The tags that training gave the word, its stem, and its neighbours up to `size` away."""
    templates = ["lowertags[0]", "shape[0] lowertags[0]", "shape[0] lowerusual[0]"]
    templates += [f"stem{n}[0] suffix{n}[0]" for n in (1, 2, 3)]
    # The previous word's usual tag is left out, because the model sees the tag that it was given.
    templates += [f"lowerusual[{offset}]" for offset in _around(size) if offset != -1]
    if size:
        templates += ["usual[1]", "lower[0] lowertags[1]"]
        templates += [f"lowerusual[-1] {own}[0] lowerusual[1]" for own in ("lowertags", "suffix2")]
    return templates


def columns(count: int, size: int = 2) -> list[str]:
    """The feature columns of the tokens up to `size` away: singly, in pairs and in threes."""
    return [
        " ".join(f"column{column}[{offset}]" for offset in range(first, first + length))
        for column in range(1, count + 1)
        for length in (1, 2, 3)
        for first in range(-size, size - length + 2)
    ]


def previous_tag() -> list[str]:
    return [PREVIOUS]


def previous_two_tags() -> list[str]:
    return [PAIR]


def previous_tag_and_word() -> list[str]:
    return [JOINED]


def default_extractors(size: int = 2, feature_columns: int = 0) -> list[Extractor]:
    """What `train` uses, besides the previous tags that the kind and order call for."""
    observed = [word_form(), affixes(), shape(), window(size), lexicon(size)]
    return [*observed, columns(feature_columns, size)]


def sort_extractors(extractors: Iterable[Extractor]) -> tuple[list[str], list[FeatureFunction]]:
    """The distinct templates and the functions in a user's list."""
    if isinstance(extractors, str) or not isinstance(extractors, Iterable):
        raise TaggerError(f"extractors must be a list, not {extractors!r:.60}")
    templates, functions = [], []
    for extractor in extractors:
        if getattr(extractor, "__module__", None) == __name__:
            raise TaggerError(f"call the extractor: write {extractor.__name__}()")  # type: ignore[union-attr]
        if callable(extractor):
            functions.append(extractor)
        elif isinstance(extractor, str):
            templates.append(Template.parse(extractor).text)
        else:
            more = sort_extractors(extractor)
            templates += more[0]
            functions += more[1]
    return list(dict.fromkeys(templates)), functions


def named(functions: Iterable[FeatureFunction]) -> dict[str, FeatureFunction]:
    """Each function under its own name, which is numbered where two share it."""
    names: dict[str, FeatureFunction] = {}
    for function in functions:
        name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        names[f"{name}#{len(names) + 1}" if name in names else name] = function
    return names


def _around(size: int) -> list[int]:
    return [offset for offset in range(-size, size + 1) if offset]
