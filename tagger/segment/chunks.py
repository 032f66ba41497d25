"""The rules that divide a chunk, which is text with no white space in it, into tokens."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import Any

from tagger.features.conventions import UNSPACED, Conventions, plain_characters
from tagger.features.wordlists import ABBREVIATIONS, BOUND_PREFIXES, CLIPPED, FUSED, UNITS
from tagger.segment.types import Pieces

LONGEST_ABBREVIATION = 7  # Letters.

# Repeats are bounded or possessive, so that time stays in line with the chunk's length.
_INDIVISIBLE = r"""
    (?i:[a-z]{3,8}://|www\.|mailto:|\w[\w.-]{0,60}\.(?:com|org|net|edu|gov|io|ly)/)     # URL
        (?:[\w/=\#%&+~@$-]|\([\w%,.-]{0,80}\)|[.,;:!?*'’|]{1,3}(?=[\w/]))*+
    | \w[\w.+-]{0,63}+@\w[\w-]*+(?:\.\w[\w-]*+)*+                                       # e-mail
    | \p{Regional_Indicator}{1,2} | (?=\p{Extended_Pictographic}|[\d\#*]\ufe0f)\X       # emoji
"""
_TOKEN = (
    _INDIVISIBLE
    + r"""
    | (?<!\w)[@\#]\p{L}\w*+                                                     # handle, hashtag
    | -[LR][RSC]B- | &\#?\w{2,6}; | [A-Z]{1,2}\$ | [Cc](?:\+\+|\#)(?!\w) | ^[wW]/$
    | \w[\w\#-]{0,60}+\.(?i:docx?|xlsx?|pdf)\b(?!\.\w) | (?<=\W)\.(?i:docx?|xlsx?|pdf)\b  # file
    | (?<=^[("“]?)\.(?:[a-z]{2,}+|[A-Z]{2,}+|Net)\b                             # .NET, .pdf
    | (?:[:;=]['’]?-?(?:\)+|\(+|(?<!\w.)[DPpO/])|<3|\^_*\^|-_+-)(?![\w/])               # emoticon
    | (?<![\w.])(?:['’]n['’]|['’](?:\d\ds?|(?i:s|m|d|t|n|re|ve|ll|em|til))(?![\w'’]))
    | (?<![\w.])['‘](?i:twas|tis|twere|twill|twould|cause|bout|neath|tween|round|fore)\b(?!['’])
    | (?<![\w.'‘])’\p{L}++ | \b\d*0['’]s\b
    | (?P<word>
        (?:(?<![\w.)\]”]|\S")\.(?=\d)|^[-+−](?=\d))?
        [\w\p{Cf}\p{No}]++
        (?:
            (?:[-‐‑'’´`./·] | (?<=\p{Lu}|\b\w)& | (?<=\p{Ll})\* | (?<=\d)[,:](?=\d))
            [\w\p{Cf}\p{No}]++
        )*+
        (?:\.(?![.!?])|(?<=\.\p{L})\.(?!\.\.))?
    )
    | [.!?…]++ | `` | '' | [‘’]{2} | [-=*~+_]{2,}+>? | <++ | >++ | -> | \$++ | \#++ | \X
"""
)
# Dates, telephone numbers, file names and the like are one token whatever marks they hold.
_UNDIVIDED = r"""
    \d+(?:/\d+)+ | (?:\d+[-/]){2,}\d+ | \d{3}-\d{4} | \d{5}-\d{4} | \d-\d{4} | \d\d-\p{L}{3}-\d+
    | \p{L}/\p{L} | w/out
    | .+\.(?i:com|org|net|edu|gov|docx?|xlsx?|pptx?|pdf|txt|html?|jpe?g|gif|png|zip|csv)
"""
_INITIALS = r"\p{Lu}\.|(?:\p{L}\.){2,}|(?:\p{Lu}\p{Ll}?\.){2,}"
# Where a word is divided in every corpus: at a period that runs into the next sentence or into the
# number of a footnote, and before a footnote's raised number.
_JOINTS = r"""
    (?<=[\p{L}\p{M}\d]) \.
        (?=\p{Lu}\p{M}*\p{Ll}[\p{L}\p{M}'’] | (?<=\w[\p{Ll}\d]\.|\d\.)(?:\p{Lu}\p{Ll}|I|A)\b(?!\.))
    | (?<=\p{L}\p{L}) \. (?=[1-9]\d{0,2}(?:[,-]\d{1,3})*$)
    | (?<=\p{L}) \. (?=\p{No}) | (?<=\p{L}{3}) [¹²³⁰⁴-⁹]+$
"""
# Nearly all other chunks are a word with a few marks, which need none of the slower rules.
_WORD_AND_MARKS = re.compile(
    r"""(["“(]?)(([^\W\d_]++)(?:['’]([^\W\d_]++))?)([,.;:?!)]?)(?:(["”])([,.]?))?"""
).fullmatch
_OTHER_SCRIPT = re.compile(r"[^\0-\u0588]").search
_UNSPACED_CHARACTER = rf"((?={UNSPACED})\X)"
_MEASURE = r"([\d.,:]*\d)(\p{L}+)"
_OPEN_COMPOUND = r"\w[.%]-\w?$"  # U.S.-based, 50%-owned
_STRAIGHTENED = str.maketrans("’´`‐‑", "'''--")


@cache
def compiled(pattern: str) -> Any:
    """A verbose pattern with Unicode's properties. It is compiled only if some text needs it."""
    import regex

    return regex.compile(pattern, regex.VERBOSE)


def is_indivisible(token: str) -> bool:
    """A URL, an e-mail address or an emoji is one token, whatever a corpus teaches."""
    return not token.isalnum() and bool(compiled(_INDIVISIBLE).fullmatch(token))


class ChunkSplitter:
    """Divides chunks as the corpus with these conventions would."""

    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        self._abbreviations = ABBREVIATIONS.union(conventions.abbreviations)
        self._elisions = frozenset(conventions.elisions)
        self._whole_words = frozenset(conventions.whole_words)
        self._clitics = tuple(sorted(conventions.clitics, key=len, reverse=True))
        self._fused = FUSED if "n't" in conventions.clitics else {}
        joints = [_JOINTS]
        joints += [r"(?<=.)[-‐‑]"] * conventions.splits_hyphens + ["/"] * conventions.splits_slashes
        self._joint = f"({'|'.join(joints)})"

    def split(self, chunk: str) -> Pieces:
        """The chunk's tokens, which joined together are the chunk."""
        if self._conventions.splits_characters and len(chunk) > 1 and not chunk.isascii():
            parts = list(filter(None, compiled(_UNSPACED_CHARACTER).split(chunk)))
            if len(parts) > 1:
                return tuple(chain.from_iterable(self.split(x) if x[1:] else x for x in parts))
        if chunk.isalpha() and chunk.lower() not in self._fused:  # Most chunks are plain words.
            return (chunk,)
        if plain := _WORD_AND_MARKS(chunk):
            opener, word, head, tail, mark, closer, last = plain.groups("")
            if (head + tail).isalpha():
                words = self._detach_clitics(word)
                if mark == "." and self._belong_together(words[-1], mark):
                    words[-1], mark = words[-1] + mark, ""
                return tuple(filter(None, (opener, *words, mark, closer, last)))
        tokens: list[str] = []
        for match in compiled(_TOKEN).finditer(chunk):
            for token in self._divide(match[0]) if match.lastgroup else (match[0],):
                if tokens and self._belong_together(tokens[-1], token):
                    tokens[-1] += token
                else:
                    tokens.append(token)
        return tuple(tokens)

    def _divide(self, word: str) -> Iterator[str]:
        """Divide letters and digits that marks join, with the period that may follow them."""
        stem = word.removesuffix(".")
        if stem.isalpha() or not compiled(_UNDIVIDED).fullmatch(stem):
            for part in (
                (stem,) if stem.isalpha() else filter(None, compiled(self._joint).split(stem))
            ):
                yield from self._detach_clitics(part)
        else:
            yield stem
        if stem != word:
            yield "."

    def _detach_clitics(self, word: str) -> list[str]:
        lower = word.lower()
        if cut := self._fused.get(lower) if word != "IM" else 0:
            return [word[:cut], word[cut:]]
        if word.isalpha():
            return [word]
        may_measure = self._conventions.splits_hyphens and not word[0].isalpha()
        measure = may_measure and compiled(_MEASURE).fullmatch(word)
        if measure and measure[2].lower() in UNITS:
            return [measure[1], measure[2]]
        plain = word if word.isascii() and "`" not in word else word.translate(_STRAIGHTENED)
        before, after = [], []
        start, end = 0, len(word)
        while (cut := plain.find("'", start) + 1) and word_key(plain[start:cut]) in self._elisions:
            if word_key(plain[start:]) in self._whole_words:
                break
            before.append(word[start:cut])
            start = cut
        while clitic := self._clitic_of(plain[max(start + 1, end - 10) : end].lower()):
            after.append(word[end - len(clitic) : end])
            end -= len(clitic)
        return [*before, word[start:end], *reversed(after)]

    def _clitic_of(self, ending: str) -> str | None:
        if not ending.endswith(self._clitics):
            return None
        return next(filter(ending.endswith, self._clitics))

    def _belong_together(self, left: str, right: str) -> bool:
        """Whether two neighbours in a chunk are one token, as `Dr` and `.` are."""
        if right == ".":
            if left.isdecimal():
                return self._conventions.ordinal_periods and len(left) <= 2
            dotted = plain_characters(left[-40:].rpartition("-")[2] + right)
            if dotted in self._abbreviations:
                return True
            return "." in dotted[1:3] and bool(compiled(_INITIALS).fullmatch(dotted))
        if right in ("'", "’"):
            return word_key(left + right) in self._elisions or left.lower() in CLIPPED
        if self._conventions.splits_hyphens:
            if right in ("-", "‐", "‑"):
                return left.lower() in BOUND_PREFIXES
            if left[-1] in "-‐‑" and left[:-1].lower() in BOUND_PREFIXES:
                return right[0].isalnum()
        elif right == "-" or (left[-1] == "-" and right[0].isalnum()):
            return bool(compiled(_OPEN_COMPOUND).search(left[-3:] + right[0]))
        signs = self._conventions.attached_signs
        if right == "%":
            return right in signs and left[-1].isdigit()
        return "$" in signs and left in "$£€¥" and right[0].isdigit()


def is_simple(word: str) -> bool:
    """Whether it is only letters of Latin, Greek, Cyrillic or Armenian, and so needs no pattern."""
    return word.isalpha() and (word.isascii() or not _OTHER_SCRIPT(word))


def word_key(word: str) -> str:
    """The form under which a word is looked up."""
    return plain_characters(word).lower()
