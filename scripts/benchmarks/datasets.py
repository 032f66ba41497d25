"""The tagged corpora, with their splits."""

from dataclasses import dataclass
from typing import Literal

import tagger
from benchmarks.measure import Bench

Split = Literal["train", "test"]
Sentences = list[list[tuple[str, ...]]]

ENGLISH_VECTORS = "google-bert/bert-base-cased"
MULTILINGUAL_VECTORS = "google-bert/bert-base-multilingual-cased"


@dataclass(frozen=True)
class Dataset:
    name: str
    train: str
    test: str
    label: str | None = None
    vectors: str = ENGLISH_VECTORS
    step: int = 1
    """Train on every `step`th sentence."""

    def source(self, bench: Bench, split: Split) -> str:
        return getattr(self, split).format(data=bench.data)

    def read(self, bench: Bench, split: Split) -> Sentences:
        """As plain lists, which is how every peer takes them."""
        corpus = tagger.read_corpus(self.source(bench, split), label=self.label)
        return list(corpus[:: self.step] if split == "train" else corpus)


def _splits(pattern: str, train: str = "train", test: str = "test") -> tuple[str, str]:
    return pattern % train, pattern % test


_EWT = _splits("{data}/ud-english-ewt/en_ewt-ud-%s.conllu")

TREEBANK = Dataset("treebank", *_splits("treebank:%s"))
WHOLE_TREEBANK = Dataset("treebank, all of it", train="", test="treebank")
BROWN = Dataset("Brown", *_splits("brown:%s"))
EWT_UPOS = Dataset("EWT UPOS", *_EWT, label="upos")
EWT_XPOS = Dataset("EWT XPOS", *_EWT, label="xpos")
SEQUOIA = Dataset("Sequoia", *_splits("{data}/ud-french-sequoia/fr_sequoia-ud-%s.conllu"))
EWT_ENTITIES = Dataset("Universal NER EWT", "", "{data}/uner-english-ewt/en_ewt-ud-test.iob2")
SPANISH = Dataset("Spanish", *_splits("conll2002-es:%s"), vectors=MULTILINGUAL_VECTORS)
DUTCH = Dataset("Dutch", *_splits("conll2002-nl:%s"), vectors=MULTILINGUAL_VECTORS)
CHUNKS = Dataset("CoNLL-2000", *_splits("conll2000:%s"))
WNUT = Dataset(
    "WNUT-17", *_splits("{data}/wnut17/%s", "wnut17train.conll", "emerging.test.annotated")
)


def unlabelled(sentences: Sentences) -> list[list]:
    """Each token's word, or (word, part of speech) where the corpus has that column."""
    return [[t[0] if len(t) == 2 else t[:-1] for t in sentence] for sentence in sentences]


def score(tagged: Sentences, gold: Sentences) -> float:
    """F1 for span labels, and otherwise accuracy."""
    return tagger.evaluate(tagged, gold).score
