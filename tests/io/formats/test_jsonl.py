import json

import pytest

from tagger import TaggerError, TaggerWarning

TEXT = "Ada left New York"
WORDS, TAGS = TEXT.split(), ["B-PER", "O", "B-LOC", "I-LOC"]
SENTENCE = list(zip(WORDS, TAGS, strict=True))
SPANS = [[0, 3, "PER"], [9, 17, "LOC"]]
OBJECTS = [{"start": start, "end": end, "label": label} for start, end, label in SPANS]
TOKENS = [{"text": x, "start": TEXT.index(x), "end": TEXT.index(x) + len(x)} for x in WORDS]
RECORDS = {
    "tokens and tags": {"tokens": WORDS, "tags": TAGS},
    "several layers": {"id": "0", "tokens": WORDS, "pos_tags": ["X"] * 4, "ner_tags": TAGS},
    "other names": {"Words": WORDS, "mine": TAGS, "text": TEXT},
    "joined by spaces": {"text": TEXT, "labels": " ".join(TAGS)},
    "token objects": {"tokens": [{"text": x, "tag": y} for x, y in SENTENCE], "entities": []},
    "pairs": SENTENCE,
    "doccano": {"id": 1, "text": TEXT, "label": SPANS, "Comments": []},
    "older doccano": {"data": TEXT, "labels": SPANS[::-1]},
    "doccano with relations": {
        "text": TEXT,
        "entities": [{"label": x, "start_offset": a, "end_offset": b} for a, b, x in SPANS],
        "relations": [],
    },
    "Prodigy": {"text": TEXT, "tokens": TOKENS, "spans": OBJECTS, "answer": "accept"},
    "own tokens": {"text": TEXT, "tokens": WORDS, "spans": OBJECTS},
    "spaCy": [TEXT, {"entities": SPANS}],
    "Label Studio": {
        "data": {"text": TEXT},
        "annotations": [
            {
                "result": [
                    {"type": "labels", "value": {"start": a, "end": b, "labels": [x]}}
                    for a, b, x in SPANS
                ]
            }
        ],
    },
    "spans with spaces": {"text": TEXT, "label": [[0, 4, "PER"], [8, 17, "LOC"], [0, 4, "PER"]]},
}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
def test_records_as_tools_export_them(read, record):
    assert read(lines(record)) == [SENTENCE]
    assert read("\ufeff" + lines(record, record).replace("\n", "\r\n\r\n")) == [SENTENCE] * 2
    assert read(json.dumps([record, record])) == [SENTENCE] * 2
    assert read(json.dumps([record, record], indent=2)) == [SENTENCE] * 2


def test_keys_can_be_chosen(read):
    text = lines({"toks": WORDS, "pos": ["N", "V", "N", "N"], "ner": TAGS})
    assert read(text, word_column="toks", label="pos")[0][1] == ("left", "V")
    assert read(text, word_column="toks", feature_columns="pos")[0][1] == ("left", "V", "O")
    with pytest.raises(TaggerError, match="`word_column=`: toks, pos, ner"):
        read(text)


def test_numbered_labels_can_be_named(read):
    text = lines({"tokens": WORDS, "ner_tags": [1, 0, 2, 3]})
    assert read(text, label_names="O,B-PER,B-LOC,I-LOC") == [SENTENCE]
    with pytest.warns(TaggerWarning, match="`label_names=`"):
        assert read(text)[0][0] == ("Ada", "1")
    with pytest.raises(TaggerError, match="0 to 1, but not '2'"):
        read(text, label_names=["O", "B-PER"])


def test_a_text_without_spans_is_all_outside(read):
    assert read(lines({"text": "Hi"}, RECORDS["doccano"])) == [[("Hi", "O")], SENTENCE]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": [[9, 30, "LOC"]]}, "outside the text"),
        ({"answer": "reject"}, "not accepted"),
    ],
)
def test_a_record_that_cannot_be_used_is_reported_with_its_line(read, change, message):
    with pytest.warns(TaggerWarning, match=f"{message}.*line 2"):
        assert read(lines(RECORDS["doccano"], RECORDS["doccano"] | change)) == [SENTENCE]


def test_a_span_that_ends_at_punctuation_splits_the_token(read):
    with pytest.warns(TaggerWarning, match="cuts a token.*line 1"):
        sentences = read(lines({"text": "Ask @ada", "label": [[5, 8, "PER"]]}))
    assert sentences == [[("Ask", "O"), ("@", "O"), ("ada", "B-PER")]]


def test_spans_that_are_counted_another_way_are_refused(read):
    with pytest.raises(TaggerError, match="line 1: a span cuts a token, and most"):
        read(lines({"text": TEXT, "label": [[0, 2, "PER"]]}, {"text": "Hi", "label": []}))


@pytest.mark.parametrize(
    "second",
    [
        '{"tokens": ["a", "b"], "tags": ["O"]}',
        '{"tokens": ["a"], "pos": ["DT"]}',
        '{"tokens": ["a"], "tags": [null]}',
        '{"tokens": ["a"], "tags": [""]}',
        r'{"tokens": ["\ud83d"], "tags": ["O"]}',
        '{"tokens": ["a"], "tags": ["O"',
        "[" * 100_000,
        "7",
    ],
    ids=range(8),
)
def test_a_faulty_record_is_refused_with_its_line(read, second):
    with pytest.raises(TaggerError, match="corpus, line 2: "):
        read(lines(RECORDS["tokens and tags"]) + second)


@pytest.mark.parametrize(
    "record", [{"text": TEXT}, {"tokens": WORDS, "id": 1}, {"text": TEXT, "label": "travel"}]
)
def test_records_without_labels_for_their_tokens_are_refused(read, record):
    with pytest.raises(TaggerError):
        read(lines(record))


def test_an_array_that_is_cut_short_is_refused(read):
    with pytest.raises(TaggerError, match="cut short"):
        read(json.dumps([RECORDS["doccano"]])[:-1])
