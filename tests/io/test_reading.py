import contextlib
import csv
import gzip
import io
import json
import sys
import warnings
from unittest import mock

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tagger import TaggerError, TaggerWarning, read_corpus
from tagger.io.formats import FORMATS
from tagger.limits import MAX_COLUMNS, MAX_SENTENCE_TOKENS, MAX_TAGS, MAX_TOKEN_CHARACTERS

CAT, DOG = [("A", "DT"), ("cat", "NN")], [("A", "DT"), ("dog", "NN")]


def read_bytes(data, **options):
    with mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data)))):
        return read_corpus("-", **options)


def test_several_sources_in_several_formats(tmp_path):
    (tmp_path / "é.gz").write_bytes(gzip.compress(b"A/DT cat/NN\n"))
    (tmp_path / "b").write_text("A DT\ndog NN\n")
    assert read_corpus([tmp_path / "é.gz", str(tmp_path / "b")]) == [CAT, DOG]
    assert read_corpus(tmp_path) == [DOG, CAT]
    assert read_corpus(tmp_path).name == str(tmp_path)


def test_a_folder_may_hold_other_files(tmp_path):
    (tmp_path / "a.pos").write_text("A/DT cat/NN\n")
    (tmp_path / "empty.pos").touch()
    (tmp_path / "README").write_text("Tagged/untagged text")
    assert read_corpus(tmp_path) == [CAT]
    (tmp_path / "a.txt").write_text("A cat, before it was tagged by anyone.\n")
    with pytest.warns(TaggerWarning, match=r"not tagged.*a\.txt"):
        assert read_corpus(tmp_path) == [CAT]
    (tmp_path / "a.txt").rename(tmp_path / "b.pos")
    with pytest.raises(TaggerError, match=r"b\.pos"):
        read_corpus(tmp_path)


def test_the_format_can_be_named(read):
    assert read("a/b c/d\n") == [[("a", "b"), ("c", "d")]]
    assert read("a/b c/d\n", format="columns") == [[("a/b", "c/d")]]


def test_another_encoding_is_named(read):
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        data = "café\tNN\n".encode(encoding)
        assert read(data, encoding=encoding) == [[("café", "NN")]]
    for data in ("café\tNN\n".encode("utf-16"), "tea\tNN\n".encode("utf-16-le")):
        with pytest.raises(TaggerError, match="`encoding="):
            read(data)


def test_a_long_sentence_is_read_whole(read):
    assert read("A\tDT\ncat\tNN\n" * 619) == [CAT * 619]
    with pytest.warns(TaggerWarning, match="may lack breaks"):
        assert read("A\tDT\ncat\tNN\n" * 3000) == [CAT * 3000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no tagged sentences"),
        ("\n \n", "no tagged sentences"),
        ("".join(f"a\tT{i}\n\n" for i in range(MAX_TAGS + 1)), "line 4001: .*column the wrong one"),
        ("a\tX\nb\tX\n" * (MAX_SENTENCE_TOKENS // 2 + 1), "line 1: .*breaks missing"),
        ("a\tX\n\n" + "a" * (MAX_TOKEN_CHARACTERS + 1) + "\tX\n", "line 3: .*longer than"),
        ("a\t" * (MAX_COLUMNS + 1), "line 1: .*limit of 1,000 columns"),
        ("\n" * 5000 + "a\tX\n", "line 5001: .*too far down"),
    ],
    ids=["empty", "blank", "tags", "sentence", "token", "columns", "late start"],
)
def test_limits(read, text, message):
    with pytest.raises(TaggerError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("treebnak", {}, "no such file.*treebank"),
        ("", {}, "no such file"),
        ([], {}, "expected a corpus name"),
        ([CAT], {}, "expected a corpus name"),
        (None, {}, "expected a corpus name"),
        ("sample", {"format": "xml"}, "unknown format"),
        ("sample", {"tagset": "penn"}, "unknown tag set"),
    ],
)
def test_bad_arguments(source, options, message):
    with pytest.raises(TaggerError, match=message):
        read_corpus(source, **options)


def as_csv(sentences):
    text = io.StringIO()
    rows = [(n, *token) for n, sentence in enumerate(sentences) for token in sentence]
    csv.writer(text).writerows([("sentence", "word", "tag"), *rows])
    return text.getvalue()


def rows(template):
    return lambda sentences: "\n".join(
        "".join(template.format(i, *token) for i, token in enumerate(sentence, 1))
        for sentence in sentences
    )


WRITERS = {
    "tabs": rows("{1}\t{2}\n"),
    "spaces": rows("{1} {2}\n"),
    "conllu": rows("{0}\t{1}\t_\t{2}\t_\t_\t_\t_\t_\t_\n"),
    "csv": as_csv,
    "slash": lambda sentences: "".join(" ".join(map("/".join, s)) + "\n" for s in sentences),
    "jsonl": lambda sentences: "".join(json.dumps(s) + "\n" for s in sentences),
}
WORDS = st.text("aB1é#_/\\|,;.'\"()[]{}<>=-*\u00a0\u2028", min_size=1, max_size=4)
TAGS = st.sampled_from(["NN", "VBZ", ",", "''", "-LRB-", "#"])
CORPORA = st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=6), max_size=4)


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@given(CORPORA)
def test_any_words_are_read_back(write, sentences):
    sentences = [CAT, *sentences, DOG]
    assert read_bytes(write(sentences).encode()) == sentences


PIECES = [
    *'\n\n\t\t  ,;|/_"#()[]{}:\r\0',
    *[
        "word",
        "tag",
        "sentence",
        "1",
        "2",
        "1-2",
        "²",
        "O",
        "B-X",
        "NN",
        "a",
        "-DOCSTART-",
        "====",
        "null",
    ],
    *['{"tokens":', '"tags":', '{"text":"a b"', '"label":', '["a"]', '[[0,1,"X"]]', "\t_" * 8],
    "# global.columns =",
]
NOISE = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(list(WRITERS.values())))([CAT, *draw(CORPORA)])
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(NOISE)[:12] + text[start + draw(st.integers(0, 9)) :]


@settings(max_examples=600)
@given(
    st.binary() | (NOISE | damaged()).map(str.encode),
    st.sampled_from([None, None, *FORMATS]),
    st.sampled_from([{}, {}, {"label": "pos"}, {"word_column": 2}, {"feature_columns": 2}]),
)
@example(b"\x1f\x8b\x08 not gzip", None, {})
def test_any_bytes_give_a_corpus_or_a_tagger_error(data, format, options):
    with contextlib.suppress(TaggerError), warnings.catch_warnings():
        warnings.simplefilter("ignore", TaggerWarning)
        corpus = read_bytes(data, format=format, **options)
        assert corpus.token_count and all(token[0] and token[-1] for s in corpus for token in s)
