"""Reading dictionaries and rules, from files of two columns or from Python values."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

from tagger.errors import TaggerError
from tagger.io.formats.headers import find_named
from tagger.io.sources import Lines, open_lines
from tagger.models.rules import PHRASE, Rules

Dictionary = Mapping[str, str | Iterable[str]] | str | PathLike[str]
RuleList = Iterable[tuple[str, str | re.Pattern[str]]] | str | PathLike[str]

_PATTERN = re.compile(r"/(.+)/(i?)")
_QUOTED_CELL = re.compile(r'"(?=.*[",;].*")(?:[^"]|"")++"')
# The names that a header may give to the columns.
_WORDS = ("word", "words", "token", "tokens", "form", "forms")
_TAGS = ("tag", "tags", "label", "labels", "type", "types", "upos", "pos", "xpos")
_PHRASES = ("phrase", "phrases", "pattern", "patterns", "phraseorpattern", "text", "term", "name")
_TITLE_LINES = 3


def read_dictionary(source: Dictionary) -> dict[str, set[str]]:
    """The tags of each word, from a mapping or from a file of word, tab, tag."""
    entries: dict[str, set[str]] = {}
    if isinstance(source, str | PathLike):
        with open_lines(source) as lines:
            for _, word, tags in _pairs(lines, _WORDS, _TAGS, "a word, a tab and a tag"):
                entries.setdefault(word, set()).update(tags.split())
    elif isinstance(source, Mapping):
        for word, own in source.items():
            listed = list(own) if isinstance(own, Iterable) and not isinstance(own, str) else [own]
            if not listed or not all(isinstance(x, str) and x for x in (word, *listed)):
                raise TaggerError(
                    f"`lexicon=` maps each word to its tags, not {word!r:.40}: {own!r:.60}"
                )
            entries[word] = set(listed)
    else:
        raise TaggerError(
            f"`lexicon=` is a file or a dict such as {{'can': {{'MD', 'NN'}}}}, not {source!r:.60}"
        )
    if not entries:
        raise TaggerError("the dictionary given as `lexicon=` has no entries")
    return entries


def read_rules(source: RuleList) -> Rules:
    """From (label, phrase or pattern) pairs, or from a file of label, tab, phrase or /pattern/."""
    if isinstance(source, str | PathLike):
        with open_lines(source) as lines:
            rules = list(_rules_of_file(lines))
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        rules = [_rule_of_pair(pair, number) for number, pair in enumerate(source, 1)]
    else:
        raise TaggerError(f"expected rules such as [('DRUG', 'aspirin')], not {source!r:.60}")
    return Rules(*([rule[part] for rule in rules] for part in range(3)))  # type: ignore[arg-type]


def _rule_of_pair(pair: Any, number: int) -> tuple[str, str, int]:
    match pair:
        case [str(label), str(phrase)] if label.strip() and phrase.strip():
            return label, phrase, PHRASE
        case [str(label), re.Pattern(pattern=str(text), flags=flags)] if label.strip():
            return label, text, flags
    raise TaggerError(
        f"rule {number}: expected a label with a phrase or a pattern from re.compile, "
        f"not {pair!r:.60}"
    )


def _rules_of_file(lines: Lines) -> Iterator[tuple[str, str, int]]:
    expected = "a label, a tab and a phrase or a /pattern/"
    rows = list(_pairs(lines, _TAGS, _PHRASES, expected))
    if rows and all(text.isupper() and not label.isupper() for _, label, text in rows):
        labels, texts = ({row[i] for row in rows} for i in (1, 2))
        if len(labels) >= max(len(texts), 2):
            raise lines.error(rows[0][0], f"expected {expected}, and the labels seem to come last")
    for line, label, text in rows:
        if label[0] == "#":
            continue
        if text[0] == "/" and (match := _PATTERN.fullmatch(text)):
            try:
                pattern = re.compile(match[1], re.IGNORECASE if match[2] else 0)
            except (re.error, OverflowError, RecursionError) as error:
                raise lines.error(line, f"the pattern {text:.60} is faulty: {error}") from None
            yield label, match[1], pattern.flags
        elif "\t" in text:
            raise lines.error(line, "expected two columns: give each phrase a line of its own")
        elif text[0] == "/" and re.search(r"[\\\[(+*]", text):
            raise lines.error(line, f"the pattern {text:.60} must end in / or /i")
        else:
            yield label, text, PHRASE


def _pairs(
    lines: Lines, first_names: Sequence[str], second_names: Sequence[str], expected: str
) -> Iterator[tuple[int, str, str]]:
    """Each row's line, its first cell and the rest; or the two cells that a header names."""
    head = [line for line in lines.head[:100] if line.strip() and not line.startswith("# ")]
    delimiter = next((x for x in "\t,;" if 2 * sum(x in line for line in head) > len(head)), "\t")
    header, columns = 0, []
    for number, line in enumerate(lines.head[: _TITLE_LINES + 2], 1):
        first, second = (
            find_named(_cells(line, delimiter), x) for x in (first_names, second_names)
        )
        if first is not None and second is not None and not header:
            header, columns = number, [first, second]
    for number, line in enumerate(lines, 1):
        cells = _cells(line, delimiter)
        is_comment = line.startswith(("# ", "sep=")) or (line[:1] == "#" and len(cells) == 1)
        if cells and number > header and not is_comment:
            cells = [cells[i] for i in columns if i < len(cells)] if header else cells
            if len(cells) < 2 or not cells[0] or not any(cells[1:]):
                raise lines.error(number, f"expected {expected}, not {line!r:.60}")
            yield number, cells[0], "\t".join(filter(None, cells[1:]))


def _cells(line: str, delimiter: str) -> list[str]:
    """The cells up to the last that is filled. With tabs, a quote may be a word."""
    cells = [cell.strip() for cell in line.split(delimiter)]
    all_quoted = all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells if cell)
    if '"' in line and (delimiter != "\t" or all_quoted or any(map(_QUOTED_CELL.fullmatch, cells))):
        cells = [x.strip() for x in next(csv.reader([line], delimiter=delimiter))]
    while cells and not cells[-1]:
        cells.pop()
    return cells
