"""tagger and its peers, behind one face: `train` writes a model file, and `load` opens it."""

import pickle
import random
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import tagger
from benchmarks.crfsuite import CRFsuite
from benchmarks.datasets import Sentences


@dataclass(frozen=True)
class Ours:
    kind: str = "memm"
    vectors: str | None = None

    @property
    def name(self) -> str:
        return f"`{self.kind}`" + (" with vectors" if self.vectors else "")

    def train(self, sentences: Sentences, path: Path) -> None:
        tagger.train(sentences, self.kind, vectors=self.vectors, progress=False).save(path)

    def load(self, path: Path | str) -> "tagger.Tagger":
        return tagger.load(path)


@dataclass(frozen=True)
class WithRules:
    """One of our models, with a file of rules that is read before the clock starts."""

    rules: Path
    name: str = "rules"

    def load(self, path: Path | str) -> "tagger.Tagger":
        model = tagger.load(path).with_rules(self.rules)
        model.tag_text("Ready")
        return model


@dataclass(frozen=True)
class Nltk:
    name: str

    def train(self, sentences: Sentences, path: Path) -> None:
        from nltk.tag import PerceptronTagger, TnT

        random.seed(0)  # The perceptron shuffles.
        model = TnT(C=True) if self == TNT else PerceptronTagger(load=False)
        model.train(sentences)
        path.write_bytes(pickle.dumps(model))

    def load(self, path: Path) -> Any:
        return pickle.loads(path.read_bytes())


@dataclass(frozen=True)
class Pretrained:
    """`pos_tag` of NLTK or of fastnltk, with NLTK's weights. It is its own model."""

    name: str

    def load(self, _: object) -> "Pretrained":
        self.tag(["Weights", "load", "on", "first", "use"])
        return self

    @property
    def library(self) -> Any:
        return import_module(self.name.lower())

    @property
    def tag(self) -> Any:
        return self.library.pos_tag

    def tag_sents(self, sentences: list[list[str]]) -> Sentences:
        return self.library.pos_tag_sents(sentences)

    def tag_text(self, text: str) -> Sentences:
        """Each line is taken for a sentence, which spares it the work of finding them."""
        tokenize = self.library.word_tokenize
        return self.tag_sents([tokenize(line, preserve_line=True) for line in text.splitlines()])


@dataclass(frozen=True)
class Spacy:
    """The entity recogniser of spaCy's small model."""

    name: str = "spaCy"

    def load(self, _: object) -> SimpleNamespace:
        nlp = import_module("spacy").load("en_core_web_sm", enable=["ner"])
        return SimpleNamespace(entity_table=lambda texts: [doc.ents for doc in nlp.pipe(texts)])


Trainable = Ours | CRFsuite | Nltk
System = Trainable | Pretrained | Spacy | WithRules

MEMM, CRF, HMM = Ours("memm"), Ours("crf"), Ours("hmm")
LBFGS, PA = CRFsuite("lbfgs"), CRFsuite("pa")
TNT, PERCEPTRON = Nltk("NLTK TnT"), Nltk("NLTK perceptron")
NLTK, FASTNLTK = Pretrained("NLTK"), Pretrained("fastnltk")
SPACY = Spacy()
# The product's own list would import numba here, and every case would count that memory.
BUNDLED = ("en-pos", "en-upos", "en", "en-ner", "en-entities")
