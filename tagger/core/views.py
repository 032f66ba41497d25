"""Tagged text. Offsets count characters, so that `text[start:end]` is the piece itself."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple


class Token(NamedTuple):
    text: str
    tag: str
    start: int
    end: int


class Entity(NamedTuple):
    text: str
    label: str
    start: int
    end: int
    confidence: float | None
    """The probability of this exact span and label; None if the model gives no probabilities."""


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    start: int
    end: int
    tokens: list[Token]
    entities: list[Entity]

    def __str__(self) -> str:
        return " ".join(f"{token.text}/{token.tag}" for token in self.tokens)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Hold off Python's cycle collector, which would scan many new tuples again and again."""
    if collecting := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
