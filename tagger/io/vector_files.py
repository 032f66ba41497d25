"""Reading word vectors: from a text file, or from a transformer's input-embedding table."""

import json
import re
from functools import cache, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from tagger.core.arrays import Floats
from tagger.errors import TaggerError
from tagger.features.conventions import plain_characters
from tagger.features.vectors import CONTINUES, Vectors
from tagger.io.sources import open_text

_EMBEDDING_NAMES = r"(^|\.)(word_embeddings|embed_tokens|tok_embeddings|wte|shared)\.weight$"
_FLOAT_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


def read_vectors(source: str | PathLike[str]) -> Vectors:
    """Read a word2vec, GloVe or fastText text file, or a transformer by its folder or hub name."""
    if not isinstance(source, str | PathLike):
        raise TaggerError(f"vectors must be a path or a model's name, not {source!r:.60}")
    path = Path(source)
    if not path.exists():
        looks_like_file = path.suffix in (".txt", ".vec", ".gz", ".bin") or path.parent.is_dir()
        if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", str(source)) or looks_like_file:
            raise TaggerError(
                f"there are no vectors at {source}: give a file, a folder, or a full name on the "
                "Hugging Face hub, such as google-bert/bert-base-cased"
            )
        path = _download(str(source))
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(1)  # A comparison trains many models with the same vectors.
def _read(path: Path, modified: int) -> Vectors:
    if not path.is_dir():
        return Vectors.compress(*_read_text(path))
    try:
        return _read_transformer(path)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise TaggerError(
            f"cannot read a transformer from {path}, which needs tokenizer.json or vocab.txt and "
            f"safetensors weights: {error}"
        ) from None


def _read_text(path: Path) -> tuple[list[str], Floats]:
    rows: dict[str, Floats] = {}
    size = 0
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            fields = re.split(r"[ \t]+", line.strip(" \t\r\n"), maxsplit=1)
            if len(fields) == 1 and not fields[0]:
                continue
            values = fields[-1].split()
            if not size and len(values) == 1 and fields[0].isdigit() and values[0].isdigit():
                size = int(values[0])  # word2vec's header: words, dimensions
                continue
            size = size or len(values)
            # GloVe's larger files have a few words with spaces in them.
            word, values = " ".join([fields[0], *values[:-size]]), values[-size:]
            try:
                row = np.array(values, np.float32)
                if len(row) != size or not np.isfinite(row).all() or re.search(r" -?\d*\.\d", word):
                    raise ValueError
            except ValueError:
                raise TaggerError(f"{path}:{number}: expected a word and {size} numbers") from None
            rows.setdefault(plain_characters(word), row)
    if len(rows) < 2:
        raise TaggerError(f"{path} holds no word vectors")
    return list(rows), np.stack(list(rows.values()))


@cache
def _download(name: str) -> Path:
    try:
        import huggingface_hub
    except ImportError:
        raise TaggerError(
            'downloading vectors needs an extra; in the checkout, run: pip install ".[vectors]"'
        ) from None
    try:
        wanted = ["tokenizer.json", "tokenizer_config.json", "vocab.txt", "model*.safetensors"]
        return Path(huggingface_hub.snapshot_download(name, allow_patterns=wanted))
    except Exception as error:  # Its own errors, and those of whichever HTTP client it uses.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise TaggerError(
            f"{name} is no file here, and the hub did not give it: {reason}"
        ) from None


def _read_transformer(folder: Path) -> Vectors:
    pieces, lower_case = _read_pieces(folder)
    table = _read_embeddings(folder)
    special = re.compile(r"\[\w+\]|<[\w/|]+>|(##)?")
    usable = {piece: row for piece, row in pieces.items() if not special.fullmatch(piece)}
    rows = table[list(usable.values())]
    if rows.dtype == np.uint16:  # bfloat16 is the top half of a float32.
        rows = (rows.astype(np.uint32) << 16).view(np.float32)
    return Vectors.compress(list(usable), rows.astype(np.float32), lower_case)


def _read_pieces(folder: Path) -> tuple[dict[str, int], bool]:
    """Each piece's row, with the pieces of every family of tokenizers spelled as WordPiece does."""
    if not (folder / "tokenizer.json").exists():
        lines = (folder / "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
        pieces = {piece: row for row, piece in enumerate(lines)}
    else:
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        pieces = tokenizer["model"]["vocab"]
        if isinstance(pieces, list):  # Unigram: [piece, score]
            pieces = {piece: row for row, (piece, _) in enumerate(pieces)}
        if "ByteLevel" in json.dumps(tokenizer["pre_tokenizer"]):
            pieces = {_from_byte_level(piece): row for piece, row in pieces.items()}
        if not any(piece.startswith(CONTINUES) and piece[2:].isalpha() for piece in pieces):
            pieces = {_as_word_piece(piece): row for piece, row in pieces.items()}
    capitalised = sum(piece.istitle() for piece in pieces)
    return pieces, capitalised * 100 < len(pieces)


def _as_word_piece(piece: str) -> str:
    return piece[1:] if piece[:1] in "▁ " else CONTINUES + piece


def _from_byte_level(piece: str) -> str:
    """Byte-level BPE writes printable bytes as themselves, and numbers the others from U+0100."""
    try:
        return bytes(_UNPRINTABLE[ord(c) - 256] if ord(c) > 255 else ord(c) for c in piece).decode()
    except (UnicodeDecodeError, IndexError):  # Part of a character.
        return ""


_UNPRINTABLE = [*range(33), *range(127, 161), 173]


def _read_embeddings(folder: Path) -> Any:
    """A safetensors file is the length of a JSON header, that header, and the tensors' bytes."""
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(length, path.stat().st_size)))
        for name, tensor in header.items():
            if re.search(_EMBEDDING_NAMES, name):
                kind, offset = _FLOAT_TYPES[tensor["dtype"]], 8 + length + tensor["data_offsets"][0]
                return np.memmap(path, kind, "r", offset, tuple(tensor["shape"]))
    raise LookupError("found no input-embedding table")
