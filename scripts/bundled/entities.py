"""en-entities and en-ner: the teacher's entities, and four labelled corpora in one convention."""

import re
from collections.abc import Iterable
from functools import partial
from random import Random

import tagger
from bundled.names import make_name
from bundled.sources import Sources
from bundled.training import corpus_of, finish, train
from bundled.variants import capitals, headline, lower_case, with_variants
from tagger.core.corpus import TaggedSentence

TAUGHT = "model-labelled open text, UD English EWT and GUM"
GOLD = "Universal NER EWT dev, WikiGold"
THREE_TYPES = {"PER": "PER", "ORG": "ORG", "LOC": "LOC"}
THREE_TYPES |= {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC"}  # OntoNotes
THREE_TYPES |= {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}  # WNUT


def ontonotes_model(sources: Sources) -> tagger.Tagger:
    taught = _taught(sources, "ewt-train", "ewt-dev", "gum-train")
    return train(sources, corpus_of(_varied(taught, lower=0.1), TAUGHT))


def three_type_model(sources: Sources) -> tagger.Tagger:
    taught = list(map(three_types, _taught(sources, "ewt-train", "gum-train")))
    chat = _labelled(sources, "wnut-train", "wnut-dev", "btc")
    gold = _labelled(sources, "uner-dev", "wikigold")
    name = f"{GOLD}, WNUT-17 and BTC; {TAUGHT}"
    model = train(sources, corpus_of(_varied(taught + chat + gold, lower=0.25), name))
    return finish(model, corpus_of(_varied(gold, lower=0.25), GOLD), epochs=2)


def entity_labels(sentences: Iterable[TaggedSentence]) -> list[TaggedSentence]:
    """The teacher's sentences without their Penn tags."""
    return [[(word, label) for word, _, label in sentence] for sentence in sentences]


def three_types(sentence: TaggedSentence) -> TaggedSentence:
    """IOB2 with PER, ORG and LOC only.

    As in Universal NER, an entity has no leading `the` or final `'s`, and a handle or an address
    is no entity.
    """
    result, before = [], None
    for i, (word, label) in enumerate(sentence):
        continued = i + 1 < len(sentence) and sentence[i + 1][1][0] == "I"
        article = label[0] == "B" and (word == "the" or (word == "The" and i == 0))
        possessive = word in ("'s", "’s", "'", "’") and not continued
        name = None if article or possessive or "@" in word else THREE_TYPES.get(label[2:])
        begins = label[0] == "B" or name != before
        result.append((word, f"{'B' if begins else 'I'}-{name}" if name else "O"))
        before = name
    return result


def _taught(sources: Sources, *treebanks: str) -> list[TaggedSentence]:
    relabelled = [sentence for name in treebanks for sentence in sources.relabelled(name)]
    return entity_labels(sources.open_text() + relabelled)


def _labelled(sources: Sources, *names: str) -> list[TaggedSentence]:
    """Corpora with their own labels, as PER, ORG and LOC."""
    sentences = (sentence for name in names for sentence in sources.read(name))
    return [_split_names(three_types(_join_marks(sentence))) for sentence in sentences]


def _varied(sentences: list[TaggedSentence], lower: float) -> list[TaggedSentence]:
    """The sentences, some again with another name, and the share `lower` again in lower case."""
    swapped = with_variants(sentences, {partial(_swap_names, Random(0)): 0.2})
    return list(with_variants(swapped, {lower_case: lower, headline: 0.02, capitals: 0.02}))


def _swap_names(chance: Random, sentence: TaggedSentence) -> TaggedSentence:
    """The sentence with a made-up name in the place of one person's."""
    letters = "".join(label[0] if label[2:5] == "PER" else "O" for _, label in sentence)
    if not (people := list(re.finditer("BI*", letters))):
        return sentence
    start, end = chance.choice(people).span()
    end -= end - start > 1 and sentence[end - 1][0] in ("'s", "’s", "'", "’")
    type_ = sentence[start][1][2:]
    name = [(word, f"{'I' if i else 'B'}-{type_}") for i, word in enumerate(make_name(chance))]
    return [*sentence[:start], *name, *sentence[end:]]


def _join_marks(sentence: TaggedSentence) -> TaggedSentence:
    """BTC parts `@` and `#` from the name that follows."""
    result: TaggedSentence = []
    for word, label in sentence:
        if result and result[-1][0] in ("@", "#") and (word[0].isalnum() or word[0] == "_"):
            mark, marks_label = result.pop()
            word, label = mark + word, marks_label if marks_label[0] == "B" else label
        result.append((word, label))
    return result


def _split_names(sentence: TaggedSentence) -> TaggedSentence:
    """Divide names at their hyphens, as EWT does and as the bundled models will."""
    result: TaggedSentence = []
    for word, label in sentence:
        is_compound = label != "O" and re.fullmatch(r"\w+(-\w+)+", word)
        first, *others = re.split("(-)", word) if is_compound else [word]
        result += [(first, label), *((other, f"I{label[1:]}") for other in others)]
    return result
