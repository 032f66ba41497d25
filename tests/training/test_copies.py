"""Copies of the training data change nothing, and honest repeats are kept."""

import random

import numpy as np
import pytest

import tagger
from tagger import Corpus
from tagger.training.copies import originals, with_versions_together, without_copies

THANKS = [("Thanks", "NNS"), ("!", ".")]


def shuffled(sentences):
    return random.Random(0).sample(list(sentences), len(sentences))


@pytest.fixture(scope="module")
def text(sample):
    """Distinct sentences, with one short one repeated among them."""
    return [
        s for i in range(0, 120, 10) for s in [*sample[i : i + 5], THANKS, *sample[i + 5 : i + 10]]
    ]


@pytest.mark.parametrize("kind", ["hmm", "memm"])
def test_two_copies_give_the_model_of_one(text, kind):
    assert tagger.train(text * 2, kind).to_bytes() == tagger.train(text, kind).to_bytes()
    doubled = tagger.train(text * 2, kind, keep_copies=True)
    assert doubled.model.data["sentences"] == 2 * len(text)


def test_copies_of_every_shape_are_left_out(text):
    first, second = text[:55], text[55:]
    for copied in text, text * 3, text + shuffled(text), first + first + second, text + first:
        assert without_copies(Corpus.of(copied)) == text


def test_copies_of_short_fields_are_left_out():
    fields = [[(str(n), "NUMBER"), ("Elm", "STREET")] for n in [*range(40), 1, 1, 2]]
    assert without_copies(Corpus.of(fields * 2)) == fields
    assert sorted(without_copies(Corpus.of(shuffled(fields * 3)))) == sorted(fields)


def test_honest_repeats_and_a_few_weighted_examples_are_kept(text):
    orders = random.Random(0).choices(range(60), 1 / np.arange(1, 61), k=1000)
    commands = [[("play", "O"), ("track", "O"), (str(n), "B-TRACK")] for n in orders]
    for sentences in commands, text + [THANKS] * 200, text[:5] * 10:
        assert without_copies(Corpus.of(sentences)) == sentences


@pytest.mark.parametrize(
    "edit",
    [
        lambda s: [("Well", "UH"), *s[1:]],
        lambda s: s[:-1],
        lambda s: [(word.upper(), tag) for word, tag in s],
        lambda s: [(word, "X") for word, _ in s],
    ],
)
def test_an_edited_copy_is_kept_beside_its_original(sample, edit):
    long = [sentence for sentence in sample if len(sentence) > 10][:40]
    corpus = Corpus.of(long + list(map(edit, long)))
    assert originals(corpus).tolist() == [*range(40)] * 2
    paired = [version for sentence in long for version in (sentence, edit(sentence))]
    assert with_versions_together(without_copies(corpus)) == paired


def test_sentences_from_one_template_are_not_versions_of_each_other():
    lines = [f"Please take two of the {n} pills with water every day" for n in range(30)]
    corpus = Corpus.of([[(word, "X") for word in line.split()] for line in lines])
    assert originals(corpus).tolist() == [*range(30)]
