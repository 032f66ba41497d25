import textwrap

import numpy as np
import pytest

import tagger
from tagger.core.arrays import split
from tagger.features.conventions import Conventions
from tagger.limits import MAX_RUNNING_TOKENS
from tagger.segment.segmenter import Segmenter

SEGMENTER = Segmenter(Conventions())
PROSE = [
    "Dr. Okafor paid $3.50 at 5 p.m. on Jan. 5.",
    "She then wrote to J. R. Hale of Acme Inc. about the U.S. Senate and the United Nations.",
    '"It is late," he said.',
    '"Is it?"',
    "They both work in the U.K.",
    "The band The Who played in The Hague (see Fig. 3).",
    "No.",
    "Why not?",
]


def extents(batch):
    first, last = batch.bounds[:-1], batch.bounds[1:] - 1
    return list(zip(batch.text.start[first], batch.text.end[last], strict=True))


def sentences(text):
    return [text[start:end] for start, end in extents(SEGMENTER.segment([text]))]


@pytest.mark.parametrize(
    "expected",
    [
        PROSE,
        ["time flies.", "so do we."],
        ["Oslo is a city.[1]", "It has a port.[2][note 3]", "Ships call."],
        ["1. Buy milk.", "2. Go home."],
        ["¿Dónde está el Sr. García?", "No lo sé.", "Llegó en 1999.", "Él dijo: «Hola»."],
        ["Er sagte: „Das ist gut.“", "Dann ging er.", "»Ja.«", "Das Haus ist groß."],
        ["Il a dit : « C'est fini. »", "Puis il est parti."],
        ["Это дом.", "Там жил А.С. Петров!", "Да."],
        ["यह घर है।", "वह पेड़ है।"],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [12, 20, 33, 50, 72, 100])
def test_wrapping_moves_no_boundary(width, newline):
    wrapped = newline.join(textwrap.wrap(" ".join(PROSE), width))
    assert [" ".join(sentence.split()) for sentence in sentences(wrapped)] == PROSE


def test_layout_ends_sentences_that_have_no_stop():
    lines = ["Results", "The second trial went better than the first one had gone in every way."]
    lines += ["- apples", "- pears", "* figs"]
    assert sentences("\n".join(lines)) == lines
    assert sentences("one two\r\n \r\nthree") == ["one two", "three"]


def test_a_final_abbreviation_gives_up_its_period():
    batch = SEGMENTER.segment(["We sell pens, ink, etc. The rest is for Acme Inc."])
    ends = [words[-2:] for words in split(batch.words(), batch.bounds)]
    assert ends == [["etc", "."], ["Inc", "."]]


def test_text_that_never_ends_a_sentence_is_divided():
    one_line = SEGMENTER.segment(["word " * (2 * MAX_RUNNING_TOKENS + 1)])
    assert np.diff(one_line.bounds).tolist() == [MAX_RUNNING_TOKENS, MAX_RUNNING_TOKENS, 1]
    assert set(sentences("some words\n" * MAX_RUNNING_TOKENS)) == {"some words"}


def test_scores_on_web_text(shared):
    gold = tagger.read_corpus(shared / "data/ud-english-ewt/en_ewt-ud-dev.conllu")
    found, true = set(extents(SEGMENTER.segment([gold.text.string]))), set(extents(gold))
    assert 2 * len(found & true) / (len(found) + len(true)) > 0.9
