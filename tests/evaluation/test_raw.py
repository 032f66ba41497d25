"""Scoring from raw text, against the official scorer of Universal Dependencies."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

import tagger
from tagger import TaggerError, TaggerWarning

pytestmark = pytest.mark.filterwarnings("ignore:.*exactly the gold")

COLUMNS = {"upos": "UPOS", "xpos": "XPOS", "feats": "UFeats", "lemma": "Lemmas"}
TEXT = "abbaababbabaabba"
LABELS = st.tuples(
    st.sampled_from(["a", "b", "_"]),
    st.sampled_from(["NOUN", "VERB"]),
    st.sampled_from(["N", "V"]),
    st.sampled_from(
        ["_", "Case=Nom", "Case=Nom|Typo=Yes", "Mood=Ind|Case=Nom", "Case=Nom|Mood=Ind"]
    ),
)
FIRST = [("z", [("z", ("z", upos, upos[0], "Case=Nom"))]) for upos in ("NOUN", "VERB")]


@st.composite
def divisions(draw):
    """TEXT as sentences of tokens, each a form and its words."""
    sentences, rest = [FIRST * 9], TEXT
    while rest:
        size = draw(st.integers(1, 3))
        token, rest = rest[:size], rest[size:]
        forms = draw(st.just([token]) | st.lists(st.sampled_from("abA"), min_size=2, max_size=3))
        if draw(st.booleans()):
            sentences.append([])
        sentences[-1] = [*sentences[-1], (token, [(form, draw(LABELS)) for form in forms])]
    return sentences


def conllu(sentences, space=" "):
    """The official scorer wants a tree, so every word hangs from the first."""
    lines = []
    for sentence in sentences:
        lines.append("# text = " + space.join(token for token, _ in sentence))
        number = 1
        for token, words in sentence:
            if len(words) > 1:
                lines.append(f"{number}-{number + len(words) - 1}\t{token}" + "\t_" * 8)
            for form, labels in words:
                head = "1\tdep" if number > 1 else "0\troot"
                lines.append("\t".join([str(number), form, *labels, head, "_", "_"]))
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


def assert_official(result, gold, output):
    official = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(x), "", {}) for x in (gold, output))
    )
    assert [result.token_f1, result.word_f1, result.sentence_f1] == pytest.approx(
        [official[name].f1 for name in ("Tokens", "Words", "Sentences")]
    )
    for name, ours in result.columns.items():
        theirs = official[COLUMNS[name]]
        assert (ours.precision, ours.recall, ours.f1) == pytest.approx(
            (theirs.precision, theirs.recall, theirs.f1)
        )


def saved(text, path, **options):
    path.write_text(text, encoding="utf-8")
    return tagger.read_corpus(path, **options)


@given(divisions(), divisions())
def test_any_two_divisions_score_as_the_official_scorer_says(tmp_path_factory, gold, output):
    gold, output = conllu(gold), conllu(output, space="")
    path = tmp_path_factory.getbasetemp() / "division.conllu"
    result = tagger.evaluate(*(saved(x, path, label="all") for x in (output, gold)), raw=True)
    assert set(result.columns) == set(COLUMNS)
    assert_official(result, gold, output)


@pytest.fixture
def treebank():
    def token(form, upos):
        return form, [(form, (form.lower(), upos, "_", "_"))]

    contraction = "won't", [("wo", ("will", "AUX", "_", "_")), ("n't", ("not", "PART", "_", "_"))]
    return conllu(
        [
            [token("We", "PRON"), contraction, token("go", "VERB"), token(".", "PUNCT")],
            [token("Visit", "VERB"), token("New York", "PROPN")],
            [token("then", "ADV"), token("rest", "VERB"), token("!", "PUNCT")],
        ]
    )


def test_a_model_is_scored_on_what_it_makes_of_the_text(treebank, tmp_path):
    model = tagger.load("en-upos")
    sentences = model.tag_text("We won't go . Visit New York then rest !")
    output = [[(t.text, [(t.text, ("_", t.tag, "_", "_"))]) for t in s.tokens] for s in sentences]
    result = tagger.evaluate(model, saved(treebank, tmp_path / "gold.conllu"), raw=True)
    assert result.word_f1 < 1 and result.sentence_f1 < 1
    assert result.columns["upos"].f1 == result.score == result.to_dict()["upos_f1"]
    assert f"{100 * result.sentence_f1:.2f}" in str(result)
    assert "(bounds)" in {confusion.predicted for confusion in result.confusions()}
    assert result.token_f1 == pytest.approx(2 * 7 / (9 + sum(map(len, output))))


def test_a_part_of_a_corpus_is_scored_on_its_own_text(treebank, tmp_path):
    gold = saved(treebank, tmp_path / "gold.conllu")
    result = tagger.evaluate(tagger.load("en-upos"), gold[::-2], raw=True)
    assert (result.word_f1, result.sentence_f1) == (1, 1)


def test_raw_text_that_is_missing_or_different(treebank, tmp_path):
    model, gold = tagger.load("en-upos"), saved(treebank, tmp_path / "gold.conllu")
    with pytest.raises(TaggerError, match="no raw text"):
        tagger.evaluate(model, list(gold), raw=True)
    with pytest.warns(TaggerWarning, match="left out 1 sentence"):
        assert tagger.evaluate(model, gold + list(gold[:1]), raw=True).sentences == 3
    with pytest.raises(TaggerError, match=r"has 'walk.*gold has 'go"):
        tagger.evaluate(
            saved(treebank.replace("go", "walk"), tmp_path / "b.conllu"), gold, raw=True
        )


@pytest.mark.parametrize("glued", ["{}mg", "#A{}", "SKU_{}"])
def test_span_records_are_scored_by_what_tag_text_finds(tmp_path, glued):
    records = []
    for n in range(100, 130):
        text = f"Order {glued.format(n)} on day {n % 9} for {n + 400} people."
        places = [text.index(str(number)) for number in (n, n + 400)]
        records.append({"text": text, "spans": [[at, at + 3, "NUM"] for at in places]})
    gold = saved("\n".join(map(json.dumps, records)), tmp_path / "spans.jsonl")
    for model in tagger.train(list(gold), "crf"), tagger.train(gold, "crf"):
        found = [
            [span.start, span.end, span.label] in record["spans"]
            for record in records
            for sentence in model.tag_text(record["text"])
            for span in sentence.entities
        ]
        assert tagger.evaluate(model, gold).f1 == pytest.approx(2 * sum(found) / (60 + len(found)))
        assert tagger.evaluate(model, gold, raw=False).f1 == 1
    assert tagger.compare(gold, gold, ["crf"]).best.f1 == tagger.evaluate(model, gold).f1
    assert tagger.compare(list(gold), gold, ["crf"]).best.f1 < 1
    assert "raw text" in str(tagger.compare(gold, kinds=["crf"], folds=2).best)
