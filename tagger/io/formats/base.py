"""What every reader is given, and what it gives back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from tagger.core.arrays import Ints
from tagger.core.corpus import SentenceText
from tagger.errors import TaggerError

_PLACES = 4

# Only spaces and tabs part fields: a word may hold any other white space.
split_fields = re.compile(r"[^ \t]+").findall


class LabelledWords(NamedTuple):
    """A sentence as a reader found it, or several end to end, and the line where that starts."""

    line: int
    words: Sequence[str]
    labels: Mapping[str, Sequence[str]]
    """Each label column by its name: that of a CoNLL-U column or MISC key, or else `UNNAMED`."""
    features: Sequence[Sequence[str]] = ()
    """One sequence for each feature column."""
    word_lines: Sequence[int] | Ints = ()
    """The line of each word, if they are not all on `line`."""
    text: SentenceText | None = None
    is_gold: bool = False
    """People chose the tokens and the sentence's bounds, as in a treebank."""
    lengths: Sequence[int] = ()
    """The number of words in each sentence, if there are several."""


@dataclass(frozen=True)
class Choice:
    """The columns that the user asked for, each by its name or its number from 1."""

    word: str | None = None
    label: str | None = None
    """It may be several columns with commas between them, or in CoNLL-U `all`."""
    features: tuple[str, ...] = ()
    conllu_label: str | None = None
    """The label of CoNLL-U files when `label` is not given."""
    skip_untagged: bool = False
    unknown_label: str | None = None
    names_given: bool = False
    """Whether labels that are numbers will be given names."""
    offsets: str | None = None
    """The unit in which spans are counted."""
    encoding: str = "utf-8"
    """That of any other file that a reader opens."""

    @property
    def labels(self) -> tuple[str, ...]:
        return split_names(self.label)


def split_names(names: str | int | Iterable[str | int] | None) -> tuple[str, ...]:
    """The names in a list, or in a string with commas between them."""
    parts = str(names).split(",") if isinstance(names, str | int) else names or ()
    return () if names == "none" else tuple(filter(None, (str(part).strip() for part in parts)))


@dataclass
class Report:
    """What was recognised and what was passed over, in all the files of a corpus."""

    formats: Counter[str] = field(default_factory=Counter)
    place: str = "line"
    """What the numbers in `places` count."""
    counts: Counter[str] = field(default_factory=Counter)
    places: defaultdict[str, list[tuple[str, int | None]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def recognised(self, description: str) -> None:
        self.formats[description] += 1

    def note(self, what: str, name: str, line: int | None = None) -> None:
        self.counts[what] += 1
        if len(self.places[what]) < _PLACES and (name, line) not in self.places[what]:
            self.places[what].append((name, line))

    def warning(self) -> str:
        return "; ".join(f"{what}: {n:,} ({self._where(what)})" for what, n in self.counts.items())

    def _where(self, what: str) -> str:
        parts = []
        for name, places in groupby(self.places[what], itemgetter(0)):
            parts += [name, *(f"{self.place} {line}" for _, line in places if line)]
        return ", ".join(parts + ["..."] * (self.counts[what] > _PLACES))


class UnclearError(TaggerError):
    """A file is in no format that can be recognised."""


class UnlabelledError(TaggerError):
    """A file holds no labels. That is an error unless other files of the corpus do."""


def find_column(wanted: str, names: Sequence[str]) -> int | None:
    """The index of the column with this name, or with this number."""
    keys = [key_of(name) for name in names]
    if wanted in names:
        return names.index(wanted)
    if key_of(wanted) and key_of(wanted) in keys:
        return keys.index(key_of(wanted))
    numbers = [str(number) for number in range(1, len(names) + 1)]
    return numbers.index(wanted) if wanted in numbers else None


def key_of(name: str) -> str:
    """`Sentence #`, `sentence` and `SENTENCE_` are one name."""
    return "".join(filter(str.isalnum, name.casefold()))


def check_distinct(name: str, label: object, others: Iterable[object]) -> None:
    if label in others:
        raise TaggerError(f"{name}: the label's column cannot also be the word or a feature")
