"""Other ways to write a labelled sentence, which make the models robust to them."""

from collections.abc import Callable, Iterable, Iterator
from random import Random

TaggedSentence = list[tuple[str, ...]]

Variant = Callable[[TaggedSentence], TaggedSentence]

_ARTICLES = ("a", "an", "the")
_MINOR_WORDS = {*_ARTICLES, "and", "as", "at", "by", "for", "in", "of", "on", "or", "to", "n't"}


def with_variants(
    sentences: Iterable[TaggedSentence], shares: dict[Variant, float]
) -> Iterator[TaggedSentence]:
    """Each sentence, followed by each of its variants with the given probability."""
    chance = Random(0)
    for sentence in sentences:
        yield sentence
        for variant, share in shares.items():
            if chance.random() < share and (other := variant(sentence)) not in (sentence, []):
                yield other


def lower_case(sentence: TaggedSentence) -> TaggedSentence:
    return [(word.lower(), *labels) for word, *labels in sentence]


def capitals(sentence: TaggedSentence) -> TaggedSentence:
    return [(word.upper(), *labels) for word, *labels in sentence]


def headline(sentence: TaggedSentence) -> TaggedSentence:
    """Title Case, with no final period and no article outside an entity."""
    tokens = sentence[:-1] if sentence[-1][0] == "." else sentence
    tokens = [t for t in tokens if t[0].lower() not in _ARTICLES or t[-1][:2] in ("B-", "I-")]
    return [
        (word if i and word in _MINOR_WORDS else word[0].upper() + word[1:], *labels)
        for i, (word, *labels) in enumerate(tokens)
    ]
