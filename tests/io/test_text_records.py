import csv
import io
import json

import pytest

from tagger.errors import TaggerError
from tagger.io.sources import open_text
from tagger.io.text_records import read_text_records
from tagger.io.text_records.recognition import holds_records

ROWS = [("007", 'He said "no", twice; really.'), ("b", "One line.\r\n\r\nAnd\tanother."), ("c", "")]


def read(content, **columns):
    return list(read_text_records(io.StringIO(content, newline=""), "rows", **columns))


def pairs(content, **columns):
    return [str(x) if isinstance(x, TaggerError) else x[:2] for x in read(content, **columns)]


def table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\r"])
@pytest.mark.parametrize("above", ["", "sep={}\n", "Text\n\n", "Export of text{}\n"])
def test_a_table_gives_its_cells_as_written(delimiter, end, above):
    content = table([("ID", " Text"), *ROWS], delimiter=delimiter, lineterminator=end)
    assert pairs(above.format(delimiter) + content) == ROWS


def test_files_joined_with_their_byte_order_marks(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_bytes(table([("id", "text"), *ROWS], quoting=csv.QUOTE_ALL).encode("utf-8-sig") * 2)
    with open_text(path) as stream:
        assert [x[:2] for x in read_text_records(stream, "rows")] == ROWS * 2


@pytest.mark.parametrize(
    ("content", "columns", "expected"),
    [
        (",text\n5,a b\n9,c\n", {}, [(0, "a b"), (1, "c")]),
        ('text\na, b\n""\n\n"c\nd"\n', {}, [(0, "a, b"), (1, ""), (2, "c\nd")]),
        ('id, text\n1, "a, b"\n,\n', {}, [("1", "a, b")]),
        ("Key;Note\nk;a b\n", {"text_column": "note", "id_column": "key"}, [("k", "a b")]),
        ("key,note\nk,a b\n", {"text_column": "2"}, [(0, "a b")]),
        ("7,It broke.\n8,Fine\n", {"text_column": "2"}, [(0, "It broke."), (1, "Fine")]),
        ('id\ttext\n1\t"Go," I said\n2\t"a', {}, [("1", '"Go," I said'), ("2", '"a')]),
        ('id\ttext\n2\t"a\n3\tb"\n', {}, [("2", '"a'), ("3", 'b"')]),
        ("id,text\n1," + "a" * 200_000, {}, [("1", "a" * 200_000)]),
        ("id,text\n", {}, []),
        ("", {}, []),
        ("[]", {}, []),
        ('{"Id":7,"TEXT":"é"}\n\n{"Id":"07","TEXT":null}', {}, [(7, "é"), ("07", "")]),
        ('{"text":12}\n{"text":NaN}\n{"Text":"a"}', {}, [(0, "12"), (1, ""), (2, "a")]),
        (json.dumps([{"text": "a"}, {"text": "b"}], indent=1), {}, [(0, "a"), (1, "b")]),
        (json.dumps({"id": 1.5, "text": "a"}, indent=1), {}, [(1.5, "a")]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_ids_and_texts(content, columns, expected):
    assert pairs(content, **columns) == expected


@pytest.mark.parametrize("end", ["\n", "\r\r\n"])
@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["n,text", "1,a", "2,b, c", "3,d"], "expected 2 cells, not 3"),
        (["n,text", "1,a", "2", "3,d"], "expected 2 cells, not 1"),
        (["n,text", "1,a", '2,"b', "3,d"], "not closed"),
        (["n,text", "1,a", '2,"b', '3,"d"'], "not closed"),
        (["", '{"text":"a"}', '{"text":', '{"text":"d"}'], "not valid JSON"),
        (["", '{"text":"a"}', '{"body":"b"}', '{"text":"d"}'], "with the field 'text'"),
        (["", '{"text":"a"}', "3", '{"text":"d"}'], "expected an object"),
        (["", '{"text":"a"}', '{"text":["b"]}', '{"text":"d"}'], "expected one text"),
        (["", '{"text":"a"}', r'{"text":"\ud83d"}', '{"text":"d"}'], "half of a pair"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_are_read(lines, cause, end):
    first, bad, last = read(end.join(lines))
    assert (first, last) == ((0, "a", 2), (2, "d", 4))
    assert str(bad).startswith("rows, line 3: ")
    assert cause in str(bad)


@pytest.mark.parametrize("content", ["key,note\n1,a b\n", '{"key": 1, "note": "a b"}'])
def test_a_missing_field_stops_the_file(content):
    with pytest.raises(TaggerError, match="`text_column=` one of 'key', 'note'"):
        read(content)
    with pytest.raises(TaggerError, match="`id_column=` one of 'key', 'note'"):
        read(content, text_column="note", id_column="row")


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,The lid broke.",
        "Survey\n\nid;Text;label\n1;Good;POS\n2;The lid broke.;NEG",
        "text\nThe lid broke.\nGood",
        "id\ttext\n1\t这个盖子已经坏了。",
        "id,text\n1,Good\n\n2,It broke\n3,Fine\n4,Bad",
        "id,text",
        '{"body": "a"}',
    ],
)
def test_records_are_recognised(content):
    assert holds_records(content.split("\n"), "rows")


@pytest.mark.parametrize(
    "content",
    [
        "The\tDT\ntext\tNN\n\nIt\tPRP",
        "The DT B-NP\nlid NN I-NP",
        "The\ntext\nbroke",
        "id,word\n1,The\n2,lid",
        "text,pos\nThe,DET\nNew York,PROPN\nlid,NOUN",
        "text,label\nle,d\nchat,n",
        'Sentence #,Word\nSentence: 1,The\n,lid\n,","',
        '# text = A "lid\n1\tA\n2\t"\n3\tlid\n4\t.',
        "",
    ],
)
def test_tokens_are_recognised(content):
    assert not holds_records(content.split("\n"), "rows")


@pytest.mark.parametrize(
    "content",
    [
        "who,when,note\nkim,2021-03-04,The lid broke.",
        "who,when,note\nkim,2021-03-04,Broken",
        "who\tcountry\tnote\nkim\tUS\tThe lid broke.\nlou\tDE\tIt is fine.",
        "1,The lid broke.\n2,It is fine.",
        "note\nThe lid broke.\nIt is fine now.",
        "id,text\n1,Good\n2,Bad",
    ],
)
def test_an_unclear_table_names_both_options(content):
    with pytest.raises(TaggerError, match=r"`text_column=`.*`input=columns`"):
        holds_records(content.split("\n"), "rows")
