"""en-pos and en-upos: EWT, and MASC brought to EWT's conventions."""

import re
from collections.abc import Iterator
from functools import cache

import tagger
from bundled.sources import VECTORS, Recipe, Sources, words_of
from tagger.core.corpus import Corpus, TaggedSentence
from tagger.features.wordlists import BOUND_PREFIXES

DATA = "UD English EWT train and dev; model-labelled MASC"
PLAUSIBLE = 0.15
"""MASC's own tag stands where a model of EWT gives it at least this probability."""


def penn(sources: Sources) -> Recipe:
    gold = sources.ewt("train") + sources.ewt("dev")
    return Recipe([*gold, *_masc(sources)], "memm", DATA, "xpos", gold)


def universal(sources: Sources) -> Recipe:
    """A tagger that also sees the Penn tags carries MASC's over to UPOS."""
    penn_tags, gold = (sources.ewt("train", x) + sources.ewt("dev", x) for x in ("xpos", "upos"))
    both = [
        [(*token, upos) for token, (_, upos) in zip(*pair, strict=True)]
        for pair in zip(penn_tags, gold, strict=True)
    ]
    converted = tagger.train(both, "crf").tag_sents(_masc(sources))
    silver = [[(word, upos) for word, _, upos in sentence] for sentence in converted]
    return Recipe([*gold, *silver], "memm", DATA, "upos", gold)


@cache
def _masc(sources: Sources) -> list[TaggedSentence]:
    judge = tagger.train(sources.ewt("train") + sources.ewt("dev"), "crf", vectors=VECTORS)
    return list(reconcile(sources.masc(), judge, PLAUSIBLE))


def reconcile(masc: Corpus, judge: tagger.Tagger, plausible: float) -> Iterator[TaggedSentence]:
    """Keep MASC's tags where the judge finds them plausible, and let it fill in the rest."""
    for number, sentence in enumerate(masc):
        # Users bring compounds both ways: split, as in EWT, and whole, as in the Penn Treebank.
        tokens = list(_split_compounds(sentence)) if number % 2 else sentence
        words = words_of(tokens)
        odds = judge.marginals(words)
        fixed = {
            i: tag
            for i, (word, tag) in enumerate(tokens)
            if odds[i].get(tag, 0) >= plausible and _same_convention(word, tag)
        }
        yield judge.tag(words, fixed=fixed)


def _split_compounds(sentence: TaggedSentence) -> Iterator[tuple[str, ...]]:
    for word, tag in sentence:
        if re.fullmatch(r"\w+(-\w+)+", word) and word.split("-")[0].lower() not in BOUND_PREFIXES:
            yield from ((part, "") for part in re.split("(-)", word))
        else:
            yield word, tag


def _same_convention(word: str, tag: str) -> bool:
    """MASC has TO for the preposition too, and its own tags for marks."""
    return tag != "TO" and any(map(str.isalnum, word))
