"""Training with a dictionary, and tagging under it."""

import pytest

import tagger
from tagger import TaggerError

LEXICON = {"zorp": {"MD", "UH"}, "the": "NN", "blick": ["JJ"]}
SENTENCE = ["The", "zorp", "saw", "the", "blick", "."]


@pytest.fixture(scope="module")
def model(sample):
    return tagger.train(sample[:100], "crf", lexicon=LEXICON)


@pytest.mark.parametrize("kind", ["baseline", "hmm", "memm", "crf", "perceptron"])
def test_a_dictionary_raises_the_score(kind, sample):
    lexicon = {}
    for word, tag in (token for sentence in sample for token in sentence):
        lexicon.setdefault(word, set()).add(tag)
    plain, helped = (tagger.train(sample[:40], kind, lexicon=x) for x in (None, lexicon))
    assert helped.accuracy(sample[300:]) > plain.accuracy(sample[300:]) + 0.1


def test_a_listed_word_takes_only_its_listed_tags_and_those_of_training(model, tmp_path):
    model.save(tmp_path / "model")
    for each in model, tagger.load(tmp_path / "model"):
        possible = [{tag for tag, p in row.items() if p} for row in each.marginals(SENTENCE)]
        assert possible[1] <= {"MD", "UH"} and possible[3] == {"DT", "NN"} and len(possible[2]) > 2
        assert {tags[4] for tags, _ in each.nbest(SENTENCE, 50)} == {"JJ"}
        assert each.tag_sents([SENTENCE], greedy=True)[0][4] == ("blick", "JJ")
        assert each.tag_text("The blick ran.")[0].tokens[1].tag == "JJ"


def test_a_pin_wins_over_the_dictionary(model):
    assert model.tag(SENTENCE, fixed={4: "NN"})[4] == ("blick", "NN")
    assert model.tag(SENTENCE, fixed={4: {"NN", "JJ"}})[4] == ("blick", "JJ")


def test_continued_training_keeps_the_entries_and_adds_more(model, sample):
    more = tagger.train(sample[100:110], init=model, lexicon={"saw": "FW"})
    assert more.model.featurizer.dictionary == [*LEXICON, "saw"]
    assert more.tag(SENTENCE)[4] == ("blick", "JJ")


@pytest.mark.parametrize("greedy", [False, True])
def test_an_entry_for_spans_names_a_type(entities, greedy):
    model = tagger.train(entities[:100], "crf", lexicon={"zorp": "LOC", "Blick": "O"})
    tags = [tag for _, tag in model.tag(["Mr.", "Blick", "likes", "zorp", "."], greedy=greedy)]
    assert tags[1] == "O" and tags[3] == "B-LOC"
    assert model.with_rules([("DRUG", "zorp")]).tag(["zorp"]) == [("zorp", "B-DRUG")]


def test_a_dictionary_of_another_tag_set_is_refused(sample):
    with pytest.raises(TaggerError, match="other tags than the corpus"):
        tagger.train(sample[:100], lexicon={"a": "DET", "dog": "NOUN", "ran": "VERB"})
