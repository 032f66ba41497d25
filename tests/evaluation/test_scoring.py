import json
import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from sklearn.metrics import precision_recall_fscore_support

import tagger
from tagger import TaggerError


def label_pairs(labels):
    token = st.tuples(st.sampled_from(labels), st.sampled_from(labels))
    return st.lists(st.lists(token, min_size=1, max_size=8), min_size=1, max_size=6)


def sides(pairs, anchor):
    """Gold and predicted labels. The shared first sentence shows the tag set."""
    return [[anchor * 30, *([token[i] for token in s] for s in pairs)] for i in (0, 1)]


def with_words(sentences):
    return [[("w", label) for label in sentence] for sentence in sentences]


@given(label_pairs(["O", "B-PER", "I-PER", "B-creative-work", "I-creative-work"]))
def test_span_scores_equal_seqevals(pairs):
    gold, found = sides(pairs, ["B-PER", "O", "B-creative-work"])
    result = tagger.evaluate(with_words(found), with_words(gold))
    with warnings.catch_warnings(action="ignore"):
        expected = classification_report(gold, found, output_dict=True)
    ours = {score.label: score for score in result.by_label} | {"micro avg": result}
    assert len(ours) == 3
    for name, score in ours.items():
        theirs = [expected[name][key] for key in ("precision", "recall", "f1-score")]
        assert [score.precision, score.recall, score.f1] == pytest.approx(theirs)
    assert result.score == pytest.approx(result.f1)


@given(label_pairs(["NN", "VB", "DT"]))
def test_tag_scores_equal_scikit_learns(pairs):
    gold, found = sides(pairs, ["NN", "VB", "DT"])
    result = tagger.evaluate(with_words(found), with_words(gold))
    flat = [[label for sentence in side for label in sentence] for side in (gold, found)]
    labels = [score.label for score in result.by_label]
    expected = zip(*precision_recall_fscore_support(*flat, labels=labels), strict=True)
    for s, theirs in zip(result.by_label, expected, strict=True):
        assert (s.precision, s.recall, s.f1, s.gold) == pytest.approx(theirs)
    assert result.accuracy == result.score == sum(map(str.__eq__, *flat)) / len(flat[0])
    assert result.sentence_accuracy == sum(map(list.__eq__, gold, found)) / len(gold)
    assert result.f1 is None


SPELLINGS = [
    "B-PER I-PER I-PER B-PER O B-LOC O B-PER",
    "I-PER I-PER I-PER B-PER O I-LOC O I-PER",
    "B-PER I-PER E-PER S-PER O S-LOC O S-PER",
    "B-PER I-PER L-PER U-PER O U-LOC O U-PER",
]


@pytest.mark.parametrize("gold", SPELLINGS)
@pytest.mark.parametrize("found", SPELLINGS)
def test_the_same_spans_in_any_two_schemes_agree(tagged, gold, found):
    result = tagger.evaluate(tagged(found), tagged(gold))
    assert (result.f1, result.accuracy, result.sentence_accuracy) == (1, 1, 1)


def test_a_model_in_iob2_is_right_on_gold_in_iob1(entities):
    model = tagger.train(entities, "hmm")
    words = [word for word, _ in entities[0]]
    gold = [list(zip(words, ["O", "I-PER", "I-PER", "B-PER", "O", "I-LOC"], strict=True))]
    result = tagger.evaluate(model, gold)
    assert (result.f1, result.accuracy) == (1, 1)
    gold[0][1] = (words[1], "O")
    assert tagger.evaluate(model, gold).accuracy == model.accuracy(gold) == 4 / 6


def test_no_spans_on_one_side(tagged):
    spans, none = tagged("B-PER O O O"), tagged("O O O O")
    for result in tagger.evaluate(none, spans), tagger.evaluate(spans, none):
        assert (result.precision, result.recall, result.f1, result.accuracy) == (0, 0, 0, 0.75)


def test_a_tag_never_seen_is_an_error_and_words_are_known_or_not():
    model = tagger.train([[("a", "DT"), ("cat", "NN")]] * 3, "baseline")
    result = tagger.evaluate(
        model, [[("a", "DT"), ("cat", "NN"), ("wow", "UH")], [], [("a", "DT")]]
    )
    assert (result.sentences, result.tokens, result.unknown_tokens) == (3, 4, 1)
    assert (result.accuracy, result.known_score, result.unknown_score) == (0.75, 1, 0)
    assert result.sentence_accuracy == 0.5


@pytest.mark.parametrize("greedy", [False, True])
def test_accuracy_is_that_of_the_models_tags(sample, greedy):
    model, test = tagger.train(sample[:100], "hmm"), sample[100:]
    found = model.tag_sents([[word for word, _ in s] for s in test], greedy=greedy)
    right = sum(
        a == b for pair in zip(found, test, strict=True) for a, b in zip(*pair, strict=True)
    )
    assert tagger.evaluate(model, test, greedy=greedy).accuracy == right / test.token_count


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("DT NN SYM", "DET NOUN SYM"),
        ("B-PER O O O O B-LOC", "B-person O O O O B-location"),
        ("B-PER O O O O B-LOC", "person O O O O place"),
        ("B-PER O O", "NNP VBZ RB"),
        ("NNP VBZ RB", "B-PER O O"),
    ],
)
def test_another_tag_set_is_refused_and_both_are_shown(tagged, ours, theirs):
    for source in tagger.train(tagged(ours), "baseline"), tagged(ours):
        with pytest.raises(TaggerError, match="tag sets differ") as refusal:
            tagger.evaluate(source, tagged(theirs))
        assert set(f"{ours} {theirs}".split()) <= set(str(refusal.value).split())


def test_a_poor_tagger_is_scored_not_refused(tagged):
    assert tagger.evaluate(tagged("NN NN NN NN"), tagged("DT JJ NN VB")).accuracy == 0.25


def test_feature_columns_are_dropped_or_asked_for():
    wide, narrow = [[("a", "x", "DT"), ("cat", "y", "NN")]], [[("a", "DT"), ("cat", "NN")]]
    assert tagger.evaluate(tagger.train(narrow, "baseline"), wide).accuracy == 1
    model = tagger.train(wide * 5, "memm")
    assert tagger.evaluate(model, wide).accuracy == 1
    with pytest.raises(TaggerError, match="feature_columns="):
        tagger.evaluate(model, narrow)


def test_other_tokens_are_refused_with_their_place():
    gold = [[("Hi", "UH")], [("I", "PRP"), ("do", "VB"), ("n't", "RB")]]
    with pytest.raises(
        TaggerError, match=r"""(?s)sentence 2, token 2 is 'do'.*"don't", after 'I'"""
    ):
        tagger.evaluate([gold[0], [("I", "PRP"), ("don't", "VB")]], gold)
    with pytest.raises(TaggerError, match="predicted: ends after 1 sentence"):
        tagger.evaluate(gold[:1], gold)
    with pytest.raises(TaggerError, match=r"gold: +ends after 1 sentence"):
        tagger.evaluate(gold, gold[:1])


def test_other_sentence_breaks_and_accents_are_the_same_tokens():
    gold = [[("caf\xe9", "NN")], [("now", "RB")]]
    assert tagger.evaluate([[("cafe\u0301", "NN"), ("now", "RB")]], gold).accuracy == 1


def test_bad_arguments(tagged):
    with pytest.raises(TaggerError, match="no tagged tokens"):
        tagger.evaluate(tagged("NN"), [[]])
    with pytest.raises(TaggerError, match=r"tagger\.load"):
        tagger.evaluate("en-pos", tagged("NN"))
    with pytest.raises(TaggerError, match="read_corpus"):
        tagger.evaluate(tagged("NN"), "treebank")


def test_confusions_of_tags(tagged):
    result = tagger.evaluate(tagged("DT VB VB", "VB DT NN"), tagged("DT NN NN", "NN DT JJ"))
    first, second = result.confusions()
    assert (first.gold, first.predicted, first.count) == ("NN", "VB", 3)
    assert list(map(str, first.examples)) == ["w0.0 [w0.1] w0.2", "[w1.0] w1.1 w1.2"]
    assert (second.gold, second.predicted, second.count, len(second.examples)) == ("JJ", "NN", 1, 1)


def test_confusions_of_spans(tagged):
    gold = tagged("B-PER O B-PER I-PER O B-LOC O O B-LOC")
    found = tagged("B-LOC O B-PER O O O O B-PER B-LOC")
    confusions = tagger.evaluate(found, gold).confusions()
    assert {(c.gold, c.predicted, c.examples[0].text) for c in confusions} == {
        ("PER", "LOC", "w0.0"),
        ("PER", "(bounds)", "w0.2 w0.3"),
        ("LOC", "(none)", "w0.5"),
        ("(none)", "PER", "w0.7"),
    }


def test_results_print_and_convert_and_text_stays_text(tagged):
    gold = tagged("B-<script> O B-\x1b[31m B-<script>")
    result = tagger.evaluate(tagged("B-<script> O B-\x1b[31m O"), gold)
    assert "80.00" in str(result) and "<script>" in str(result) and "\x1b" not in str(result)
    assert "&lt;script&gt;" in result._repr_html_() and "<script>" not in result._repr_html_()
    assert pd.DataFrame(result.to_records()).set_index("label").recall["<script>"] == 0.5
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["f1"] == 0.8
