"""Where sentences end in edited text, which is not left to a model that learned from the web.

A corpus that contradicts a rule overrules it.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from tagger.core.arrays import Bools
from tagger.features.wordlists import BEFORE_I, LETTERED, SPEECH_VERBS, SUBJECTS
from tagger.segment.chunks import LONGEST_ABBREVIATION
from tagger.segment.gaps import Gaps, GapWords
from tagger.segment.shapes import ABBREVIATIONS, CAPITALISED, IS, MAY_BEGIN, shaped
from tagger.segment.tokens import Tokens

_NUMBERS = shaped("digits", "number")
_FULL_STOPS = shaped("period", "stop", "wide", "numbered")
_MAY_GO_ON = shaped("period", "stop", "ellipsis") | ABBREVIATIONS
_OPENS_CASED = CAPITALISED | shaped("UPPER", "quote", "opener", "digits", "number")
_LONGEST_AMBIGUOUS = 3  # Letters in a common word that may also be an abbreviation, such as `in.`
_LONGEST_CITED = 4  # Letters in an unlisted abbreviation before a number, such as `thm. 2`.
_INTRODUCED = re.compile(r"""[,:] ["“][^"“”\r\n]*["”]\Z""")
_NAMES = CAPITALISED & ~IS["Starter"]


class Rule(NamedTuple):
    ends_sentence: bool
    applies: Bools


def rules(gaps: Gaps, known: GapWords) -> dict[str, Rule]:
    """Each rule's verdict, and the gaps that it applies to. Later rules win."""
    before, left, right = gaps.shape[-2], gaps.shape[-1], gaps.shape[1]
    may_begin, period = MAY_BEGIN[right], IS["period"][left]
    quoted = gaps.closed & ~gaps.spaced[0]
    stopped = _FULL_STOPS[left] | (quoted & IS["period"][before])
    may_stop = quoted | (ABBREVIATIONS[left] & (gaps.at - gaps.first > 1))
    numbered = period & gaps.spaced[1] & _NUMBERS[right]
    lettered = IS["initial"][left] & CAPITALISED[right] & ~IS["initial"][right]
    spoken = quoted & IS["stop"][before] & _NAMES[right]
    cited = _NUMBERS[right] | (IS["opener"][right] & _NUMBERS[gaps.shape[2]])

    def follows_rare_word(tokens: Tokens, gap: int) -> bool:
        word = tokens.word(gap - 2)
        return word.isalpha() and len(word) <= _LONGEST_CITED and not known.of_word(word)

    return {
        "stop, capital": Rule(True, stopped & may_begin),
        "wide stop": Rule(True, IS["wide"][left] | (gaps.closed & IS["wide"][before])),
        "starter": Rule(True, may_stop & IS["Starter"][right]),
        "two numbers": Rule(True, numbered & _NUMBERS[before]),
        "letter": Rule(True, _confirmed(gaps, lettered, _is_no_initial)),
        "reference": Rule(False, IS["numbered"][left] & ~may_begin),
        "citation": Rule(False, cited & IS["abbreviation"][left] & IS["opener"][right]),
        "rare, number": Rule(
            False, _confirmed(gaps, cited & period & ~gaps.spaced[0], follows_rare_word)
        ),
        "closed, lower case": Rule(False, gaps.closed & IS["lower"][right]),
        "stop, lower case": Rule(False, _runs_on(gaps, known)),
        "speaker": Rule(False, _confirmed(gaps, spoken, _names_speaker)),
    }


def _confirmed(gaps: Gaps, suspected: Bools, test: Callable[[Tokens, int], bool]) -> Bools:
    """Look at the words themselves, at the few gaps where their shapes leave a question."""
    for i in suspected.nonzero()[0].tolist():
        suspected[i] = test(gaps.tokens, int(gaps.at[i]))
    return suspected


def _runs_on(gaps: Gaps, known: GapWords) -> Bools:
    """Whoever began a sentence with a capital would have begun the next with one too."""
    found: Bools = _MAY_GO_ON[gaps.shape[-1]] & IS["lower"][gaps.shape[1]]
    inside = set()  # The gaps so far that a sentence with a capital runs through.
    for i in found.nonzero()[0].tolist():
        is_cased = _OPENS_CASED[gaps.opening_shape[i]] or gaps.opening[i] in inside
        found[i] = is_cased and _goes_on(gaps.tokens, int(gaps.at[i]), known)
        if found[i]:
            inside.add(gaps.at[i])
    return found


def _goes_on(tokens: Tokens, gap: int, known: GapWords) -> bool:
    """A single mark ends a name or an abbreviation, and not a carelessly typed sentence."""
    before, mark, after = map(tokens.word, (max(gap - 2, 0), gap - 1, gap))
    if mark == ".":
        longest = _LONGEST_AMBIGUOUS if known.of_word(before) else LONGEST_ABBREVIATION
        return len(before) <= longest and before.isalpha() and after not in SUBJECTS
    if mark in ("!", "?"):
        return after not in SUBJECTS or before.istitle()
    return mark[-1] in ".…"


def _is_no_initial(tokens: Tokens, gap: int) -> bool:
    if tokens.line_breaks[gap - 1] > 1:
        return False
    before, letter = tokens.word(gap - 2), tokens.word(gap - 1)
    return before in LETTERED or (letter == "I." and before in BEFORE_I)


def _names_speaker(tokens: Tokens, gap: int) -> bool:
    """A name and a verb of saying follow the quotation, and nothing introduced it."""
    if _INTRODUCED.search(tokens.text[max(tokens.starts[gap] - 200, 0) : tokens.ends[gap - 1]]):
        return False
    for i in range(gap + 1, min(gap + 5, len(tokens) - 1)):
        word = tokens.word(i)
        if tokens.line_breaks[i] > 1 or not (word[0].isupper() or word.endswith("ly")):
            has_no_object = word.endswith("ed") and tokens.word(i + 1) in (",", ".")
            return (word in SPEECH_VERBS or has_no_object) and tokens.line_breaks[
                i : i + 2
            ].max() < 2
    return False
