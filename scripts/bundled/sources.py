"""The text that the bundled models learn from, with people's labels or with the teacher's."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import tagger
from bundled import teacher
from bundled.teacher import Passage
from tagger.core.corpus import Corpus, TaggedSentence

S = TypeVar("S", bound=Sized)

CORPORA = {
    "ewt-train": "ud-english-ewt/en_ewt-ud-train.conllu",
    "ewt-dev": "ud-english-ewt/en_ewt-ud-dev.conllu",
    "gum-train": "ud-english-gum/en_gum-open-train.conllu",
    "uner-dev": "uner-english-ewt/en_ewt-ud-dev.iob2",
    "wikigold": "wikigold",
    "wnut-train": "wnut17/wnut17train.conll",
    "wnut-dev": "wnut17/emerging.dev.conll",
    "btc": "btc",
}
OPEN_TEXT = {
    "wikinews": 300_000,
    "ntrex": 60_000,
    "onestop": 200_000,
    "wikipedia-gap": 350_000,
    "wikipedia-sentences": 171_066,
    "oanc-travel": 40_000,
    "oanc-government": 40_000,
    "oanc-911report": 70_000,
    "oanc-nonfiction": 30_000,
    "oanc-plos": 20_000,
    "oanc-biomed": 10_000,
    "fiction": 100_000,
    "dialogues": 20_000,
}
"""The most tokens that the teacher labels from each file of raw text."""

NEWS_AND_WIKIPEDIA = ("wikinews", "ntrex", "onestop", "wikipedia-gap")
PASSAGE_TOKENS = 100
_NO_SPACE_AFTER = ("(", "[", "$", "“", "-")
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]”]+|n['’]t|['’](s|d|m|ll|re|ve)?|-", re.IGNORECASE)


@dataclass(frozen=True)
class Sources:
    """The teacher's sentences are lists of (word, Penn tag, OntoNotes entity label)."""

    folder: Path
    cache: Path

    def read(self, name: str, **options: Any) -> Corpus:
        """One of `CORPORA`, with its own labels."""
        return tagger.read_corpus(self.folder / CORPORA[name], **options)

    def relabelled(self, name: str) -> list[TaggedSentence]:
        """One of `CORPORA`, with the teacher's labels."""
        labelled = teacher.label(self._corpus_passages(name), self.cache / f"{name}.jsonl")
        return [sentence for _, sentence in labelled]

    def open_text(self, split: str = "train") -> list[TaggedSentence]:
        """The raw text with the teacher's labels. The splits are `train`, `dev` and `test`."""
        sentences = []
        for name in OPEN_TEXT:
            labelled = teacher.label(self._open_passages(name), self.cache / f"{name}.jsonl")
            # Training's lexicon features need the sentences of a document to be side by side.
            labelled.sort(key=lambda pair: pair[0])
            sentences += [s for document, s in labelled if _split_of(name, document) == split]
        return sentences

    def _corpus_passages(self, name: str) -> Iterator[Passage]:
        chosen = map(words_of, self.read(name))
        if name.endswith("train"):  # The teacher is slow, and these are wanted for their names.
            chosen = (words for words in chosen if any(map(_is_capitalised, words[1:])))
        for sentences in _in_passages(chosen):
            words = [word for sentence in sentences for word in sentence]
            spaces = [
                word not in _NO_SPACE_AFTER and not _NO_SPACE_BEFORE.fullmatch(following)
                for word, following in zip(words, [*words[1:], ""], strict=True)
            ]
            yield Passage(name, sentences, spaces)

    def _open_passages(self, name: str) -> Iterator[Passage]:
        """A random sample of a file's passages, divided into words as the bundled models do."""
        model, passages = tagger.load("en-pos"), []
        with gzip.open(self.folder / "open-text" / f"{name}.jsonl.gz") as file:
            for record in map(json.loads, file):
                text = record["text"]
                for sentences in _in_passages(s.tokens for s in model.tag_text(text)):
                    words = [[token.text for token in sentence] for sentence in sentences]
                    spaces = [text[t.end : t.end + 1].isspace() for s in sentences for t in s]
                    passages.append(Passage(record["id"], words, spaces))
        Random(0).shuffle(passages)
        tokens = 0
        for passage in passages:
            tokens += len(passage.spaces)
            if tokens <= OPEN_TEXT[name]:
                yield passage


def words_of(sentence: TaggedSentence) -> list[str]:
    return [token[0] for token in sentence]


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() and word != "I"


def _split_of(name: str, document: str) -> str:
    """One news or Wikipedia document in twenty is for choosing recipes, and one for testing."""
    held_out = {0: "test", 1: "dev"} if name in NEWS_AND_WIKIPEDIA else {}
    return held_out.get(zlib.crc32(document.encode()) % 20, "train")


def _in_passages(sentences: Iterable[S]) -> Iterator[list[S]]:
    passage: list[S] = []
    for sentence in sentences:
        if passage and sum(map(len, passage)) + len(sentence) > PASSAGE_TOKENS:
            yield passage
            passage = []
        passage.append(sentence)
    if passage:
        yield passage
