"""The bundled models."""

from pathlib import Path

import pytest

import tagger

EWT = "data/ud-english-ewt/en_ewt-ud-test.conllu"


def test_together_they_stay_small():
    files = list((Path(tagger.__file__).parent / "data").glob("*.tagger"))
    assert len(files) == 3
    assert sum(file.stat().st_size for file in files) < 25e6


def test_they_tag_plain_english():
    text = "Grace Hopper taught at Vassar College before she moved to Virginia."
    (penn,), (universal,), (named,) = (
        tagger.load(name).tag_text(text) for name in ("en-pos", "en-upos", "en-ner")
    )
    assert " ".join(t.tag for t in penn.tokens) == "NNP NNP VBD IN NNP NNP IN PRP VBD IN NNP ."
    assert [t.tag for t in universal.tokens][:4] == ["PROPN", "PROPN", "VERB", "ADP"]
    assert [(entity.text, entity.label) for entity in named.entities] == [
        ("Grace Hopper", "PER"),
        ("Vassar College", "ORG"),
        ("Virginia", "LOC"),
    ]


@pytest.mark.parametrize(
    ("name", "path", "label", "least"),
    [
        ("en-pos", EWT, "xpos", 0.952),
        ("en-upos", EWT, "upos", 0.959),
        ("en-ner", "data/uner-english-ewt/en_ewt-ud-test.iob2", None, 0.62),
    ],
)
def test_their_scores(shared, name, path, label, least):
    result = tagger.evaluate(tagger.load(name), tagger.read_corpus(shared / path, label=label))
    assert (result.f1 or result.accuracy) > least
