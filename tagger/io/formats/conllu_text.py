"""The raw text of a CoNLL-U file, and the place of each word in it."""

import re
from itertools import compress
from operator import add

import numpy as np

from tagger.core.arrays import Bools, Ints, bounds_from, code_points, distinct, lengths_of, ranges
from tagger.core.batch import NO_OFFSET, look_up
from tagger.core.corpus import SentenceText
from tagger.io.formats.base import Report
from tagger.io.formats.conllu_blocks import COMMENT, RANGE, WORD, Block
from tagger.io.sources import Lines

_COMMENT = re.compile(r"#\s*(?:text\s*=(.*)|new(?:par|doc)\b)")
_PARAGRAPH_BREAK = "\n\n"


class TextFinder:
    """Reads the blocks of one file in order."""

    def __init__(self, file: Lines, report: Report) -> None:
        self._name, self._report = file.name, report
        self._uses_space_after = any("SpaceAfter=No" in line for line in file.head)
        self._gap = _PARAGRAPH_BREAK

    def of(self, block: Block, words: list[str]) -> SentenceText | None:
        """Each sentence's `# text` comment, or else its tokens joined as SpaceAfter says."""
        tokens, rows, token_of_word = _tokens(block, words)
        first_words = distinct(block.bounds)[:-1]
        bounds = np.append(token_of_word[first_words], len(tokens))
        gaps = [self._gap, *_spaces_after(block, rows[bounds[1:] - 1])]
        self._gap = gaps.pop()

        texts: list[str | None] = [None] * len(gaps)
        for sentence, is_attached, comment in _comments(block, first_words):
            if comment[1] is None:
                gaps[sentence] = _PARAGRAPH_BREAK
            elif is_attached and texts[sentence] is None:
                texts[sentence] = comment[1].strip()
        if self._uses_space_after and None in texts:
            spaced = list(map(add, tokens, _spaces_after(block, rows)))
            for sentence in [i for i, text in enumerate(texts) if text is None]:
                own = spaced[bounds[sentence] : bounds[sentence + 1]]
                texts[sentence] = "".join(own).rstrip(" ")

        parts = [gap + (text or "") for gap, text in zip(gaps, texts, strict=True)]
        start, end, fits = _places(parts, tokens, bounds)
        for sentence in np.flatnonzero(~fits).tolist():
            if texts[sentence] is not None:
                what = "sentences whose `# text` does not fit their tokens, and was not used"
                line = block.firsts[block.bounds.searchsorted(first_words[sentence], "right") - 1]
                self._report.note(what, self._name, block.line + int(line))
            parts[sentence] = ""
        if not fits.any():
            return None
        origins = bounds_from(lengths_of(parts))[:-1].repeat(np.diff(bounds))
        is_placed = fits.repeat(np.diff(bounds))
        start, end = np.where(is_placed, [origins + start, origins + end], NO_OFFSET)
        return SentenceText("".join(parts), start[token_of_word], end[token_of_word], gap="")


def _tokens(block: Block, words: list[str]) -> tuple[list[str], Ints, Ints]:
    """Each token and its row, which for a multiword token is its range; and each word's token."""
    tokens, rows, starts_token = list(words), block.words.copy(), bytearray([True]) * len(words)
    lines = np.flatnonzero((block.kinds[:-1] == RANGE) & (block.kinds[1:] == WORD))
    firsts = block.words.searchsorted(lines)
    limits = block.bounds[block.bounds.searchsorted(firsts, "right")]
    columns = block.grid.column(0, lines), block.column("form", lines)
    for line, first, limit, ids, token in zip(
        lines.tolist(), firsts.tolist(), limits.tolist(), *columns, strict=True
    ):
        if starts_token[first]:
            low, _, high = ids.partition("-")
            for later in range(first + 1, min(first + int(high[:9]) - int(low[:9]) + 1, limit)):
                starts_token[later] = False
            tokens[first], rows[first] = token, line
    is_first = np.frombuffer(starts_token, bool)
    return list(compress(tokens, starts_token)), rows[is_first], is_first.cumsum() - 1


def _spaces_after(block: Block, rows: Ints) -> list[str]:
    return ["" if value.strip() == "No" else " " for value in block.column("SpaceAfter", rows)]


def _comments(block: Block, first_words: Ints) -> list[tuple[int, bool, re.Match[str]]]:
    """The comments of text or of a new paragraph that stand above a sentence.

    Each comes with that sentence's number, and whether it is attached, with no blank line between.
    """
    lines = np.flatnonzero(block.kinds == COMMENT)
    next_words, own = block.words.searchsorted(lines), block.firsts.searchsorted(lines, "right") - 1
    is_above = (next_words == block.bounds[own]) & (next_words < len(block.words))
    sentences = first_words.searchsorted(next_words[is_above]).tolist()
    is_attached = (np.diff(block.bounds)[own[is_above]] > 0).tolist()
    matches = map(_COMMENT.match, look_up(block.lines, lines[is_above]))
    found = zip(sentences, is_attached, matches, strict=True)
    return [(sentence, attached, match) for sentence, attached, match in found if match]


def _places(texts: list[str], tokens: list[str], bounds: Ints) -> tuple[Ints, Ints, Bools]:
    """Where each token starts and ends in its sentence's text; and which texts fit their tokens.

    A text fits if it is its tokens with only white space between them. Its nth visible character
    is then the nth of those tokens.
    """
    text, text_bounds, visible = _characters(texts)
    letters, token_bounds, visible_letters = _characters(tokens)
    sizes, lengths = np.diff(bounds), np.diff(token_bounds)
    text_ranks = visible.searchsorted(text_bounds)
    token_ranks = visible_letters.searchsorted(token_bounds)
    first_ranks, ranks = token_ranks[bounds], token_ranks[:-1]
    start = visible.take(ranks + (text_ranks - first_ranks)[:-1].repeat(sizes), mode="clip")
    start -= visible_letters[ranks] - token_bounds[:-1]  # A token may begin with white space.

    fits = np.diff(text_ranks) == np.diff(first_ranks)
    wrong = np.flatnonzero(text.take(ranges(start, lengths), mode="clip") != letters[:-1])
    fits[token_bounds[bounds].searchsorted(wrong, "right") - 1] = False
    start -= text_bounds[:-1].repeat(sizes)
    end = start + lengths
    fits &= (start[bounds[:-1]] >= 0) & (end[bounds[1:] - 1] <= np.diff(text_bounds))
    return start, end, fits


def _characters(strings: list[str]) -> tuple[Ints, Ints, Ints]:
    """The strings' characters end to end and one more; their bounds; and the visible ones."""
    characters = code_points("".join(strings) + ".")
    is_space = np.strings.isspace(characters.view("U1"))
    return characters, bounds_from(lengths_of(strings)), np.flatnonzero(~is_space)
