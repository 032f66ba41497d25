"""`word/TAG` and `word_TAG`, a sentence to a line or laid out as Penn's `.pos` files are."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise

from tagger.core.corpus import UNNAMED
from tagger.errors import TaggerError
from tagger.io.formats.base import (
    Choice,
    LabelledWords,
    Report,
    check_distinct,
    find_column,
    split_fields,
)
from tagger.io.formats.column_values import (
    Values,
    holds_known_labels,
    holds_lemmas,
    is_probability,
    share,
)
from tagger.io.sources import Lines

_SEPARATORS = "/_|"
_RULER = re.compile(r"\s*={4,}\s*")
_CHUNK_BRACKETS = ("[", "]")
_CLOSERS = ("''", ")", "-RRB-", ".")


def recognise(head: Sequence[str]) -> bool:
    rows = _sample(head)
    tokens = _tokens(rows)
    separator = _separator(tokens)
    if len(tokens) == len(rows):
        # One field to a line may be a row of a table, such as `Oslo,B_LOC`.
        tabular = sum(bool(re.search(r"\w[,;][^/]*$", token)) for token in tokens)
        if separator == "|" or 2 * tabular > len(tokens):
            return False
    tabs = {line.strip().count("\t") for line in head[:200] if line.strip() and line[:2] != "# "}
    if len(tabs) == 1 and tabs != {0}:  # As many tabs in every line make a table.
        return False
    # In rows such as `Hà_Nội Np B_LOC`, a whole column goes without the separator.
    columns = zip(*rows, strict=True) if len(rows) > 1 and len(set(map(len, rows))) == 1 else ()
    if any(_tokens([column]) and not _count_tagged(column, separator) for column in columns):
        return False
    return _count_tagged(tokens, separator) > 0.6 * len(tokens)


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledWords]:
    rows = _sample(lines.head)
    tokens = _tokens(rows)
    separator = _separator(tokens)
    layers = _layers(lines.name, tokens, separator, choice)
    label, *features = _choose_layers(lines.name, layers, choice)
    count = len(layers) - 1
    report.recognised(
        "word" + f"{separator}TAG" * count + (f", label {label + 1}" if count > 1 else "")
    )

    if any("[" in row and "]" in row for row in rows) or any(map(_RULER.fullmatch, lines.head)):
        sentences = _penn_sentences(lines, separator)
    elif len(tokens) == len(rows) and _has_token_lines(lines.head):
        sentences = _token_lines(lines)
    else:
        sentences = ([(n, line)] for n, line in enumerate(lines, 1))
    for sentence in sentences:
        parts: list[list[str]] = []
        for number, text in sentence:
            if _is_comment(text, separator):
                continue
            for token in split_fields(text):
                fields = token.rsplit(separator, count)
                if len(fields) > count and fields[label]:
                    parts.append(fields)
                elif choice.skip_untagged:
                    report.note("skipped tokens with no tag", lines.name, number)
                else:
                    raise lines.error(number, f"{token!r:.40} has no tag: write word{separator}TAG")
        if parts:
            columns = list(zip(*parts, strict=True))
            yield LabelledWords(
                sentence[0][0],
                columns[0],
                {UNNAMED: columns[label]},
                [columns[i] for i in features],
            )


def _layers(name: str, tokens: Sequence[str], separator: str, choice: Choice) -> list[Values]:
    """The first tokens' words, and each layer of their tags."""
    # The tokens of `word|POS|NER` all have two separators; in `1/2/CD` one belongs to the word.
    counts = sorted(token.count(separator) for token in tokens) or [1]
    count = max(counts[len(counts) // 10], 1)
    parts = [token.rsplit(separator, count) for token in tokens if token.count(separator) >= count]
    layers: list[Values] = list(zip(*parts, strict=True)) or [(), ()]
    if count > 1 and separator == "/" and not choice.label and not _hold_tags(*layers[:3]):
        raise TaggerError(
            f"{name}: cannot tell whether the first / of {tokens[0]!r:.40} is part of the word. "
            f"If each token has several tags, choose one with `label=`, from 2 to {count + 1}"
        )
    return layers


def _hold_tags(words: Values, second: Values, third: Values) -> bool:
    """Whether the second layer is plainly no part of the words."""
    repeats = 2 * len(set(second)) < len(set(words))
    many = len(set(words)) >= 10 and (repeats or holds_lemmas(second, words))
    return many or holds_known_labels(second) or all(map(is_probability, third))


def _choose_layers(name: str, layers: Sequence[Values], choice: Choice) -> list[int]:
    """The label's layer, then those of the features. By default, the last that holds tags."""
    tags = [n for n, layer in enumerate(layers, 1) if n == 2 or share(layer, is_probability) < 0.9]
    label = choice.label if choice.label and len(layers) > 2 else str(tags[-1])
    chosen = []
    for wanted in (label, *choice.features):
        if (layer := find_column(wanted, [""] * len(layers))) is None:
            raise TaggerError(f"{name} has no column {wanted!r}: a token has {len(layers)} parts")
        chosen.append(layer)
    check_distinct(name, chosen[0], [0, *chosen[1:]])
    return chosen


def _has_token_lines(head: Sequence[str]) -> bool:
    rows = [split_fields(line) for line in head if not line.startswith("# ")]
    return max(map(len, rows), default=0) == 1 and any(a and not b for a, b in pairwise(rows))


def _token_lines(lines: Lines) -> Iterator[list[tuple[int, str]]]:
    """A token to a line, and a blank line after each sentence."""
    sentence: list[tuple[int, str]] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        if line.strip():
            sentence.append((number, line))
        else:
            yield sentence
            sentence = []


def _penn_sentences(lines: Lines, separator: str) -> Iterator[list[tuple[int, str]]]:
    """Penn's layout, where blank lines also stand between [ chunks ] and before closing quotes.

    So a sentence ends after its full stop and any closing marks, or at a blank line anywhere else.
    """
    sentence: list[tuple[int, str]] = []
    gap = stopped = False
    previous = ""
    for number, line in enumerate(lines, 1):
        fields = [] if line.startswith("*x*") else split_fields(line)
        if _RULER.fullmatch(line):
            yield sentence
            sentence, fields = [], []
        if not fields:
            gap = True
            continue
        gap, previous = gap and (previous, fields[0]) != ("]", "["), fields[-1]
        for token in _tokens([fields]):
            tag = token.rpartition(separator)[2]
            if tag not in _CLOSERS if stopped else gap:
                yield sentence
                sentence, stopped = [], False
            gap, stopped = False, stopped or tag == "."
            sentence.append((number, token))
    yield sentence


def _is_comment(line: str, separator: str) -> bool:
    return line.startswith("# ") and not all(separator in field for field in line.split()[1:2])


def _sample(head: Sequence[str]) -> list[list[str]]:
    lines = (x for x in head if not x.startswith(("# ", "*x*")) and not _RULER.fullmatch(x))
    return list(islice(filter(None, (split_fields(line[:2000]) for line in lines)), 30))


def _tokens(rows: Sequence[Sequence[str]]) -> list[str]:
    return [field for row in rows for field in row if field not in _CHUNK_BRACKETS]


def _count_tagged(tokens: Sequence[str], separator: str) -> int:
    return sum(separator in token[1:-1] for token in tokens)


def _separator(tokens: Sequence[str]) -> str:
    return max(_SEPARATORS, key=lambda separator: _count_tagged(tokens, separator))
