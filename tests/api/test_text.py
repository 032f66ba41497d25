import math

import pytest

import tagger
from tagger.core.views import Token

NAMES = [[("Ann", "B-PER"), ("Lee", "I-PER"), ("is", "O"), ("n't", "O"), ("here", "O")]] * 10


def test_tokens_and_entities_point_into_the_text():
    text = "\n\nAnn  Lee isn’t here"
    (sentence,) = tagger.train(NAMES).tag_text(text)
    assert text[sentence.start : sentence.end] == sentence.text == text.strip()
    assert sentence.tokens[3] == Token("n’t", "O", 13, 16)
    (entity,) = sentence.entities
    assert entity[:4] == ("Ann  Lee", "PER", 2, 10)


def test_an_entity_s_confidence_is_that_of_its_exact_span():
    model = tagger.train(NAMES, kind="crf", epochs=1)
    (entity,) = model.tag_text("Ann Lee is")[0].entities
    paths = model.nbest(["Ann", "Lee", "is"], 100)
    exact = [p for tags, p in paths if tags[:2] == ["B-PER", "I-PER"] and tags[2] != "I-PER"]
    assert entity.confidence == pytest.approx(sum(map(math.exp, exact)), abs=1e-4)


def test_a_kind_without_probabilities_invents_none():
    (sentence,) = tagger.train(NAMES, kind="perceptron").tag_text("Ann Lee is here")
    assert [entity.confidence for entity in sentence.entities] == [None]


def test_only_a_string_is_text():
    model = tagger.train(NAMES)
    assert model.tag_text(" \n") == []
    with pytest.raises(tagger.TaggerError, match="use tag"):
        model.tag_text(["Ann"])


def test_a_treebank_model_is_as_good_on_text_as_on_tokens(shared):
    model = tagger.train(tagger.read_corpus("treebank:train"))
    (sentence,) = model.tag_text("“The well-known firm (of Ohio) isn’t up 1/2,” he said.")
    tokens = "`` The well-known firm -LRB- of Ohio -RRB- is n't up 1\\/2 , '' he said ."
    assert [token.tag for token in sentence.tokens] == [tag for _, tag in model.tag(tokens.split())]
