"""The corpora that a bundled model may learn from."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import tagger
from tagger.core.corpus import Corpus, TaggedSentence
from tagger.io.named import CORPORA

VECTORS = "google-bert/bert-base-cased"


class Recipe(NamedTuple):
    sentences: list[TaggedSentence]
    kind: str
    data: str
    column: str | None = None
    finish: Corpus | None = None
    """Training ends with a few epochs on this alone."""


@dataclass(frozen=True)
class Sources:
    folder: Path
    teacher_cache: Path

    def read(self, path: str, **options: Any) -> Corpus:
        return tagger.read_corpus(self.folder / path, **options)

    def ewt(self, split: str, label: str = "xpos") -> Corpus:
        return self.read(f"ud-english-ewt/en_ewt-ud-{split}.conllu", label=label)

    def masc(self) -> Corpus:
        """MASC without its Wall Street Journal files, which are in the treebank sample."""
        files = r"(spoken|written)/(?!wsj_).*\.txt"
        CORPORA["masc-without-wsj"] = replace(CORPORA["masc"], files=files)
        return tagger.read_corpus("masc-without-wsj")


def words_of(sentence: TaggedSentence) -> list[str]:
    return [token[0] for token in sentence]
