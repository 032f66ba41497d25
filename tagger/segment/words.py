"""Dividing a chunk of text that holds no white space into tokens."""

from collections.abc import Iterator

import regex

from tagger.features.conventions import Conventions, plain_characters
from tagger.features.wordlists import ABBREVIATIONS, BOUND_PREFIXES, FUSED, UNITS

# Repeats are bounded or possessive, so that time stays in line with the chunk's length.
_TOKEN = regex.compile(
    r"""
    (?i:[a-z]{3,8}://|www\.|mailto:|\w[\w.-]{0,60}\.(?:com|org|net|edu|gov|io|ly)/)     # URL
        (?:[\w/=\#%&+~@$-]|\([\w%,.-]{0,80}\)|[.,;:!?*'’|]{1,3}(?=[\w/]))*+
    | \w[\w.+-]{0,63}+@\w[\w-]*+(?:\.\w[\w-]*+)*+                                       # e-mail
    | (?<!\w)[@\#]\p{L}\w*+                                                     # handle, hashtag
    | -[LR][RSC]B- | &\#?\w{2,6}; | [A-Z]{1,2}\$ | [Cc](?:\+\+|\#)(?!\w) | ^[wW]/$ | ^\.[a-z]{3}\b
    | (?:[:;=]['’]?-?(?:\)+|\(+|(?<!\w.)[DPpO/])|<3|\^_*\^|-_+-)(?![\w/])               # emoticon
    | \p{Regional_Indicator}{1,2} | (?=\p{Extended_Pictographic}|[\d\#*]\ufe0f)\X       # emoji
    | (?<![\w.])['’](?:\d\ds?|(?i:s|m|d|t|n|re|ve|ll|em|til))(?![\w'’])
    | (?P<word>
        (?:(?<![\w.])\.(?=\d)|^[-+−](?=\d))?
        [\w\p{Cf}\p{No}]++
        (?:
            (?:[-‐‑'’´`./·] | (?<=\p{Lu}|\b\w)& | (?<=\p{Ll})\* | (?<=\d)[,:](?=\d))
            [\w\p{Cf}\p{No}]++
        )*+
        (?:\.(?![.!?])|(?<=\.\p{L})\.(?!\.\.))?
    )
    | [.!?…]++ | `` | '' | ’’ | ‘‘ | [-=*~+_]{2,}+>? | <++ | >++ | -> | \$++ | \#++ | \X
    """,
    regex.VERBOSE,
)
# Dates, telephone numbers, file names and the like are one token whatever marks they hold.
_UNDIVIDED = regex.compile(
    r"""
    \d+(?:/\d+)+ | (?:\d+[-/]){2,}\d+ | \d{3}-\d{4} | \d{5}-\d{4} | \d-\d{4} | \d\d-\p{L}{3}-\d+
    | \p{L}/\p{L} | w/out
    | .+\.(?i:com|org|net|edu|gov|docx?|xlsx?|pptx?|pdf|txt|html?|jpe?g|gif|png|zip|csv)
    """,
    regex.VERBOSE,
)
_INITIALS = regex.compile(r"\p{Lu}\.|(?:\p{L}\.){2,}|(?:\p{Lu}\p{Ll}?\.){2,}")
_RUN_ON_PERIOD = (
    r"(?<=[\p{L}\p{M}])\.(?=\p{Lu}\p{M}*\p{Ll}[\p{L}\p{M}'’]|(?<=\w\w\.)(?:I|It|He|We|My)\b(?!\.))"
)
_MEASURE = regex.compile(r"([\d.,:]*\d)(\p{L}+)")
_OPEN_COMPOUND = regex.compile(r"\w[.%]-\w?$")  # U.S.-based, 50%-owned
_STRAIGHTENED = str.maketrans("’´`‐‑", "'''--")


class WordSplitter:
    """Divides chunks as the corpus with these conventions would."""

    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        self._abbreviations = ABBREVIATIONS.union(conventions.abbreviations)
        self._elisions = frozenset(conventions.elisions)
        self._clitics = tuple(sorted(conventions.clitics, key=len, reverse=True))
        self._fused = FUSED if "n't" in conventions.clitics else {}
        joints = [_RUN_ON_PERIOD]
        joints += [r"(?<=.)[-‐‑]"] * conventions.splits_hyphens + ["/"] * conventions.splits_slashes
        self._joint = regex.compile(f"({'|'.join(joints)})")

    def split(self, chunk: str) -> tuple[str, ...]:
        """The chunk's tokens, which joined together are the chunk."""
        word, mark = (chunk[:-1], chunk[-1]) if chunk[-1] in ",.;:?!)" else (chunk, "")
        if word.isalpha() and word.lower() not in self._fused:  # Nearly always, and much quicker.
            return (word, mark) if mark and not self._belong_together(word, mark) else (chunk,)
        tokens: list[str] = []
        for match in _TOKEN.finditer(chunk):
            for token in self._divide(match[0]) if match.lastgroup else (match[0],):
                if tokens and self._belong_together(tokens[-1], token):
                    tokens[-1] += token
                else:
                    tokens.append(token)
        return tuple(tokens)

    def _divide(self, word: str) -> Iterator[str]:
        """Divide letters and digits that marks join, with the period that may follow them."""
        stem = word.removesuffix(".")
        if stem.isalpha() or not _UNDIVIDED.fullmatch(stem):
            for part in (stem,) if stem.isalpha() else self._joint.split(stem):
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
        measure = self._conventions.splits_hyphens and _MEASURE.fullmatch(word)
        if measure and measure[2].lower() in UNITS:
            return [measure[1], measure[2]]
        plain, before, after = word.translate(_STRAIGHTENED), [], []
        start, end = 0, len(word)
        while (cut := plain.find("'", start) + 1) and _key(plain[start:cut]) in self._elisions:
            before.append(word[start:cut])
            start = cut
        while clitic := self._clitic_of(plain[max(start + 1, end - 10) : end].lower()):
            after.append(word[end - len(clitic) : end])
            end -= len(clitic)
        return [*before, word[start:end], *reversed(after)]

    def _clitic_of(self, ending: str) -> str | None:
        return next(filter(ending.endswith, self._clitics), None)

    def _belong_together(self, left: str, right: str) -> bool:
        if right == ".":
            if left.isdecimal():
                return self._conventions.ordinal_periods and len(left) <= 2
            dotted = plain_characters(left[-40:].rpartition("-")[2] + right)
            return dotted in self._abbreviations or bool(_INITIALS.fullmatch(dotted))
        if right in ("'", "’"):
            return _key(left + right) in self._elisions
        if self._conventions.splits_hyphens:
            if right in ("-", "‐", "‑"):
                return left.lower() in BOUND_PREFIXES
            if left[-1] in "-‐‑" and left[:-1].lower() in BOUND_PREFIXES:
                return right[0].isalnum()
        elif right == "-" or (left[-1] == "-" and right[0].isalnum()):
            return bool(_OPEN_COMPOUND.search(left[-3:] + right[0]))
        signs = self._conventions.attached_signs
        if right == "%":
            return right in signs and left[-1].isdigit()
        return "$" in signs and left in "$£€¥" and right[0].isdigit()


def _key(word: str) -> str:
    return plain_characters(word).lower()
