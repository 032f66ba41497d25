"""Reading word vectors: from a file of them, or from a transformer's input-embedding table."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from io import BufferedIOBase, TextIOWrapper
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from tagger.core.arrays import Floats
from tagger.errors import TaggerError
from tagger.features.conventions import plain_characters
from tagger.features.hub import download
from tagger.features.pieces import adapt_to_words, divide
from tagger.features.vectors import Vectors

_EMBEDDING_NAMES = r"(^|\.)(word_embeddings|embed_tokens|tok_embeddings|wte|shared)\.weight$"
_FLOAT_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def read_vectors(source: str | PathLike[str] | Vectors) -> Vectors:
    """Read a word2vec, GloVe or fastText file, or a transformer by its folder or hub name."""
    if isinstance(source, Vectors):
        return source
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
        path = download(str(source))
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(1)  # A comparison trains many models with the same vectors.
def _read(path: Path, modified: int) -> Vectors:
    if path.is_dir():
        return _read_transformer(path)
    rows: dict[str, Floats] = {}
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            for word, row in _records(file, path):
                rows.setdefault(plain_characters(word), row)
    except (OSError, EOFError, zlib.error) as error:
        raise TaggerError(f"cannot read {path}: {error}") from None
    if len(rows) < 2:
        raise TaggerError(f"{path} holds no word vectors")
    return Vectors.compress(list(rows), np.stack(list(rows.values())))


def _records(file: Any, path: Path) -> Iterator[tuple[str, Floats]]:
    """word2vec's binary format has a header of text, and then bytes that no text holds."""
    start = file.read(4096)
    file.seek(0)
    if start.startswith(_FASTTEXT_MAGIC):
        raise TaggerError(f"{path} is a whole fastText model: give the .vec file that goes with it")
    is_binary = _CONTROL_BYTE.search(start)
    if is_binary and re.match(rb"\d+ \d+\s*\n", start):
        return _binary_records(file, path)
    if is_binary:
        raise TaggerError(
            f"{path} is neither UTF-8 text nor in word2vec's binary format: unpack or save the "
            "vectors as one of those. For a transformer, give its folder"
        )
    return _text_records(file, path)


def _binary_records(file: BufferedIOBase, path: Path) -> Iterator[tuple[str, Floats]]:
    """Each record is a word, a space, and 32-bit floats. word2vec may cut a word in a character."""
    count, size = map(int, file.readline().split())
    for number in range(1, count + 1):
        word = b"".join(takewhile(lambda byte: byte != b" ", iter(lambda: file.read(1), b"")))
        data = file.read(4 * min(size, 1 << 20))
        if len(data) != 4 * size or not np.isfinite(row := np.frombuffer(data, "<f4")).all():
            raise TaggerError(f"{path} is truncated or damaged at word {number:,} of {count:,}")
        yield word.lstrip(b"\n").decode(errors="replace"), row


def _text_records(file: Any, path: Path) -> Iterator[tuple[str, Floats]]:
    size = 0
    for number, line in enumerate(TextIOWrapper(file, "utf-8-sig", "surrogateescape"), 1):
        fields = re.split(r"[ \t]+", line.strip(" \t\r\n"), maxsplit=1)
        if fields == [""]:
            continue
        values = fields[-1].split()
        if not size and len(values) == 1 and fields[0].isdecimal() and values[0].isdecimal():
            size = int(values[0])  # word2vec's header: words, dimensions
            continue
        size = size or len(values)
        # GloVe's larger files have a few words with spaces in them.
        word, values = " ".join([fields[0], *values[:-size]]), values[-size:]
        if re.search("[\udc80-\udcff]", word):
            raise TaggerError(f"{path}:{number}: this is not UTF-8 text; save the file as UTF-8")
        try:
            row = np.array(values, np.float32)
            if len(row) != size or not np.isfinite(row).all() or re.search(r" -?\d*\.\d", word):
                raise ValueError
        except ValueError:
            raise TaggerError(f"{path}:{number}: expected a word and {size} numbers") from None
        yield word, row


def _read_transformer(folder: Path) -> Vectors:
    try:
        tokenizer = _read_tokenizer(folder)
        words = _whole_words(tokenizer)
        table = _read_embeddings(folder)[: len(words)]
        if table.dtype == np.uint16:  # bfloat16 is the top half of a float32.
            table = np.left_shift(table, 16, dtype=np.uint32).view(np.float32)
        return Vectors.compress(words, table, tokenizer=tokenizer.to_str())
    except Exception as error:  # The tokenizers library raises nothing more specific.
        raise TaggerError(
            f"cannot read a transformer from {folder}, which needs tokenizer.json or vocab.txt and "
            f"safetensors weights: {error}"
        ) from None


def _read_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    if (folder / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    else:  # These are the steps and the defaults of transformers' BertTokenizer.
        path = folder / "tokenizer_config.json"
        options = json.loads(path.read_bytes()) if path.exists() else {}
        tokenizer = Tokenizer(models.WordPiece.from_file(str(folder / "vocab.txt")))
        pieces = tokenizer.get_vocab()
        lacks_capitals = 100 * sum(map(str.istitle, pieces)) < len(pieces)
        tokenizer.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=options.get("tokenize_chinese_chars", True),
            strip_accents=options.get("strip_accents"),
            lowercase=options.get("do_lower_case", lacks_capitals),
        )
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    adapt_to_words(tokenizer)
    return tokenizer


def _whole_words(tokenizer: Any) -> list[str]:
    """For each piece, the word that is divided into that piece alone, or ""."""
    count = max(tokenizer.get_vocab().values()) + 1
    words = [tokenizer.decode([number]).strip() for number in range(count)]
    pieces, word_ids = divide(tokenizer, words)
    is_alone = np.bincount(word_ids)[word_ids] == 1
    whole = set(pieces[is_alone & (pieces == word_ids)].tolist())
    return [word if number in whole else "" for number, word in enumerate(words)]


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
