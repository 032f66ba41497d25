"""Continued training refuses another tag set, and keeps the types that the new data leaves out."""

from itertools import product

import pytest

import tagger
from tagger import TaggerError
from tagger.features import word_form
from tagger.training.learner import Learner

TEXTS = [
    "Helen Ward planted {} in Ireland last spring .",
    "Siemens ships {} to Brazil .",
    "We watered the {} before Peter Novak arrived .",
]


def labelled(text, labels):
    return [(word, labels.get(word, "O")) for word in text.split()]


def entities(model, text):
    return {(span.text, span.label) for s in model.tag_text(text) for span in s.entities}


@pytest.mark.parametrize(
    "also", [{}, {"Ireland": "B-LOC", "Brazil": "B-LOC"}], ids=["a new type", "and one old type"]
)
@pytest.mark.parametrize("prefix", ["B-", "U-"])
def test_types_that_the_new_data_never_uses_are_kept(also, prefix):
    plants = ["clover", "tulips", "barley", "ferns", "mint"]
    labels = dict.fromkeys(plants, f"{prefix}PLANT") | also
    more = [labelled(text.format(plant), labels) for text in TEXTS for plant in plants]
    model = tagger.train(more, init="en-ner", dev=more)
    assert entities(model, "Mary Jones planted barley in Spain last spring.") == {
        ("Mary Jones", "PER"),
        ("barley", "PLANT"),
        ("Spain", "LOC"),
    }


def test_sentences_without_spans_still_correct_the_model():
    text = "We flew to Paris on Monday ."
    assert not entities(tagger.train([labelled(text, {})] * 20, init="en-ner"), text)


@pytest.mark.parametrize("name", ["PERSON", "per", "Persona"])
def test_an_old_type_under_another_name_is_refused(name):
    more = [labelled("I met Helen Ward there .", {"Helen": f"B-{name}", "Ward": f"I-{name}"})]
    with pytest.raises(TaggerError, match=f"(?s)another tag set.*B-{name}.*B-PER"):
        tagger.train(more, init="en-ner")


def test_a_new_type_with_a_similar_name_is_not():
    more = [labelled("It rose by 5 % .", {"5": "B-PERCENT", "%": "I-PERCENT"})]
    assert "B-PERCENT" in tagger.train(more, init="en-ner").labels


@pytest.mark.parametrize("kind", ["hmm", "memm"])
@pytest.mark.parametrize(
    "rename",
    [
        str.lower,
        lambda tag: tag[:1],
        lambda tag: {"DT": "AT", "PRP": "PPS", "VBD": "V"}.get(tag, tag),
    ],
)
def test_another_tag_set_is_refused_and_both_are_shown(trained, sample, kind, rename):
    more = [[(word, rename(tag)) for word, tag in sentence] for sentence in sample[300:]]
    with pytest.raises(TaggerError, match=f"(?s)new data:.* {rename('DT')} .*old model:.* DT "):
        tagger.train(more, init=trained(kind))


def test_a_gazetteer_can_be_added(trained, tmp_path):
    words = list(map("".join, product("bdklm", "aeio", "nrstv")))
    towns = dict.fromkeys(words[::3], "B-TOWN")
    more = [labelled(f"we saw {word} today", towns) for word in words]
    model = tagger.train(more, init=trained("crf", True), gazetteers={"town": [*towns, "quux"]})
    model.save(tmp_path / "towns.tagger")
    again = tagger.train(more, init=tmp_path / "towns.tagger", gazetteers={"other": ["today"]})
    for each in model, again:
        assert entities(each, "we saw quux today") == {("quux", "TOWN")}
        assert not entities(each, "we saw quix today")


def test_the_learning_rate_follows_the_new_data_alone(sample, monkeypatch):
    """It rises where tokens have few features, which the old model's counts must not hide."""
    old, rates, run = tagger.train(sample[:300], extractors=[word_form()]), [], Learner.run

    def recorded(self, sentences, objective, optimizer, seed=0):
        rates.append(optimizer.rate)
        return run(self, sentences, objective, optimizer, seed)

    monkeypatch.setattr(Learner, "run", recorded)
    tagger.train(sample[300:305], extractors=[word_form()], epochs=1)
    tagger.train(sample[300:305], init=old, epochs=1)
    assert rates[1] == pytest.approx(rates[0], rel=0.1)
