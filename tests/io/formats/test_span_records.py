"""Spans of characters, as annotation tools export them and as users hold them in memory."""

import csv
import io
import json
import logging
import random

import numpy as np
import pytest

import tagger
from tagger import TaggerError, TaggerWarning

TEXT = "Mia saw New York"
SPANS = [[0, 3, "PER"], [8, 16, "LOC"]]
SENTENCE = [("Mia", "B-PER"), ("saw", "O"), ("New", "B-LOC"), ("York", "I-LOC")]
PLAIN = {"text": TEXT, "label": SPANS}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def entities(sentences):
    found = []
    for word, label in (token for sentence in sentences for token in sentence):
        if label != "O":
            found.append(word if label[0] == "B" else f"{found.pop()} {word}")
    return found


def annotation(spans=SPANS, **more):
    values = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [x]} for a, b, x in spans]
    return {"result": [{"type": "labels", "value": value} for value in values], **more}


def task(*annotations):
    return {"id": 1, "data": {"text": TEXT}, "annotations": annotations}


@pytest.mark.parametrize(
    "record",
    [
        task(annotation([], was_cancelled=True), annotation()),
        {"data": {"text": TEXT}, "completions": [annotation([], skipped=True), annotation()]},
        {"data": {"from": "web", "review": TEXT, "label": ["x"]}, "annotations": [annotation()]},
        annotation(task={"data": {"text": TEXT}}),
        task({"result": [{"type": "relation"}, {"type": "choices"}, *annotation()["result"]]}),
        {"text": TEXT, "annotation_id": 4, "mine": [x["value"] for x in annotation()["result"]]},
        PLAIN | {"tags": ["travel"]},
        PLAIN | {"tags": ["one", "for", "each", "word"]},
        PLAIN | {"tags": "travel", "tokens": 4},
        PLAIN | {"tokens": TEXT.split(), "tags": ["travel"]},
        {"text": TEXT, "label": "travel", "entities": SPANS},
        {"text": TEXT, "label": {"entities": SPANS}},
        {"text": TEXT, "label": json.dumps(SPANS)},
        {"text": TEXT, "label": str([tuple(span) for span in SPANS])},
        {"text": TEXT, "label": [["0", "3", "PER"], [8.0, 16.0, "LOC"]]},
        {"text": TEXT, "label": [["PER", 0, 3], [8, 16, "New York", "LOC"]]},
        {"text": TEXT, "label": [[0, 3, "B-PER"], [8, 11, "B-LOC"], [12, 16, "I-LOC"]]},
        {"classes": ["PER", "LOC"], "annotations": [[TEXT, {"entities": SPANS}], None]},
    ],
)
def test_shapes_of_records(read, record):
    assert read(lines(record)) == [SENTENCE]


@pytest.mark.parametrize(
    "skipped",
    [
        task(),
        task(annotation(was_cancelled=True)),
        {"data": {"text": TEXT}, "predictions": [annotation()]},
        {"text": TEXT, "annotation_id": ""},
    ],
)
def test_tasks_that_nobody_annotated_are_counted(read, skipped):
    with pytest.warns(TaggerWarning, match="cancelled or never annotated: 2 "):
        assert read(lines(skipped, task(annotation()), skipped)) == [SENTENCE]
    with pytest.raises(TaggerError, match="never annotated: 1 "):
        read(lines(skipped))


def test_an_annotation_with_no_spans_is_all_outside_and_ground_truth_wins(read):
    content = lines(task(annotation([])), task(annotation([]), annotation(ground_truth=True)))
    with pytest.warns(TaggerWarning, match="several annotations"):
        assert read(content) == [[(word, "O") for word in TEXT.split()], SENTENCE]


def test_a_table_with_spans_in_a_cell(read):
    stream, spans = io.StringIO(), json.dumps([x["value"] for x in annotation()["result"]])
    csv.writer(stream).writerows([["id", "label", "text"], [1, spans, TEXT], [2, spans, TEXT]])
    assert read(stream.getvalue()) == [SENTENCE] * 2


SIZES = {
    "characters": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "utf-8": lambda text: len(text.encode()),
    "characters-lf": lambda text: len(text.replace("\r\n", "\n")),
    "utf-16-lf": lambda text: len(text.replace("\r\n", "\n").encode("utf-16-le")) // 2,
    "characters-crlf": lambda text: len(text.replace("\r\n", "\n").replace("\n", "\r\n")),
}


@pytest.mark.parametrize("unit", SIZES)
def test_the_unit_that_fits_the_file_is_used_and_reported(read, caplog, unit):
    pieces, choose, records = ["🎉 ", "é ", "so ", "well ", "\r\n", "\n"], random.Random(0), []
    for _ in range(20):
        before = "".join(choose.choices(pieces, k=6))
        start = SIZES[unit](before)
        records.append({"text": before + "Mia is here", "label": [[start, start + 3, "PER"]]})
    with caplog.at_level(logging.INFO, "tagger"):
        assert entities(read(lines(*records))) == ["Mia"] * 20
    assert f"counted in {unit};" in caplog.text


def test_where_two_units_fit_the_option_decides(read):
    record = {"text": "🎉🎉🎉🎉 Mia met Leo", "label": [[9, 12, "PER"]]}
    with pytest.raises(TaggerError, match=r"line 1: .*'met' with `offsets=.*'Mia' with `offsets="):
        read(lines(record))
    assert entities(read(lines(record), offsets="utf-16")) == ["Mia"]
    assert entities(read(lines(record), offsets="characters")) == ["met"]
    quoted = {"label": [{"start": 9, "end": 12, "text": "Mia", "label": "PER"}]}
    assert entities(read(lines(record | quoted))) == ["Mia"]
    with pytest.raises(TaggerError, match="utf-16"):
        read(lines(record), offsets="words")


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([*SPANS, [4, 7, None]], "no label: 1 "),
        ([*SPANS, {"start": 4, "end": 7, "labels": []}], "no label: 1 "),
        ([*SPANS, {"start": 4, "end": 7}], "no label: 1 "),
        ([*SPANS, [3, 4, "X"], [5, 5, "X"]], "hold no token: 2 "),
        ([[0, 3, ["PER", "ORG"]], SPANS[1]], "several labels.*: 1 "),
        ([*SPANS, [0, 3, "ORG"]], "several labels.*: 1 "),
        ([[12, 16, "X"], [4, 11, "X"], *SPANS], "overlap a longer one: 2 "),
    ],
)
def test_a_faulty_span_costs_only_itself(read, spans, message):
    with pytest.warns(TaggerWarning, match=message):
        assert read(lines({"text": TEXT, "label": spans})) == [SENTENCE]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [("Pack 20kgs", 5, 7), ("See #B45", 5, 8), ("LOT_77 left", 4, 6), ("서울에서 왔다", 0, 2)],
)
@pytest.mark.parametrize("own_tokens", [False, True])
def test_the_edges_of_a_span_are_token_boundaries(text, start, end, own_tokens, recwarn):
    record = {"text": text, "label": [[start, end, "X"]]}
    corpus = tagger.read_corpus([record | ({"tokens": text.split()} if own_tokens else {})])
    assert entities(corpus) == [text[start:end]]
    raw = corpus.text
    assert raw.string.strip() == text
    assert [raw.string[a:b] for a, b in zip(raw.start, raw.end, strict=True)] == corpus.words()


def test_chinese_has_a_token_for_each_character(read):
    [sentence] = read(lines({"text": "他在上海用iPad。", "label": [[2, 4, "LOC"]]}))
    assert [word for word, _ in sentence] == [*"他在上海用", "iPad", "。"]
    assert entities([sentence]) == ["上 海"]


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ([[0, 2, "PER"], [8, 15, "LOC"]], "that of its last character"),
        ([[1, 4, "PER"], [9, 17, "LOC"]], "count from 1"),
        ([[30, 33, "PER"]], "outside the text"),
        ([{"start": 0, "end": 3, "text": "Leo", "label": "PER"}], "not at its offsets"),
        ({"PER": {"Mia": [[0, 2]]}}, "expected a list of spans"),
        ([{"text": "Mia", "label": "PER"}], "expected a span with a start"),
        ("travel", "a label for a whole text"),
        (["travel"], "a label for a whole text"),
    ],
)
@pytest.mark.parametrize("options", [{}, {"label": "label"}])
def test_labels_that_cannot_be_read_get_the_real_cause(read, label, cause, options):
    with pytest.raises(TaggerError, match=f"line 1: .*{cause}"):
        read(lines({"text": TEXT, "label": label}), **options)


def test_a_later_record_of_another_shape_is_not_all_outside(read):
    with pytest.raises(TaggerError, match="line 2: expected a list of spans"):
        read(lines(PLAIN, {"text": TEXT, "label": "travel"}))


def test_spacy_documents(read):
    extents = [(0, 3), (4, 8), (8, 9), (10, 11), (11, 14), (15, 19)]
    document = {
        "text": "Mia left. \nNew York",
        "tokens": [{"id": 0, "start": a, "end": b, "tag": f"T{a}"} for a, b in extents],
        "ents": [{"start": 0, "end": 3, "label": "PER"}, {"start": 11, "end": 19, "label": "LOC"}],
        "sents": [{"start": 0, "end": 11}, {"start": 11, "end": 19}],
    }
    expected = [[("Mia", "B-PER"), ("left", "O"), (".", "O")], SENTENCE[2:]]
    assert read(lines(document)) == expected
    assert read(lines(document), label="tag")[0][2:4] == [(".", "T8"), ("New", "T11")]
    document["spans"] = {"sc": document.pop("ents")}
    assert read(lines(document), label="spans") == expected


def test_our_own_output_counts_from_the_start_of_its_file(read):
    tokens = [
        {"text": x, "tag": "N", "start": 50 + TEXT.index(x), "end": 50 + TEXT.index(x) + len(x)}
        for x in TEXT.split()
    ]
    spans = [{"text": TEXT[a:b], "label": x, "start": 50 + a, "end": 50 + b} for a, b, x in SPANS]
    empty = {"id": 0, "text": "", "tokens": [], "entities": []}
    content = lines(empty, {"text": TEXT, "tokens": tokens, "entities": spans})
    assert read(content) == [[(word, "N") for word in TEXT.split()]]
    assert read(content, label="entities") == [SENTENCE]


@pytest.mark.parametrize(
    "record",
    [
        PLAIN,
        (TEXT, {"entities": [(0, 3, "PER"), (np.int64(8), np.int64(16), "LOC")]}),
        task(annotation()),
        {"tokens": np.array(TEXT.split()), "tags": tuple(tag for _, tag in SENTENCE)},
    ],
)
def test_records_in_memory(record):
    model = tagger.train(iter([record] * 3), kind="baseline")
    assert model.tag(TEXT.split()) == SENTENCE
    assert model.accuracy([record]) == 1
    assert tagger.evaluate(model, [record]).f1 == 1
    assert tagger.compare([record], [record], kinds=["baseline"]).results[0].f1 == 1


def test_a_faulty_record_in_memory_is_named_by_its_number():
    with pytest.raises(TaggerError, match=r"^record 2: expected a span"):
        tagger.train([PLAIN, {"text": TEXT, "label": [["a"]]}])
    with pytest.warns(TaggerWarning, match="no label: 1 .*record 2"):
        tagger.read_corpus([PLAIN, {"text": TEXT, "label": [[0, 3]]}])
