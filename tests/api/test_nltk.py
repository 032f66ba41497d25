"""A model among NLTK's taggers, chunkers and corpus readers."""

import subprocess
import sys

import nltk
import pytest
from nltk.corpus.reader import ConllChunkCorpusReader, TaggedCorpusReader

import tagger

WORDS = ["The", "old", "man", "saw", "a", "small", "dog", "."]


@pytest.fixture
def model(trained):
    return trained("memm")


def test_nltk_scores_it_as_it_scores_itself(model, sample):
    gold = list(sample[300:])
    assert nltk.TaggerI.accuracy(model, gold) == model.accuracy(gold) > 0.8


def test_its_output_feeds_a_chunker(model):
    tree = nltk.RegexpParser("NP: {<DT><JJ>*<NN>}").parse(model.tag(WORDS))
    phrases = [nltk.untag(phrase) for phrase in tree.subtrees(lambda t: t.label() == "NP")]
    assert phrases == [["The", "old", "man"], ["a", "small", "dog"]]


def test_it_is_the_backoff_of_nltk_s_taggers(model, sample):
    transitions = nltk.RegexpTagger([("^the$", "ARTICLE")], backoff=model)
    assert transitions.backoff is model
    for sentence in map(nltk.untag, sample[300:320]):
        expected = [(word, "ARTICLE" if word == "the" else t) for word, t in model.tag(sentence)]
        assert transitions.tag(sentence) == expected
    bigrams = nltk.BigramTagger(list(sample[:20]), backoff=model)
    assert bigrams.accuracy(list(sample[300:])) > 0.8


def test_a_backoff_notices_that_a_list_has_changed(model):
    transitions, words = nltk.RegexpTagger([], backoff=model), ["the"]
    assert transitions.tag(words) == [("the", "DT")]
    words[0] = "and"
    assert transitions.tag(words) == [("and", "CC")]


def test_it_starts_a_brill_tagger_and_guesses_for_tnt(model, sample):
    trainer = nltk.BrillTaggerTrainer(model, nltk.tag.brill.nltkdemo18())
    held_out = list(sample[300:])
    assert trainer.train(held_out, max_rules=3).accuracy(held_out) > model.accuracy(held_out)
    tnt = nltk.TnT(unk=model, Trained=True)
    tnt.train(list(sample[:300]))
    assert tnt.tag(["the", "zorbs"])[1] == model.tag(["zorbs"])[0]


def test_training_from_tagged_sents_keeps_untagged_tokens(nltk_folder):
    (nltk_folder / "a.pos").write_text("Dogs/NNS stray bark/VBP\nalone\nCats/NNS purr/VBP\n")
    sentences = TaggedCorpusReader(str(nltk_folder), ["a.pos"]).tagged_sents()
    model = tagger.train(sentences)
    assert model.model.data["tokens"] == 6
    assert model.tag(["Dogs", "purr"]) == [("Dogs", "NNS"), ("purr", "VBP")]


def test_a_chunker_trained_from_iob_sents_gives_nltk_s_trees(nltk_folder):
    rows = "The DT B-NP\ndog NN I-NP\nsaw VBD B-VP\ncats NNS B-NP\n. . O\n\n"
    (nltk_folder / "a.txt").write_text(rows * 5)
    reader = ConllChunkCorpusReader(str(nltk_folder), ["a.txt"], ("NP", "VP"))
    chunker = tagger.train(reader.iob_sents(), "crf")
    tree = nltk.chunk.conlltags2tree(chunker.tag(reader.tagged_sents()[0]), strict=True)
    assert tree == reader.chunked_sents()[0]


def test_using_a_model_imports_neither_nltk_nor_scikit_learn():
    program = (
        "import sys, tagger; tagger.MaxEnt, tagger.train, tagger.Tagger; "
        "print(*{'nltk', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
