"""Training on unknown labels and sets of labels. test_losses.py checks the mathematics."""

import random

import numpy as np
import pytest

import tagger
from tagger import Corpus, TaggerError, TaggerWarning
from tagger.training.targets import Targets


def hidden(corpus, share=0.5):
    draw = random.Random(0)
    return [[(w, None if draw.random() < share else tag) for w, tag in s] for s in corpus]


def allowed(*sentences):
    """The names of the tags on the legal paths through the first sentence, token by token."""
    labels = [[None if x == "?" else x for x in text.split()] for text in sentences]
    tagset, _, (rows, row_of) = Targets.of(Corpus.of([("w", x) for x in s] for s in labels))
    found, reached = [], np.array([-1])
    for row in row_of[: len(labels[0])]:
        (reached,) = np.nonzero(tagset.legal[reached].any(axis=0) & (rows[row, : len(tagset)] == 0))
        found.append(" ".join(tagset.names[tag] for tag in reached))
    return found


def conllu(*tokens):
    rows = (
        [str(n), word, "_", tag, *"______"]
        for n, (word, tag) in enumerate(map(str.split, tokens), 1)
    )
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def test_a_corpus_keeps_every_token_and_gives_its_labels_back():
    sentences = [[("I", "PRP"), ("can", {"MD", "NN"}), ("fish", None), ("it", "[masked]")]]
    assert list(Corpus.of(sentences)) == sentences


@pytest.mark.parametrize("kind", ["window", "memm", "crf"])
def test_half_the_tags_teach_nearly_as_much_as_all(kind, sample, trained):
    model = tagger.train(hidden(sample[:300]), kind)
    assert set(model.labels) <= set(sample.labels)
    assert model.accuracy(sample[300:]) > trained(kind).accuracy(sample[300:]) - 0.08


def test_half_the_labels_teach_spans_in_the_corpus_s_scheme(entities, trained):
    model, full = tagger.train(hidden(entities[:300]), "crf"), trained("crf", spans=True)
    assert model.scheme == full.scheme
    assert tagger.evaluate(model, entities[:300]).f1 > 0.8


def test_sets_alone_can_settle_a_tag():
    sentences = [[("can", {"MD", "NN"})], [("can", {"MD", "VB"})]] * 5
    assert tagger.train(sentences).tag(["can"]) == [("can", "MD")]


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["B-X ? O"], ["B-X U-X", "O L-X U-X", "O"]),
        (["? I-X O", "B-X O"], ["B-X", "L-X", "O"]),
        (["O I-X ?", "B-X O B-X"], ["O", "B-X U-X", "O L-X U-X"]),  # A stray I- starts a span.
        (["? I-X O", "O I-X"], ["O B-X", "L-X U-X", "O"]),  # IOB1
        (["B-X ? O", "U-X B-X L-X"], ["B-X", "L-X", "O"]),
    ],
)
def test_a_span_may_go_on_into_an_unknown_label_if_the_scheme_allows(sentences, expected):
    assert allowed(*sentences) == expected


def test_labels_that_no_path_has_are_refused():
    sentences = [[("a", "O"), ("b", {"I-X", "I-Y"})], [("c", "B-X"), ("d", "I-X")]]
    with pytest.raises(TaggerError, match="'a b': no legal tagging in IOB2"):
        tagger.train(sentences)


@pytest.mark.parametrize("kind", ["baseline", "hmm", "perceptron", "svm", "lda", "least-squares"])
def test_the_other_kinds_say_that_they_cannot(kind, sample):
    with pytest.raises(TaggerError, match=f"{kind} cannot learn .* window, memm, crf"):
        tagger.train(hidden(sample[:20]), kind)


@pytest.mark.parametrize("tag", [None, set(), {"NN", 3}])
def test_labels_that_say_nothing_are_refused(tag):
    with pytest.raises(TaggerError):
        tagger.train([[("word", tag)]])


def test_continued_training_and_compare_take_them(sample, entities, trained):
    more = [[("lol", "LAUGH"), ("that", None), ("worked", {"VBD", "VBN"})]] * 5
    assert tagger.train(more, init=trained()).tag(["lol", "it", "worked"])[0] == ("lol", "LAUGH")
    old = trained("crf", spans=True)
    assert tagger.train(hidden(entities[300:320]), init=old).labels == old.labels
    assert tagger.compare(hidden(sample[:100]), sample[100:120], kinds=["memm"]).results


def test_a_sentence_with_an_unknown_label_is_not_scored(sample, trained):
    with pytest.warns(TaggerWarning, match="not scored.*: 1"):
        score = trained().accuracy([[("a", "DT"), ("b", None)], *sample[300:]])
    assert score == trained().accuracy(sample[300:])
    with pytest.raises(TaggerError, match="no sentence can be scored"):
        tagger.evaluate(trained(), [[("a", "DT"), ("b", None)]])


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("We\tPRON\nfish\t?\n\nGo\tVERB\non\t?\n", "?"),
        ("We/PRON fish/?\nGo/VERB on/?\n", "?"),
        (conllu("We PRON", "fish _") + conllu("Go VERB", "on _"), "_"),
    ],
)
def test_a_file_marks_them_with_a_label_of_its_own(read, text, label):
    expected = [[("We", "PRON"), ("fish", None)], [("Go", "VERB"), ("on", None)]]
    assert read(text, unknown_label=label) == expected
