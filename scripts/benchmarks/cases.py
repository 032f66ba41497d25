"""The two things that are measured over and over: training a system, and tagging with it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.datasets import Dataset, score, unlabelled
from benchmarks.measure import Bench, Cost, isolated, measure
from benchmarks.systems import System, Trainable
from benchmarks.texts import Text

# A little work comes before the clock starts, so that imports and compiled code are loaded.
WARM_UP_SENTENCES = 30
WARM_UP_TOKENS = 500


@dataclass(frozen=True)
class Model:
    system: System
    path: Path | str = ""

    def load(self) -> Any:
        return self.system.load(self.path)


@dataclass(frozen=True)
class Trained:
    model: Model
    cost: Cost
    size: int
    score: float


@isolated
def trained(bench: Bench, system: Trainable, dataset: Dataset) -> Trained:
    sentences, path = dataset.read(bench, "train"), bench.new_path()
    system.train(sentences[:WARM_UP_SENTENCES], path)
    cost, _ = measure(bench, lambda: system.train(sentences, path), tokens=sum(map(len, sentences)))
    model, gold = Model(system, path), dataset.read(bench, "test")
    tagged = model.load().tag_sents(unlabelled(gold))
    return Trained(model, cost, path.stat().st_size, score(tagged, gold))


def _sentences(text: Text) -> list[list[str]]:
    return list(text.sentences())


def _one_sentence(text: Text) -> list[str]:
    return list(chain.from_iterable(text.sentences()))


def _rows(text: Text) -> list[str]:
    return text.raw().splitlines()


def _read_tags(results: Iterable[list[Any]]) -> None:
    """Our tokens are made only when they are asked for, so each one's tag is read on the clock."""
    for sentence in chain.from_iterable(results):
        for token in getattr(sentence, "tokens", ()):
            _ = token.tag


def _each(call: Callable[[list[str]], object], sentences: list[list[str]]) -> None:
    for words in sentences:
        call(words)


# How each interface wants its text, and the call that is timed.
INTERFACES: dict[str, tuple[Callable[[Text], Any], Callable[[Any, Any], object]]] = {
    "tag_sents": (_sentences, lambda model, given: model.tag_sents(given)),
    "tag_sents, jobs=2": (_sentences, lambda model, given: model.tag_sents(given, jobs=2)),
    "tag_text": (Text.raw, lambda model, given: _read_tags([model.tag_text(given)])),
    "tag_text, a sentence a call": (_rows, lambda model, x: _read_tags(map(model.tag_text, x))),
    "tag_texts": (_rows, lambda model, given: _read_tags(model.tag_texts(given))),
    "token_table": (_rows, lambda model, given: model.token_table(given)),
    "entity_table": (_rows, lambda model, given: model.entity_table(given)),
    "tag": (_sentences, lambda model, given: _each(model.tag, given)),
    "marginals": (_sentences, lambda model, given: _each(model.marginals, given)),
    "nbest, n=5": (_sentences, lambda model, given: _each(partial(model.nbest, n=5), given)),
    "explain": (_sentences, lambda model, given: _each(partial(model.explain, i=0), given)),
    "trellis": (_sentences, lambda model, given: _each(model.trellis, given)),
    "tag, one long sentence": (_one_sentence, lambda model, given: model.tag(given)),
    "marginals, one long sentence": (_one_sentence, lambda model, given: model.marginals(given)),
}


@isolated
def tagging_cost(bench: Bench, model: Model, interface: str, text: Text) -> Cost:
    """Each run has a freshly loaded model, which has cached nothing about the text's words."""
    given, call = INTERFACES[interface]
    call(model.load(), given(text.sized(WARM_UP_TOKENS)))
    return measure(bench, call, lambda: (model.load(), given(text)), text.tokens)[0]
