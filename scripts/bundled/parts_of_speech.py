"""en-pos, en-upos and en: the teacher's tags on open text, and then the treebanks."""

import tagger
from bundled.sources import CORPORA, Sources
from bundled.training import corpus_of, finish, train
from bundled.variants import capitals, headline, lower_case, with_variants
from tagger.core.corpus import Corpus, TaggedSentence

TREEBANKS = ("ewt-train", "ewt-dev", "gum-train")
GOLD = "UD English EWT and GUM"
ALL_DATA = f"{GOLD}; model-labelled open text"

_BRACKETS = {"[": "-LRB-", "]": "-RRB-"}  # The teacher calls these XX, which is "unintelligible".


def penn(sources: Sources) -> tagger.Tagger:
    return _train(sources, _treebanks(sources, "xpos"), _taught(sources), "xpos")


def universal(sources: Sources) -> tagger.Tagger:
    """A tagger that also sees the Penn tags carries the teacher's over to UPOS."""
    gold = _treebanks(sources, "upos")
    both = [
        [(*token, upos) for token, (_, upos) in zip(*pair, strict=True)]
        for pair in zip(_treebanks(sources, "xpos"), gold, strict=True)
    ]
    converted = tagger.train(both, "crf").tag_sents(_taught(sources))
    return _train(sources, gold, [[(word, tag) for word, _, tag in s] for s in converted], "upos")


def all_columns(sources: Sources) -> Corpus:
    """What `en` learns its other columns from."""
    paths = [sources.folder / CORPORA[name] for name in TREEBANKS]
    return tagger.read_corpus(paths, label=["xpos", "upos", "feats", "lemma"])


def _train(
    sources: Sources, gold: list[TaggedSentence], taught: list[TaggedSentence], column: str
) -> tagger.Tagger:
    model = train(sources, corpus_of(_varied(gold + taught), ALL_DATA, column))
    return finish(model, corpus_of(gold, GOLD, column), epochs=3)


def _treebanks(sources: Sources, column: str) -> list[TaggedSentence]:
    return [sentence for name in TREEBANKS for sentence in sources.read(name, label=column)]


def _taught(sources: Sources) -> list[TaggedSentence]:
    """The open text with the teacher's Penn tags. Every third sentence keeps compounds whole."""
    tagged = ([(w, _BRACKETS.get(w, tag)) for w, tag, _ in s] for s in sources.open_text())
    known = set(sources.read("ewt-train", label="xpos").labels)
    usable = (sentence for sentence in tagged if all(tag in known for _, tag in sentence))
    return [s if i % 3 else _whole_compounds(s) for i, s in enumerate(usable)]


def _varied(sentences: list[TaggedSentence]) -> list[TaggedSentence]:
    return list(with_variants(sentences, {lower_case: 0.03, headline: 0.02, capitals: 0.01}))


def _whole_compounds(sentence: TaggedSentence) -> TaggedSentence:
    """Hyphenated words as one token, as the Penn Treebank has them and many users bring them."""
    result: TaggedSentence = []
    for i, (word, tag) in enumerate(sentence):
        if len(result) > 1 and result[-1] == ("-", "HYPH") and word.isalpha():
            word = f"{result[-2][0]}-{word}"
            following = sentence[i + 1][1] if i + 1 < len(sentence) else ""
            if tag[:3] != "NNP" and tag != "CD":
                modifies = following[:2] in ("NN", "JJ") or tag in ("VBN", "VBG")
                tag = "JJ" if modifies else "NN" if tag in ("RP", "IN") else tag
            del result[-2:]
        result.append((word, tag))
    return result
