"""What the readers of text to tag are told, and what they give back."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tagger.core.batch import Batch, Documents
from tagger.errors import TaggerError
from tagger.io.files import PathLike

if TYPE_CHECKING:
    from tagger.segment.segmenter import Segmenter

CHUNK_CHARACTERS = 1 << 18


@dataclass(frozen=True)
class Reading:
    """How to read the input. The first four fields are options of `tagger tag`."""

    input: str | None = None
    encoding: str = "utf-8"
    text_column: str | None = None
    id_column: str | None = None
    size: int = CHUNK_CHARACTERS
    """About how many characters a chunk holds."""
    features: Sequence[Container[str]] = ()
    """For each feature column that a model needs, the values that it saw there in training."""
    output: str = "slash"
    """A table's offsets are worked out, and its markup kept, only if this format shows them."""


class Chunk(NamedTuple):
    """A part of a file. Most of the work is left to `batch`, which another process may call."""

    batch: "Callable[[Segmenter], Batch]"
    characters: int
    errors: Sequence[str] = ()
    """What is wrong with each bad record that was left out."""


class Part(NamedTuple):
    """Where in its file a chunk lies."""

    path: PathLike
    start: int
    is_last: bool

    def place(self, batch: Batch) -> Batch:
        """The batch as this part of one document, which is the file."""
        assert batch.text
        extent = np.array([-self.start]), np.array([len(batch.text.string)])
        sentences = np.array([0, len(batch.bounds) - 1])
        file = Documents([str(self.path)], sentences, *extent, unfinished=not self.is_last)
        return replace(batch, documents=file)


def check_is_text(start: str, name: str) -> None:
    if start.count("\0") > len(start) // 4:
        raise TaggerError(f'{name} is not text, or it is UTF-16: try `encoding="utf-16-le"`')
