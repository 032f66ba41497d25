"""How a corpus spells and divides its words, so that new text can be made to match."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.batch import word_of
from tagger.core.corpus import Corpus
from tagger.features.wordlists import BOUND_PREFIXES, ENGLISH_CLITICS

UNSPACED = r"(?:(?=\w)[\p{lb=ID}\p{lb=CJ}\p{lb=SA}\p{sc=Han}\p{sc=Tibetan}](?<![０-ｚ]))"
"""A letter of a script that puts no spaces between words, by Unicode's line-breaking classes."""

_LINE_BREAK = re.compile(r"(?<=\w)([-‐\xad]?)[ \t]*[\r\n]\s*(?=\w)")
_PLAIN_CHARACTERS = str.maketrans(
    "‘’‚‛ʼ´“”„‟‐‑", "''''''\"\"\"\"--", "\N{SOFT HYPHEN}\u200b\u200e\u200f\u2060\ufeff"
)
DOUBLE_QUOTES = _STRAIGHT, _OPENING, _CLOSING = '"', "``", "''"
LONGEST_QUOTATION = 200  # Tokens.
_DIRECTED_QUOTES = {"“": "``", "„": "``", "«": "``", "”": "''", "»": "''", "‘": "`"}

# What may stand in for a mark that the corpus never uses, best first.
_STAND_INS = {
    "(": "-LRB-",
    ")": "-RRB-",
    "[": "-LSB- ( -LRB-",
    "]": "-RSB- ) -RRB-",
    "{": "-LCB- ( -LRB-",
    "}": "-RCB- ) -RRB-",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[ -LRB- (",
    "-RSB-": "] -RRB- )",
    "-LCB-": "{ -LRB- (",
    "-RCB-": "} -RRB- )",
    "``": '"',
    "''": '"',
    "«": '"',
    "»": '"',
    '"': "''",
    "—": "-- – -",
    "–": "-- — -",
    "--": "— – -",
    "…": "...",
    "...": "…",
}


@dataclass(frozen=True)
class Conventions:
    """The defaults are those of the English treebanks of Universal Dependencies."""

    splits_hyphens: bool = True
    splits_slashes: bool = True
    splits_periods: bool = False
    """An abbreviation's period is a token of its own."""
    ordinal_periods: bool = False
    """`3.` is one token."""
    attached_signs: str = ""
    """Which of `$` and `%` are written as part of their number."""
    clitics: tuple[str, ...] = ENGLISH_CLITICS
    """Endings that are tokens of their own, such as `n't` and `-il`."""
    elisions: tuple[str, ...] = ()
    """Words that end in an apostrophe, such as `l'`."""
    abbreviations: tuple[str, ...] = ()
    directs_quotes: bool = False
    """Quotation marks are written `` and ''."""
    escapes_slashes: bool = False
    stand_ins: tuple[tuple[str, str], ...] = ()
    """Marks that the corpus never uses, each with the one that it writes instead."""
    splits_characters: bool = False
    """A script without spaces is divided into characters, which a model may join into words."""
    whole_words: tuple[str, ...] = ()
    """Words such as `c'est-à-dire`, which only seem to start with an elision."""

    @classmethod
    def learn(cls, corpus: Corpus) -> "Conventions":
        words = _Words(corpus)
        count = words.count
        compounds = words.matching(r"[^\W\d]+-[^\W\d].*")
        free = [word for word in compounds if word.split("-")[0].lower() not in BOUND_PREFIXES]
        dotted = {word[:-1]: count[word] for word in words.matching(r"[^\W\d_][\w.]{0,5}\.")}
        inner, final = words.before_period()
        splits_periods = 20 * sum(dotted.values()) < inner.total() - 10
        uses = Counter(dotted) + inner if splits_periods else Counter(dotted)
        elisions = tuple(sorted(set(_elisions(words))))
        elided = {word.lower() for word in words.matching(r"[^\W\d]+'\w.*")}
        return cls(
            # A lone hyphen may be a dash, so only a near absence of compounds shows splitting.
            splits_hyphens=8 * sum(map(count.__getitem__, free)) < count["-"],
            splits_slashes=words.total(r"[^\W\d]{2,}\\?/[^\W\d]{2,}") < count["/"],
            splits_periods=splits_periods,
            ordinal_periods=words.total(r"\d\d\.") > 2 + sum(final[f"{n}"] for n in range(10, 100)),
            attached_signs="$" * (words.total(r"\$\d.*") > count["$"])
            + "%" * (words.total(r"\d.*%") > count["%"]),
            clitics=tuple(sorted(set(_clitics(words)))),
            elisions=elisions,
            abbreviations=tuple(sorted(_abbreviations(uses, count, final))),
            directs_quotes=count["``"] > count['"'],
            escapes_slashes=words.text.count("\\/") * 2 > words.text.count("/"),
            stand_ins=tuple(_stand_ins(count)),
            splits_characters=20 * words.unspaced() > len(count),
            whole_words=tuple(sorted(word for word in elided if word.startswith(elisions))),
        )

    def plain(self, words: list[str]) -> list[str]:
        """Each word as the corpus would spell it."""
        return [
            unicodedata.normalize("NFC", word)
            if word.isalnum() and "ʼ" not in word
            else self._marks.get(word) or self._respell(word)
            for word in words
        ]

    def direct_quotes(self, words: list[str], bounds: Ints) -> list[str]:
        """The words with each straight double quote made an opening or a closing one."""
        if _STRAIGHT not in words:
            return words
        words, quotes = list(words), np.flatnonzero(np.array(words, object) == _STRAIGHT)
        for i, opens in zip(quotes.tolist(), opening(words, bounds, quotes), strict=True):
            words[i] = _OPENING if opens else _CLOSING
        return words

    @cached_property
    def _marks(self) -> dict[str, str]:
        return dict(self.stand_ins) | (_DIRECTED_QUOTES if self.directs_quotes else {})

    def _respell(self, word: str) -> str:
        if "\n" in word or "\r" in word:  # It was wrapped, at a space or with a hyphen.
            word = _LINE_BREAK.sub(lambda wrap: "" if wrap[1] else " ", word)
        word = plain_characters(word)
        if "/" in word:
            word = re.sub(r"\\+/", "/", word)
            word = word.replace("/", "\\/") if self.escapes_slashes else word
        return self._marks.get(word, word)


def opening(words: list[Any], bounds: Ints, quotes: Ints) -> list[bool]:
    """Which of the straight quotes at these positions open a quotation."""
    sentences = np.searchsorted(bounds, quotes, side="right")
    starts, ends = bounds[sentences - 1].tolist(), bounds[sentences].tolist()
    opens, is_open, previous = [], False, -1
    for i, start, end in zip(quotes.tolist(), starts, ends, strict=True):
        is_first = previous < start
        is_open &= not is_first
        near = range(i + 1, min(end, i + LONGEST_QUOTATION))
        if i > start and words[i - 1][-1:].isdigit():
            # It means inches, unless the other marks need it to make pairs.
            later = [words[j - 1][-1:].isdigit() for j in near if words[j] == _STRAIGHT]
            starts_pair = not is_open and len(later) % 2 and words[i + 1] not in ("by", "x", ",")
            if (later.count(False) + is_open) % 2 == 0 and not (starts_pair and all(later)):
                opens.append(False)
                continue
        # Quotes alternate, but a sentence may close one that an earlier sentence opened.
        closes = is_open or i == end - 1 or words[i + 1] in (".", ",", ";", ")")
        if is_first and not closes and i > start and words[i - 1] in (",", ".", "?", "!"):
            closes = words[i + 1].islower() and all(words[j] != _STRAIGHT for j in near)
        previous, is_open = i, not closes
        opens.append(is_open)
    return opens


def plain_characters(word: str) -> str:
    """The word with straight quotes, composed accents and no invisible characters."""
    if word.isascii():
        return word
    if not word.isalpha() or "ʼ" in word:  # No other letter is changed, and translating is slow.
        word = word.translate(_PLAIN_CHARACTERS) or word
    return unicodedata.normalize("NFC", word)


class _Words:
    """A corpus's words and their counts, with those that hold a mark set out for searching."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._types = [plain_characters(word_of(seen)) for seen in corpus.types]
        counts = np.bincount(corpus.type_ids, minlength=len(self._types)).tolist()
        totals = dict.fromkeys(self._types, 0)
        for word, n in zip(self._types, counts, strict=True):
            totals[word] += n
        self.count = Counter(totals)
        self.text = "\n".join(word for word in self.count if not word.isalnum() and len(word) < 40)

    def matching(self, pattern: str) -> list[str]:
        return re.findall(f"^(?:{pattern})$", self.text, re.MULTILINE)

    def total(self, pattern: str) -> int:
        return sum(map(self.count.__getitem__, self.matching(pattern)))

    def unspaced(self) -> int:
        """How many distinct words begin in a script without spaces."""
        import regex  # It is slow to import, and tagging words does not need it.

        return len(regex.findall(UNSPACED, "".join(word[:1] for word in self.count)))

    def before_period(self) -> tuple[Counter[str], Counter[str]]:
        """Counts of the words before a period inside a sentence, and at its end."""
        ids = self._corpus.type_ids
        periods = np.flatnonzero((np.array(self._types, object) == ".")[ids[1:]]) + 1
        final = np.isin(periods + 1, self._corpus.bounds)
        final |= np.isin(periods + 2, self._corpus.bounds)  # A closing quote may follow.
        inner, last = (ids[periods[chosen] - 1].tolist() for chosen in (~final, final))
        return Counter(self._types[i] for i in inner), Counter(self._types[i] for i in last)


def _abbreviations(uses: Counter[str], bare: Counter[str], final: Counter[str]) -> Iterator[str]:
    """Short words that keep coming with a period, which seldom ends the sentence."""
    for stem, n in uses.items():
        short = stem[:1].isalpha() and len(stem) <= 5
        if short and n > max(2, final[stem], 0.7 * max(bare[stem], bare[stem.lower()])):
            yield f"{stem}."


def _clitics(words: _Words) -> Iterator[str]:
    """Endings that stand alone more often than they end a longer word."""
    count, attached = words.count, Counter[str]()
    for word, ending in re.findall(r"^(.*?\w(n't|['-][a-z]+))$", words.text, re.MULTILINE):
        attached[ending] += count[word] * (word != "n't")
    english = [ending for ending in ENGLISH_CLITICS if count[ending] >= attached[ending]]
    # A small corpus shows only some of them. `'s` is also a word in Dutch, so alone it is no proof.
    if any(count[ending] for ending in english if ending != "'s" or count["the"] > count["de"]):
        yield from english
    for ending in words.matching(r"'[a-z]{1,3}|-[a-z][a-z-]{0,7}"):
        if count[ending] > 4 + 2 * attached[ending] and ending not in ("'t", *ENGLISH_CLITICS):
            yield ending


def _elisions(words: _Words) -> Iterator[str]:
    """Beginnings that stand alone more often than they begin a longer word."""
    attached = Counter[str]()
    for word in words.matching(r"[^\W\d]+'\w.*"):
        attached[word[: word.index("'") + 1].lower()] += words.count[word]
    for word in words.matching(r"[^\W\d]+'"):
        if words.count[word] > 2 * attached[word.lower()]:
            yield word.lower()


def _stand_ins(count: Counter[str]) -> Iterator[tuple[str, str]]:
    for mark, others in _STAND_INS.items():
        used = [other for other in others.split() if count[other]]
        if used and not count[mark] and not (mark == '"' and count["``"]):
            yield mark, used[0]
