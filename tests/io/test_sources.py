import gzip
import io
import sys

import pytest

from tagger import TaggerError
from tagger.io import sources
from tagger.io.sources import files_in, open_lines, open_text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_loses_its_byte_order_mark_and_keeps_its_line_ends(tmp_path, monkeypatch, pack):
    data = pack("\ufeffé\r\nb\r".encode())
    (tmp_path / "a").write_bytes(data)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    for path in (tmp_path / "a", "-"):
        with open_text(path) as stream:
            assert stream.read() == "é\r\nb\r"
    assert not sys.stdin.closed


@pytest.mark.parametrize("line", [1, 3, 300_000])
def test_undecodable_bytes_are_refused_with_their_line(tmp_path, line):
    (tmp_path / "a").write_bytes(b"ok\n" * (line - 1) + b"caf\xe9\n" + b"ok\n" * 9)
    message = f"a, line {line}: .*`encoding=`"
    with pytest.raises(TaggerError, match=message), open_lines(tmp_path / "a", "utf-8") as lines:
        list(lines)
    with open_lines(tmp_path / "a", "latin-1") as lines:
        assert list(lines)[line - 1] == "café"


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (None, "utf-8", "No such file"),
        (b"a", "no-such", "unknown encoding"),
        (b"a", "hex", "unknown encoding"),
        (b"ab", "utf-16", "not utf-16"),
        (gzip.compress(b"a\n" * 99)[:-9], "utf-8", "cannot read"),
        (b"PK\x03\x04", "utf-8", "save it as CSV"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_refused(tmp_path, data, encoding, message):
    if data:
        (tmp_path / "a").write_bytes(data)
    with pytest.raises(TaggerError, match=message), open_lines(tmp_path / "a", encoding) as lines:
        list(lines)


def test_errors_of_the_caller_pass_through(tmp_path):
    (tmp_path / "a").write_text("a")
    with pytest.raises(BrokenPipeError), open_text(tmp_path / "a"):
        raise BrokenPipeError


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("head", range(1, 9))
def test_lines_do_not_depend_on_where_a_read_ends(monkeypatch, end, head):
    monkeypatch.setattr(sources, "_HEAD_CHARACTERS", head)
    expected = ["ab", "", "c\u2028d", ""]
    stream = io.StringIO("".join(line + end for line in expected), newline="")
    assert list(sources.Lines(stream, "text")) == expected


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(TaggerError, match="line 2: longer than the limit"):
        sources.Lines(io.StringIO("a\n" + "b" * 1_000_000), "text")


def test_a_folder_gives_its_data_files_in_order(tmp_path):
    data = ["a.txt", "b/c.conllu.gz", "license_plates.conll"]
    others = ["README", "Readme.txt", "CONTENTS", "cats.txt", "LICENSE.txt", "a.md", ".git/x"]
    for name in others + data[::-1]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    expected = [*(tmp_path / name for name in data), "-", tmp_path / "README"]
    assert files_in([tmp_path, "-", tmp_path / "README"]) == expected
