import json

import pandas as pd
import pytest

import tagger
from tagger import TaggerError
from tagger.evaluation import trials
from tagger.kinds import KINDS


def scores(comparison):
    return {result.name: result.score for result in comparison.results}


@pytest.fixture(scope="module")
def everything(sample):
    return tagger.compare(sample, kinds="all")


def test_every_tenth_sentence_is_the_test(sample, everything):
    train = [sentence for number, sentence in enumerate(sample, 1) if number % 10]
    expected = tagger.evaluate(tagger.train(train, "hmm"), sample[9::10])
    for figure in "tokens", "accuracy", "interval", "unknown_score", "by_label":
        assert getattr(everything["hmm"], figure) == getattr(expected, figure)
    assert "every tenth sentence" in everything.data


def test_a_result_that_is_not_there(everything):
    with pytest.raises(TaggerError, match=r"no result 'lstm'.*baseline, hmm"):
        everything["lstm"]


def test_all_kinds_fit_a_terminal_and_convert(everything):
    assert [result.kind for result in everything.results] == list(KINDS)
    assert max(map(len, str(everything).splitlines())) <= 80
    assert len(everything.differences) == 36
    frame = pd.DataFrame(everything.to_records())
    assert (frame[["train_seconds", "model_bytes"]] >= 0).all(axis=None)
    assert frame.accuracy.max() == everything.best.accuracy
    assert json.loads(json.dumps(everything.to_dict(), allow_nan=False))["metric"] == "accuracy"


def test_folds_test_each_sentence_once_on_a_model_that_never_saw_it(sample):
    right = unknown = 0
    for fold in range(3):
        model = tagger.train([s for i, s in enumerate(sample) if i % 3 != fold], "hmm")
        result = tagger.evaluate(model, sample[fold::3])
        right += round(result.accuracy * result.tokens)
        unknown += result.unknown_tokens
    pooled = tagger.compare(sample, kinds=["hmm"], folds=3)["hmm"]
    assert (pooled.accuracy, pooled.unknown_tokens) == (right / sample.token_count, unknown)


def test_the_number_of_jobs_changes_no_result(sample):
    one, many = (tagger.compare(sample, kinds="hmm,memm", folds=2, jobs=jobs) for jobs in (1, 3))
    assert scores(one) == scores(many)
    assert one.differences == many.differences


def test_first_use_is_charged_to_no_kind(sample, monkeypatch):
    clock, used = [0], set()

    def train(corpus, kind, **settings):
        clock[0] += 1 if kind in used else 1000
        used.add(kind)
        return tagger.train(corpus, kind, **settings)

    monkeypatch.setattr(trials, "train", train)
    monkeypatch.setattr(trials, "thread_time", lambda: clock[0])
    comparison = tagger.compare(sample, kinds=["baseline", "hmm"], jobs=1)
    assert [result.cost.train_seconds for result in comparison.results] == [1, 1]


def test_a_setting_goes_only_to_the_kinds_it_applies_to(sample):
    comparison = tagger.compare(sample[:60], order=2, window=1)
    assert comparison["memm"].settings["order"] == 2
    assert comparison["window"].settings["window"] == 1


def test_greedy_decoding(sample):
    train, test = sample[:150], sample[150:]
    greedy = tagger.compare(train, test, ["hmm"], greedy=True).best.score
    assert greedy == tagger.evaluate(tagger.train(train, "hmm"), test, greedy=True).score
    assert greedy < tagger.compare(train, test, ["hmm"]).best.score


def test_learning_curves_end_at_the_result(sample):
    comparison = tagger.compare(sample[:300], sample[300:], ["baseline"], curve=True)
    first, *_, last = comparison.curve
    assert (last.train_tokens, last.score) == (sample[:300].token_count, comparison.best.score)
    assert first.score < last.score
    assert first.train_tokens == pytest.approx(last.train_tokens / 16, rel=0.3)


def test_spans_are_ranked_and_tested_by_f1(tagged):
    gold = tagged(*["B-PER O O O O B-LOC I-LOC I-LOC I-LOC"] * 20)
    outputs = {
        "ragged": tagged(*["B-PER I-PER O O O B-LOC I-LOC I-LOC O"] * 20),
        "partial": tagged(*["B-PER O O O O O O O O"] * 20),
    }
    comparison = tagger.compare([], gold, [], predicted=outputs)
    assert comparison["ragged"].accuracy > comparison["partial"].accuracy
    assert comparison.finding == (
        "partial is best, with 66.67 F1: a significant 66.67 points above ragged."
    )


def test_the_verdict_names_the_significant_pairs(tagged):
    good, bad = "DT NN VB", "DT NN NN"
    outputs = {
        "c": tagged(*[bad] * 30),
        "b": tagged(bad, *[good] * 29),
        "a": tagged(*[good] * 30),
    }
    comparison = tagger.compare([], outputs["a"], [], predicted=outputs)
    assert comparison.finding.endswith("but is not significantly better than b.")
    assert comparison.significance.endswith("are: a and b over c.")


def test_another_tools_output_stands_beside_our_kinds(sample):
    comparison = tagger.compare(sample, kinds=["baseline"], predicted={"<b>": sample[9::10]})
    assert (comparison.best.name, comparison.best.unknown_score) == ("<b>", 1)
    assert "<b>" not in comparison._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kinds": ["hmm", "lstm"]}, "unknown kind 'lstm'"),
        ({"kinds": []}, "nothing to compare"),
        ({"kinds": None}, "kinds must be a list"),
        ({"predicted": [[("a", "DT")]]}, "predicted must be a dict"),
        ({"folds": 1}, "at least 2"),
        ({"folds": 10**6}, "no more than there are sentences"),
        ({"folds": 2, "test": [[("a", "DT")]]}, "a test set or folds"),
        ({"test": [[("a", "DET")]]}, "tag sets differ"),
        ({"test": []}, "no tagged tokens"),
        ({"order": 3}, "can use order=3"),
        ({"windows": 1}, "can use windows=1"),
        ({"epochs": 0}, "epochs must be"),
        ({"jobs": 0}, "jobs"),
        ({"predicted": {"other": [[("a", "DT")]]}}, "other does not have the same tokens"),
    ],
)
def test_refusals_come_before_training(sample, monkeypatch, arguments, message):
    monkeypatch.delattr(trials, "train")
    with pytest.raises(TaggerError, match=message):
        tagger.compare(sample, **arguments)


def test_too_few_sentences_to_split(sample):
    with pytest.raises(TaggerError, match="name a test set"):
        tagger.compare(sample[:9])


@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize(
    "copied",
    [
        lambda text: text * 2,
        lambda text: text + text[::-1],
        lambda text: [sentence for sentence in text for _ in range(2)],
    ],
)
def test_copies_change_neither_a_score_nor_its_interval(sample, copied, folds):
    text = list(sample[:147])
    one, two = (
        tagger.compare(x, kinds=["baseline"], folds=folds).best for x in (text, copied(text))
    )
    assert (two.score, two.unknown_score) == (one.score, one.unknown_score)
    assert two.interval == pytest.approx(one.interval, abs=0.005)


def test_an_edited_copy_stays_on_the_side_of_its_original(sample):
    text = [sentence for sentence in sample if len(sentence) > 8][:97]
    edited = [sentence[:-1] for sentence in text]
    one, two = (tagger.compare(x, kinds=["baseline"], folds=3).best for x in (text, text + edited))
    assert two.unknown_tokens == pytest.approx(2 * one.unknown_tokens, rel=0.02)


def test_a_test_set_that_overlaps_the_training_data_is_reported(sample):
    apart, shared = (tagger.compare(sample[:200], sample[n:250], ["baseline"]) for n in (200, 150))
    assert apart.overlap == 0 and "overlap" not in str(apart)
    assert shared.to_dict()["overlap"] == sample[150:200].token_count / sample[150:250].token_count
    assert f"overlap: {shared.overlap:.0%}" in shared.data


def test_each_column_is_reported(sample, tmp_path):
    def rows(sentence):
        for number, (word, tag) in enumerate(sentence, 1):
            yield f"{number}\t{word}\t{word.lower()}\t{tag[:2]}\t{tag}" + "\t_" * 5 + "\n"

    (tmp_path / "all.conllu").write_text("\n".join("".join(rows(s)) for s in sample[:100]))
    corpus = tagger.read_corpus(tmp_path / "all.conllu", label="all")
    model, test = tagger.train(corpus[:70], "hmm"), corpus[70:]
    found = model.annotate(test).columns
    expected = {
        name: sum(map(str.__eq__, column.strings(), found[name].strings())) / test.token_count
        for name, column in test.columns.items()
    }
    assert len(set(expected.values())) == 3
    comparison = tagger.compare(corpus[:70], test, ["hmm"])
    for result in tagger.evaluate(model, test), comparison:
        assert all(
            name in str(result) and f"{100 * x:.2f}" in str(result) for name, x in expected.items()
        )
    for figures in tagger.evaluate(model, test).to_dict(), comparison.to_dict()["results"][0]:
        assert {name: x["accuracy"] for name, x in figures["columns"].items()} == expected
    assert list(tagger.compare(corpus, kinds=["hmm"], folds=2).best.columns) == list(expected)
