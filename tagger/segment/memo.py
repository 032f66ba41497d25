"""Doing the work for a word once, in bounded memory."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_CAPACITY = 80_000
_LONGEST_KEY = 60


class Memo(dict[str, T]):
    """A function's results, all forgotten whenever there are too many. Threads may share one."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, key: str) -> T:
        value = self._function(key)
        if len(self) >= _CAPACITY:
            self.clear()
        if len(key) <= _LONGEST_KEY:
            self[key] = value
        return value
