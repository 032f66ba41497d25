"""The settings that all the bundled models are trained with."""

from dataclasses import replace

import tagger
from bundled.sources import Sources
from bundled.vectors import shared_vectors
from tagger.core.corpus import Corpus, TaggedSentence

PENALTIES = {"l1": 0.6, "l2": 0.5}  # These halve the weights, and cost nothing on the dev sets.


def corpus_of(sentences: list[TaggedSentence], name: str, column: str = "") -> Corpus:
    """A corpus with the name and the column that `tagger inspect` will show."""
    corpus = replace(Corpus.of(sentences), name=name)
    return corpus.relabelled(corpus.labels, corpus.label_ids, column)


def train(sources: Sources, corpus: Corpus, epochs: int = 8) -> tagger.Tagger:
    vectors = shared_vectors(sources.cache)
    return tagger.train(corpus, "crf", vectors=vectors, epochs=epochs, **PENALTIES)


def finish(model: tagger.Tagger, gold: Corpus, epochs: int) -> tagger.Tagger:
    """End on people's labels, since the teacher's pull away from their conventions."""
    return tagger.train(gold, init=model, epochs=epochs, **PENALTIES)
