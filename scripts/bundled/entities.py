"""en-ner: four labelled corpora in one convention, and a teacher's labels on two more."""

import random
import re
from collections.abc import Iterable, Iterator

from bundled import teacher
from bundled.sources import Recipe, Sources, words_of
from tagger.core.corpus import TaggedSentence

TYPES = {"PER": "PER", "ORG": "ORG", "LOC": "LOC"}
TYPES |= {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
LOWER_CASED = 0.1


def recipe(sources: Sources) -> Recipe:
    sentences = [
        *taught(sources.ewt("train"), sources, trust_tags=True),
        *taught(sources.masc(), sources, trust_tags=False),
        *labelled(sources),
        *map(conform, sources.read("uner-english-ewt/en_ewt-ud-dev.iob2")),
    ]
    data = "Universal NER EWT dev, WikiGold, BTC, WNUT-17; model-labelled EWT train and MASC"
    return Recipe(list(with_lower_case(sentences, LOWER_CASED)), "crf", data)


def labelled(sources: Sources) -> Iterator[TaggedSentence]:
    for path in ("wikigold", "wnut17/wnut17train.conll", "wnut17/emerging.dev.conll", "btc"):
        yield from (conform(join_marks(sentence)) for sentence in sources.read(path))


def taught(
    tagged: Iterable[TaggedSentence], sources: Sources, trust_tags: bool
) -> Iterator[TaggedSentence]:
    """The teacher needs capitals, so it is shown each proper noun with one."""
    sentences = list(tagged)
    shown = [
        [word.capitalize() if tag[:3] == "NNP" and word.islower() else word for word, tag in s]
        for s in sentences
    ]
    answers = teacher.label(shown, sources.teacher_cache)
    for sentence, labels in zip(sentences, answers, strict=True):
        found = conform(list(zip(words_of(sentence), labels, strict=True)))
        for start, end in spans(found) if trust_tags else ():
            if not any(tag[:3] == "NNP" for _, tag in sentence[start:end]):
                found[start:end] = [(word, "O") for word, _ in found[start:end]]
        yield found


def conform(sentence: TaggedSentence) -> TaggedSentence:
    """IOB2 with PER, ORG and LOC only. A handle or an address is no entity."""
    result, before = [], None
    for word, label in sentence:
        name = None if "@" in word else TYPES.get(label[2:])
        begins = label[0] == "B" or name != before
        result.append((word, f"{'B' if begins else 'I'}-{name}" if name else "O"))
        before = name
    return result


def join_marks(sentence: TaggedSentence) -> TaggedSentence:
    """BTC parts `@` and `#` from the name that follows."""
    result: TaggedSentence = []
    for word, label in sentence:
        if result and result[-1][0] in ("@", "#") and (word[0].isalnum() or word[0] == "_"):
            mark, marks_label = result.pop()
            word, label = mark + word, marks_label if marks_label[0] == "B" else label
        result.append((word, label))
    return result


def spans(sentence: TaggedSentence) -> list[tuple[int, int]]:
    letters = "".join(label[0] for _, label in sentence)
    return [match.span() for match in re.finditer("BI*", letters)]


def with_lower_case(sentences: list[TaggedSentence], share: float) -> Iterator[TaggedSentence]:
    """Repeat some sentences in lower case, as people write in chat."""
    chance = random.Random(0)
    for sentence in sentences:
        yield sentence
        if chance.random() < share:
            yield [(word.lower(), label) for word, label in sentence]
