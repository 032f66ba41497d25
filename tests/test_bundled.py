"""The bundled models. Each floor is just under the score in docs/benchmarks.md."""

import re
from functools import cache
from pathlib import Path

import pytest

import tagger
from benchmarks.names import NAMES, names_of, share_found
from bundled.entities import three_types
from bundled.names import ORIGINS
from bundled.variants import capitals, headline, lower_case
from tagger.api.load import BUNDLED
from tagger.models.file import BUNDLE

EWT = "data/ud-english-ewt/en_ewt-ud-test.conllu"
GUM = "data/ud-english-gum/en_gum-open-dev.conllu"
UNIVERSAL_NER = "data/uner-english-ewt/en_ewt-ud-test.iob2"
EDITED_PROSE = Path(__file__).parents[1] / "corpora" / "sample-entities.tsv"

load = cache(tagger.load)


def entities(name, text):
    return [(span.text, span.label) for s in load(name).tag_text(text) for span in s.entities]


def entity_f1(name, gold):
    tagged = load(name).tag_sents([word for word, _ in sentence] for sentence in gold)
    return tagger.evaluate(list(map(three_types, tagged)), gold).f1


def test_they_stay_small_and_store_what_they_share_once():
    assert {path.stem for path in BUNDLE.glob("*.tagger")} == set(BUNDLED)
    assert sum(path.stat().st_size for path in BUNDLE.iterdir()) < 35e6
    assert (BUNDLE / "en-pos.tagger").stat().st_size < 1e4  # Its weights are also those of `en`.


def test_they_tag_plain_english():
    text = "Grace Hopper taught at Vassar College before she moved to Virginia."
    (penn,), (universal,), (full,) = (load(name).tag_text(text) for name in BUNDLED[:3])
    assert " ".join(t.tag for t in penn.tokens) == "NNP NNP VBD IN NNP NNP IN PRP VBD IN NNP ."
    assert [t.tag for t in universal.tokens][:4] == ["PROPN", "PROPN", "VERB", "ADP"]
    assert [t.tag for t in full.tokens] == [t.tag for t in penn.tokens]
    taught = full.tokens[2]
    assert (taught.xpos, taught.upos, taught.lemma) == ("VBD", "VERB", "teach")
    assert "Tense=Past" in taught.feats
    assert entities("en-ner", text) == [
        ("Grace Hopper", "PER"),
        ("Vassar College", "ORG"),
        ("Virginia", "LOC"),
    ]


@pytest.mark.parametrize("verb", ["lived", "lives", "works", "was born", "studies"])
@pytest.mark.parametrize("person", ["Ada Lovelace", "Elon Musk", "Jean-Claude Juncker"])
def test_a_name_is_found_whatever_the_verb(person, verb):
    text = f"{person} {verb} in London."
    assert entities("en-ner", text) == [(person, "PER"), ("London", "LOC")]
    assert entities("en-entities", text) == [(person, "PERSON"), ("London", "GPE")]


def test_dates_and_money():
    assert entities("en-entities", "Elon Musk bought Twitter in 2022 for $44 billion.") == [
        ("Elon Musk", "PERSON"),
        ("Twitter", "ORG"),
        ("2022", "DATE"),
        ("$44 billion", "MONEY"),
    ]
    assert len({label[2:] for label in load("en-entities").labels if label != "O"}) == 18


@pytest.mark.parametrize("group", NAMES)
@pytest.mark.parametrize("name", ["en-ner", "en-entities"])
def test_names_of_every_origin(name, group):
    assert share_found(load(name), group) >= 0.9


def test_the_test_names_are_not_among_those_swapped_into_training():
    swapped = {name for given, family, _ in ORIGINS for name in f"{given} {family}".split()}
    tested = " ".join(name for group in NAMES for name in names_of(group))
    assert not swapped & set(re.findall(r"\w+", tested))


@pytest.mark.parametrize(
    ("name", "rewrite", "least"),
    [
        ("en-ner", list, 0.91),
        ("en-ner", lower_case, 0.86),
        ("en-ner", capitals, 0.86),
        ("en-ner", headline, 0.85),
        ("en-entities", list, 0.89),
        ("en-entities", lower_case, 0.81),
    ],
)
def test_entities_in_edited_prose(name, rewrite, least):
    gold = [rewrite(sentence) for sentence in tagger.read_corpus(EDITED_PROSE)]
    assert entity_f1(name, gold) > least


@pytest.mark.parametrize(("name", "least"), [("en-ner", 0.777), ("en-entities", 0.76)])
def test_entities_in_web_text(shared, name, least):
    assert entity_f1(name, list(tagger.read_corpus(shared / UNIVERSAL_NER))) > least


def test_they_divide_web_text(shared):
    result = tagger.evaluate(
        load("en-pos"), tagger.read_corpus(shared / EWT, label="xpos"), raw=True
    )
    assert result.word_f1 > 0.9941
    assert result.sentence_f1 > 0.895


@pytest.mark.parametrize(
    ("name", "path", "label", "least"),
    [
        ("en-pos", EWT, "xpos", 0.958),
        ("en-pos", GUM, "xpos", 0.973),
        ("en-pos", None, None, 0.956),
        ("en-upos", EWT, "upos", 0.964),
        ("en", EWT, "upos", 0.963),
        ("en", EWT, "feats", 0.96),
        ("en", EWT, "lemma", 0.974),
    ],
)
def test_their_accuracy(shared, name, path, label, least):
    gold = tagger.read_corpus(shared / path if path else "treebank", label=label)
    assert tagger.evaluate(load(name), gold).accuracy > least
