import textwrap

import numpy as np
import pytest

from tagger.core.arrays import split
from tagger.features.conventions import Conventions
from tagger.io.gold import read_gold_text
from tagger.io.passage import from_text
from tagger.limits import MAX_RUNNING_TOKENS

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


def sentences(text):
    passage = from_text(text, Conventions())
    first, last = passage.bounds[:-1], passage.bounds[1:] - 1
    return [text[i:j] for i, j in zip(passage.starts[first], passage.ends[last], strict=True)]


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
    passage = from_text("We sell pens, ink, etc. The rest is for Acme Inc.", Conventions())
    ends = [words[-2:] for words in split(passage.words, passage.bounds)]
    assert ends == [["etc", "."], ["Inc", "."]]


def test_text_that_never_ends_a_sentence_is_divided():
    one_line = from_text("word " * (2 * MAX_RUNNING_TOKENS + 1), Conventions())
    assert np.diff(one_line.bounds).tolist() == [MAX_RUNNING_TOKENS, MAX_RUNNING_TOKENS, 1]
    assert set(sentences("some words\n" * MAX_RUNNING_TOKENS)) == {"some words"}


def test_scores_on_web_text(shared):
    gold = read_gold_text(shared / "data/ud-english-ewt/en_ewt-ud-dev.conllu")
    passage = from_text(gold.text, Conventions())
    starts, ends, bounds = passage.starts, passage.ends, passage.bounds
    for found, true, least in [
        (set(zip(starts, ends, strict=True)), set(gold.words), 0.992),
        (
            set(zip(starts[bounds[:-1]], ends[bounds[1:] - 1], strict=True)),
            {*gold.sentences},
            0.89,
        ),
    ]:
        assert 2 * len(found & true) / (len(found) + len(true)) > least
