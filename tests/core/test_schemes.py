"""Whatever scheme the corpus writes its spans in, every kind answers in it, and legally."""

import random

import pytest

import tagger
from tagger import TaggerError
from tagger.kinds import KINDS

# The prefixes of a span's first, inner and last token, and of a one-token span.
SCHEMES = {"IOB2": "BIIB", "IOB1": "IIII", "BIOES": "BIES", "BILOU": "BILU", "IOE2": "IIEE"}
TYPES = ["PER", "creative-work"]


def spell(spans, length, scheme):
    labels, previous = ["O"] * length, None
    for start, end, name in spans:
        first, inner, last, unit = SCHEMES[scheme]
        letters = [first, *inner * (end - start - 2), last] if end - start > 1 else [unit]
        if scheme == "IOB1" and previous == (start, name):
            letters[0] = "B"
        labels[start:end], previous = [f"{letter}-{name}" for letter in letters], (end, name)
    return labels


def spans_in(labels):
    spans, is_open = [], False
    for i, label in enumerate(labels):
        letter, name = label[0], label[2:]
        if is_open and letter in "IEL" and name == spans[-1][2]:
            spans[-1] = (spans[-1][0], i + 1, name)
        elif letter != "O":
            spans.append((i, i + 1, name))
        is_open = letter in "BI"
    return spans


def corpus(scheme):
    """Each word tells its place in a span, and spans often touch."""
    choose, sentences = random.Random(0), []
    for _ in range(80):
        spans, end = [], 0
        for _ in range(3):
            start = end + choose.randrange(2)
            end = start + choose.randint(1, 3)
            spans.append((start, end, choose.choice(TYPES)))
        length = end + choose.randrange(2)
        pairs = zip(spell(spans, length, "BILOU"), spell(spans, length, scheme), strict=True)
        sentences.append([(word.lower(), label) for word, label in pairs])
    return sentences


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("kind", KINDS)
def test_output_is_legal_in_the_corpus_s_scheme(kind, scheme):
    sentences = corpus(scheme)
    model = tagger.train(sentences, kind)
    assert model.scheme.name == scheme
    assert model.accuracy(sentences) > 0.9
    choose, words = random.Random(1), sorted({word for s in sentences for word, _ in s})
    jumbled = [choose.choices([*words, "new"], k=choose.randint(1, 8)) for _ in range(100)]
    for tagged in model.tag_sents(jumbled) + model.tag_sents(jumbled, greedy=True):
        labels = [label for _, label in tagged]
        assert labels == spell(spans_in(labels), len(labels), scheme)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_gold_in_another_scheme_is_scored_by_its_spans(scheme):
    assert tagger.train(corpus("IOB2"), "crf").accuracy(corpus(scheme)) == 1


def test_a_stray_inner_label_starts_a_span():
    clean = [[("see", "O"), ("Ana", "B-PER"), ("Lee", "I-PER")]] * 5
    model = tagger.train([*clean, *[[("ask", "O"), ("Bo", "I-PER")]] * 2], "crf")
    assert model.tag(["ask", "Bo"]) == [("ask", "O"), ("Bo", "B-PER")]


def test_a_misspelt_label_among_spans_is_named():
    with pytest.raises(TaggerError, match="except for 0"):
        tagger.train([[("a", "B-X"), ("b", "I-X"), ("c", "O"), ("d", "0")]])
