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


def respelled(spelling):
    """Two sentences whose labels are written by `spelling(letter, type)`."""
    lines = ["we:O met:O Ana:B-PER Lee:I-PER in:O Rome:B-LOC", "ask:O Bo:B-PER now:O"]
    tokens = [[token.split(":") for token in line.split()] for line in lines]
    return [[(word, spelling(tag[0], tag[2:])) for word, tag in line] for line in tokens] * 5


SPELLINGS = {
    "suffix": lambda letter, name: f"{name}-{letter}" if name else "O",
    "prefix with :": lambda letter, name: f"{letter}:{name}" if name else "O",
    "suffix with _": lambda letter, name: f"{name}_{letter}" if name else "O",
    "suffix, _ outside": lambda letter, name: f"{name}-{letter}" if name else "_",
    "bare": lambda letter, name: name or "O",
    "bare, own types": lambda letter, name: {"PER": "guest", "LOC": "town", "": "O"}[name],
    "bare, _ outside": lambda letter, name: name or "_",
    "_ outside": lambda letter, name: f"{letter}-{name}" if name else "_",
    "- outside": lambda letter, name: f"{letter}-{name}" if name else "-",
    "zero outside": lambda letter, name: f"{letter}-{name}" if name else "0",
}


@pytest.mark.parametrize("spelling", SPELLINGS.values(), ids=SPELLINGS)
def test_spans_are_answered_in_the_user_s_spelling(spelling, read, tmp_path):
    sentences = respelled(spelling)
    text = "\n".join("".join(f"{word}\t{tag}\n" for word, tag in s) for s in sentences)
    assert read(text) == sentences
    tagger.train(sentences, "crf").save(tmp_path / "model")
    model = tagger.load(tmp_path / "model")
    assert model.tag([word for word, _ in sentences[0]]) == sentences[0]
    assert [x.text for x in model.tag_text("we met Ana Lee in Rome")[0].entities] == [
        "Ana Lee",
        "Rome",
    ]
    assert tagger.evaluate(model, sentences).f1 == 1
    assert tagger.evaluate(model, [sentences[0][:2], sentences[1][:1]]).accuracy == 1


@pytest.mark.parametrize("name", ["suffix", "bare", "_ outside"])
def test_gold_in_another_spelling_is_scored_by_its_spans(name):
    usual = respelled(lambda letter, name: f"{letter}-{name}" if name else "O")
    assert tagger.evaluate(tagger.train(usual, "crf"), respelled(SPELLINGS[name])).f1 == 1
    assert tagger.evaluate(tagger.train(respelled(SPELLINGS[name]), "crf"), usual).f1 == 1


def test_a_bare_type_may_look_like_a_prefixed_one():
    sentence = [("ask", "O"), ("Bo", "PERSON"), ("at", "O"), ("b@c.org", "E-MAIL"), ("now", "O")]
    model = tagger.train([sentence] * 5, "crf")
    assert model.scheme and model.tag([word for word, _ in sentence]) == sentence


@pytest.mark.parametrize(
    "labels",
    [
        "O V O O D N ,",  # pronouns are O in the tags for tweets
        "NOUN VERB NOUN ADJ O NOUN",
        "_ _ Number=Sing _ Case=Nom",
        "_ _ _ NN VB",
        "N-S V-I N-S A-S",
        "N_S V_M _",
        "S - V",
    ],
)
def test_tag_sets_that_hold_such_labels_are_not_spans(labels):
    sentence = [(f"w{i}", label) for i, label in enumerate(labels.split())]
    assert tagger.train([sentence], "baseline").scheme is None


@pytest.mark.parametrize("labels", ["B-X O _", "B-X I-X Other", "X-B X-I O nan"])
def test_a_second_spelling_of_outside_is_refused(labels):
    with pytest.raises(TaggerError, match="except for"):
        tagger.train([[("a", label) for label in labels.split()]])
