"""What a corpus taught about dividing text. `segment/` applies it, in the order given here."""

from dataclasses import dataclass
from typing import NamedTuple

from tagger.core.arrays import Ints
from tagger.models.model import Model


@dataclass(frozen=True, eq=False)
class SentenceModel:
    """Says whether a sentence ends at a gap between two tokens."""

    model: Model
    candidates: list[tuple[str, str, bool]]
    """Besides the usual ones, the gaps to judge: the shapes on each side, and whether spaced."""
    overruled: list[str]
    """The rules of edited text that the corpus contradicts."""
    usual_tags: dict[str, int]
    """For each common word of the corpus, in lower case, a number from 1 for its usual tag."""


@dataclass(frozen=True, eq=False)
class TokenModel:
    """Tags the pieces of tokens with their places in them: first, middle, last or whole."""

    model: Model
    doubtful: list[tuple[str, int, str]]
    """The gaps where the rules often err: the kind of piece on each side, and what the rules do."""
    words: Ints
    """The hashes of the corpus's tokens of several pieces, in ascending order."""


class Pattern(NamedTuple):
    """The token `prefix + stem + suffix` has the words `before + stem + after`, parted by tabs."""

    prefix: str
    suffix: str
    before: str
    after: str


@dataclass(frozen=True, eq=False)
class MultiwordModel:
    """Tags each token that could be several words with the pattern that gives those words."""

    model: Model
    patterns: list[Pattern]
    listed: dict[str, str]
    """The words of each token that follows no pattern."""
    never_whole: frozenset[str]
    known_words: frozenset[str]
    """The corpus's words, one of which a pattern is likely to leave."""
    shares_offsets: bool
    """Words share their token's offsets even where they spell it out."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Without a sentence model the bundled one is used, and without the others, the rules."""

    sentences: SentenceModel | None = None
    tokens: TokenModel | None = None
    multiwords: MultiwordModel | None = None
