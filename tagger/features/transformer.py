"""Running a frozen transformer with the `transformers` library. Only this module imports torch."""

import os
import threading
import time
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from tagger.core.arrays import Floats, Ints
from tagger.errors import TaggerError
from tagger.features.conventions import plain_characters
from tagger.features.pieces import adapt_to_words, encodable

_DEPTHS = (1 / 2, 3 / 4, 1)  # The layers that are read, as shares of the transformer's depth.
_LONGEST_WINDOW = 512
_CPU_PIECES, _GPU_PIECES = 512, 8192  # The most in one batch.
_RECENT_WORDS = 1 << 15  # The vectors of this many are remembered: 150 MB for RoBERTa.
_ESCAPES = {"``": '"', "''": '"', "`": "'"}
_ESCAPES |= dict(zip(("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"), "()[]{}", strict=True))

_Sentence = tuple[str, ...]

# A forked worker lacks its parent's threads, and torch would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class _Window(NamedTuple):
    """As much of a sentence as the transformer reads at once."""

    pieces: Ints
    word_ids: Ints


class Transformer:
    """A word's vector joins three layers' states, each averaged over the word's pieces.

    Recent sentences are remembered, so that tagging one and then explaining it encodes it once.
    """

    def __init__(self, folder: Path, source: tuple[str, str]) -> None:
        self.source = source
        """Its name and revision."""
        self._device = torch.accelerator.current_accelerator(True) or torch.device("cpu")
        try:
            self._tokenizer, self.model = _read(folder, self._device)
            self.dimensions: int = self._run([self._windows(("a",))[0].pieces])[0].shape[1]
        except Exception as error:  # The library raises many kinds.
            raise TaggerError(
                f"cannot use {source[0]} as an encoder, which needs config.json, a tokenizer and "
                f"safetensors weights, and no code of its own: {error!s:.300}"
            ) from None
        self._recent: dict[_Sentence, Floats] = {}
        self._held: list[dict[_Sentence, Floats]] = []
        self._lock = threading.Lock()
        self._seconds, self._words = 0.0, 0

    @property
    def seconds_per_word(self) -> float:
        """The processor time that encoding has taken so far, for each word."""
        return self._seconds / max(self._words, 1)

    def vectors(
        self,
        sentences: Iterable[Sequence[str]],
        advance: Callable[[int], None] = lambda words: None,
    ) -> list[Floats]:
        """[words, dimensions] for each sentence, as float16. `advance` is told of words done."""
        keys = list(map(tuple, sentences))
        with self._lock:
            known, start = ChainMap(self._recent, *self._held), time.process_time()
            new = [sentence for sentence in dict.fromkeys(keys) if sentence not in known]
            advance(sum(map(len, keys)) - sum(map(len, new)))
            for sentence, vectors in self._encode(new):
                self._recent[sentence] = vectors
                advance(len(sentence))
            found = [known[sentence] for sentence in keys]
            if new:
                self._seconds += time.process_time() - start
                self._words += sum(map(len, new))
                self._forget_oldest()
        return found

    @contextmanager
    def holding(
        self, sentences: Sequence[Sequence[str]], advance: Callable[[int], None]
    ) -> Iterator[None]:
        """Encode these sentences now, and remember them all until the block ends."""
        held = dict(zip(map(tuple, sentences), self.vectors(sentences, advance), strict=True))
        with self._lock:
            self._held.append(held)
        try:
            yield
        finally:
            with self._lock:
                self._held = [other for other in self._held if other is not held]

    def _forget_oldest(self) -> None:
        excess = sum(map(len, self._recent)) - _RECENT_WORDS
        for sentence in list(self._recent):
            if excess <= 0:
                break
            excess -= len(self._recent.pop(sentence))

    def _encode(self, sentences: list[_Sentence]) -> Iterator[tuple[_Sentence, Floats]]:
        """The sentences are taken in order of length, so that batches need little padding."""
        windows = {sentence: self._windows(sentence) for sentence in sentences}
        sentences = sorted(sentences, key=lambda sentence: len(windows[sentence][0].pieces))
        states = self._states(w.pieces for sentence in sentences for w in windows[sentence])
        for sentence in sentences:
            # The last row collects the special pieces, which belong to no word.
            sums = torch.zeros(len(sentence) + 1, self.dimensions)
            counts = torch.zeros(len(sums))
            for window in windows[sentence]:
                word_ids = torch.from_numpy(window.word_ids)
                sums.index_add_(0, word_ids, next(states))
                counts += torch.bincount(word_ids, minlength=len(sums))
            means = (sums / counts.clamp(min=1)[:, None])[:-1]
            yield sentence, means.clamp(-6e4, 6e4).half().numpy()

    def _windows(self, words: _Sentence) -> list[_Window]:
        first = self._tokenizer.encode(encodable(map(_as_prose, words)), is_pretokenized=True)
        return [
            _Window(
                np.array(window.ids, np.int64),
                np.array([len(words) if i is None else i for i in window.word_ids], np.int64),
            )
            for window in (first, *first.overflowing)
        ]

    def _states(self, windows: Iterable[Ints]) -> Iterator[torch.Tensor]:
        """[pieces, dimensions] for each window. Neighbours are padded to one length, as a batch."""
        room = _CPU_PIECES if self._device.type == "cpu" else _GPU_PIECES
        batch: list[Ints] = []
        for pieces in windows:
            if batch and (len(batch) + 1) * max(len(pieces), *map(len, batch)) > room:
                yield from self._run(batch)
                batch = []
            batch.append(pieces)
        yield from self._run(batch)

    @torch.inference_mode()
    def _run(self, batch: list[Ints]) -> list[torch.Tensor]:
        lengths = [len(pieces) for pieces in batch]
        mask = torch.arange(max(1, *lengths)) < torch.tensor(lengths)[:, None]
        ids = torch.zeros(mask.shape, dtype=torch.long)
        ids[mask] = torch.from_numpy(np.concatenate(batch))
        ids, mask = ids.to(self._device), mask.to(self._device)
        output = self.model(ids, attention_mask=mask.long(), output_hidden_states=True)
        layers = output.hidden_states
        states = torch.cat([layers[round(depth * (len(layers) - 1))][mask] for depth in _DEPTHS], 1)
        return list(torch.split(states.float().cpu(), lengths))


def _as_prose(word: str) -> str:
    """A word without a treebank's escapes, which the transformer never saw in its own training."""
    return _ESCAPES.get(word) or plain_characters(word).replace("\\/", "/")


def _read(folder: Path, device: torch.device) -> tuple[Any, Any]:
    """The tokenizer and the network. Neither the folder's own code nor a pickle is ever run."""
    safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
    with _library_quiet():
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
        model, report = transformers.AutoModel.from_pretrained(
            folder,
            use_safetensors=True,
            dtype=_number_type(device),
            output_loading_info=True,
            **safely,
        )
    # The library fills in for a missing vocabulary or missing weights, which would give nonsense.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("it has no vocabulary")
    if missing := [
        key for key in report["missing_keys"] if not key.startswith(("pooler", "decoder"))
    ]:
        raise ValueError(f"it lacks the weights {min(missing)}")

    # A longer sentence is read in windows that overlap. RoBERTa numbers its positions from 2.
    positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW + 2) - 2
    window = min(_LONGEST_WINDOW, tokenizer.model_max_length, positions)
    adapt_to_words(tokenizer.backend_tokenizer)
    tokenizer.backend_tokenizer.enable_truncation(window, stride=window // 4)
    network = model.get_encoder() if model.config.is_encoder_decoder else model
    return tokenizer.backend_tokenizer, network.to(device)


def _number_type(device: torch.device) -> torch.dtype:
    """bfloat16 is more than twice as fast where the processor has it, and very slow elsewhere."""
    if device.type == "cuda":
        has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_it = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if has_it else torch.float32


@contextmanager
def _library_quiet() -> Iterator[None]:
    """Loading would draw a bar, and list the weights of the heads that are not used."""
    logging: Any = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
