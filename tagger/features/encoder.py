"""The encoder: a frozen transformer, whose view of each word in its sentence is a dense feature.

A model holds only the transformer's name and revision, and how to standardise its vectors.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagger.core.arrays import Floats, Ints, split
from tagger.errors import TaggerError
from tagger.features.hub import download

if TYPE_CHECKING:
    from tagger.features.transformer import Transformer

DENSE_STEP = 1 / 64
"""Features are 8-bit counts of this step, because training holds thousands for each token."""

_LENGTH = 12.0  # The length of a typical vector. A binary feature's is 1.


@dataclass(frozen=True, eq=False)
class Encoder:
    name: str
    """A name on the Hugging Face hub, or the absolute path of a folder."""
    revision: str
    """The hub's commit, or `sha256:` and a digest of the folder's weights."""
    mean: Floats  # [dimensions], over the training corpus
    deviation: Floats  # [dimensions]

    def __post_init__(self) -> None:
        shapes_agree = self.mean.shape == self.deviation.shape == (len(self.mean),)
        if not (shapes_agree and np.isfinite(self.mean).all() and (self.deviation > 0).all()):
            raise ValueError("its encoder's means and deviations disagree")

    @classmethod
    def learn(cls, source: str | PathLike[str], words: list[str], bounds: Ints) -> "Encoder":
        """The encoder in a folder or on the hub, standardised for these sentences."""
        transformer = find_transformer(source)
        sums = np.zeros((2, transformer.dimensions))
        for vectors in transformer.vectors(split(words, bounds)):
            vectors = vectors.astype(np.float32)
            sums += vectors.sum(axis=0), np.square(vectors).sum(axis=0)
        mean, mean_square = sums / len(words)
        variance = np.maximum(mean_square - mean**2, 0)
        # In a tiny corpus, a dimension may hardly vary by chance.
        deviation = np.sqrt(variance + (np.median(variance) + 1e-6) / len(words))
        return cls(*transformer.source, mean.astype(np.float32), deviation.astype(np.float32))

    @cached_property
    def transformer(self) -> "Transformer":
        transformer = find_transformer(self.name, self.revision)
        if transformer.dimensions != len(self.mean):
            raise TaggerError(f"the encoder {self.name} is not the one that trained this model")
        return transformer

    def features(self, words: list[str], bounds: Ints) -> Ints:
        """[words, dimensions]: the sentences' standardised vectors, in units of DENSE_STEP."""
        features = np.empty((len(words), len(self.mean)), np.int8)
        scale = _LENGTH / len(self.mean) ** 0.5 / DENSE_STEP / self.deviation
        sentences = self.transformer.vectors(split(words, bounds))
        for start, vectors in zip(bounds.tolist(), sentences, strict=False):
            steps = np.rint((vectors - self.mean) * scale)
            features[start : start + len(vectors)] = steps.clip(-127, 127)
        return features


def find_transformer(source: str | PathLike[str], revision: str | None = None) -> "Transformer":
    """The transformer in a folder or on the hub, at the revision that a model names, if any."""
    if not isinstance(source, str | PathLike):
        raise TaggerError(f"`encoder=` must be a folder or a model's name, not {source!r:.60}")
    _import_transformer(source)
    if revision.startswith("sha256:") if revision else Path(source).is_dir():
        return _load(*_find_folder(Path(source), revision))
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name := str(source)) or Path(name).is_file():
        raise TaggerError(
            f"there is no encoder at {source}: give a folder, or a name on the Hugging Face hub, "
            "such as FacebookAI/roberta-base"
        )
    folder = download(name, revision)
    return _load(folder, name, folder.name)


def _import_transformer(source: object) -> "type[Transformer]":
    try:
        from tagger.features.transformer import Transformer
    except ImportError as error:
        raise TaggerError(
            f"the encoder {source} needs an extra ({error}); in the checkout, run: "
            'pip install ".[encoder]"'
        ) from None
    return Transformer


def _find_folder(folder: Path, revision: str | None) -> tuple[Path, str, str]:
    """A model that has moved finds its encoder's folder by name in the working directory."""
    for path in folder, Path(folder.name):
        weights = [(file, file.stat().st_mtime_ns) for file in sorted(path.glob("*.safetensors"))]
        if revision in (None, found := _digest(*weights)):
            return path.absolute(), str(path.absolute()), found
    raise TaggerError(
        f"this model needs the encoder that was in {folder}, with the weights that it had then "
        f"({revision:.19}): copy that folder there, or into the working directory"
    )


@lru_cache(8)
def _digest(*weights: tuple[Path, int]) -> str:
    """Each file comes with the time of its last change, so that a changed one is read again."""
    digest = hashlib.sha256()
    for path, _ in weights:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


@lru_cache(2)  # Models with the same encoder share it, and the sentences that it remembers.
def _load(folder: Path, name: str, revision: str) -> "Transformer":
    return _import_transformer(name)(folder, (name, revision))
