"""Bracketed trees, as in the Penn Treebank's `.mrg` files."""

import re
from collections.abc import Iterator, Sequence

from tagger.core.corpus import UNNAMED
from tagger.errors import TaggerError
from tagger.io.formats.base import Choice, LabelledWords, Report
from tagger.io.sources import Lines
from tagger.limits import MAX_TREE_DEPTH

_ATOM = r"[^ \t()]++"
_LEAF = rf"\(({_ATOM})[ \t]++({_ATOM})[ \t]*+\)"
# (tag word), or an opening bracket with its label, a closing bracket or a stray word.
_PIECES = re.compile(
    rf"\([ \t]*+({_ATOM})[ \t]++({_ATOM})[ \t]*+\)|(\([ \t]*+[^ \t()]*|\)|{_ATOM})"
)
_BETWEEN_TREES = ("*x*", "#", "%%", ";", "<")


def recognise(head: Sequence[str]) -> bool:
    lines = [line.lstrip() for line in head[:200] if line.strip()]
    lines = [line for line in lines if not line.startswith(_BETWEEN_TREES)]
    return bool(lines and lines[0][0] == "(" and any(re.search(_LEAF, x) for x in lines[:20]))


def read(lines: Lines, choice: Choice, report: Report) -> Iterator[LabelledWords]:
    if choice.features:
        raise TaggerError(f"{lines.name} holds trees, which have no feature columns")
    report.recognised("bracketed trees")
    pending: list[str] = []
    depth = start = 0
    for number, line in enumerate(lines, 1):
        if not pending:
            if not line.strip() or line.lstrip().startswith(_BETWEEN_TREES):
                continue
            start = number
        pending.append(line)
        depth += line.count("(") - line.count(")")
        if depth <= 0 or depth > MAX_TREE_DEPTH:
            yield from _leaves(" ".join(pending), lines, start)
            pending.clear()
    if pending:
        raise lines.error(start, "the tree that starts here lacks a closing bracket")


def _leaves(text: str, lines: Lines, line: int) -> Iterator[LabelledWords]:
    words: list[str] = []
    tags: list[str] = []
    depth = 0
    for tag, word, other in _PIECES.findall(text):
        if tag:
            if tag != "-NONE-":
                words.append(word)
                tags.append(tag)
        elif other == ")":
            depth -= 1
            if depth < 0:
                raise lines.error(line, "a closing bracket too many")
        elif other[0] == "(":
            depth += 1
            if depth > MAX_TREE_DEPTH:
                raise lines.error(line, f"a tree is deeper than the limit of {MAX_TREE_DEPTH:,}")
        else:
            raise lines.error(line, f"{other!r:.40} in this tree has no tag: expected (TAG word)")
        if not depth:
            yield LabelledWords(line, words, {UNNAMED: tags})
            words, tags = [], []
