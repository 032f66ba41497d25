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


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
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


@pytest.mark.parametrize("encoding", ["utf-16-le", "UTF-16BE", "utf-32-le", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_byte_order_mark_is_no_part_of_the_text(tmp_path, encoding, pack):
    (tmp_path / "a").write_bytes(pack(("\ufeff" * (encoding != "utf-16") + "é").encode(encoding)))
    with open_text(tmp_path / "a", encoding) as stream:
        assert stream.read() == "é"


@pytest.mark.parametrize(
    ("encoding", "advice"), [("cp1252", "such as utf-8 or utf-16$"), (None, "save it as UTF-8$")]
)
def test_the_advice_is_never_the_encoding_given_nor_an_option_that_is_not_there(
    tmp_path, encoding, advice
):
    (tmp_path / "a").write_bytes(b"\x81")
    with pytest.raises(TaggerError, match=advice), open_text(tmp_path / "a", encoding) as stream:
        stream.read()


def folder_of(tmp_path, names):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return [tmp_path / name for name in names]


@pytest.mark.parametrize("prose", [False, True])
def test_a_folder_gives_its_data_files_in_order(tmp_path, caplog, prose):
    data = ["a.txt", "b/c.conllu.gz", "changelog.txt", "contents/a", "license-fees.txt"]
    data += ["notice.txt", "readme_replies.txt", "site.html/a"]
    folder_of(tmp_path, ["README", "Readme.md", "CONTENTS", "LICENSE.txt", "a.pdf", ".git/x"])
    expected = [*folder_of(tmp_path, data), "-", tmp_path / "README"]
    with caplog.at_level("INFO", "tagger"):
        assert files_in([tmp_path, "-", tmp_path / "README"], prose) == expected
    [message] = caplog.messages
    assert message.endswith("(6): CONTENTS, LICENSE.txt, README, Readme.md, a.pdf, .git")


def test_prose_is_data_only_when_it_is_to_be_tagged(tmp_path):
    files = folder_of(tmp_path, ["a.md", "cats.txt"])
    assert (files_in([tmp_path]), files_in([tmp_path], prose=True)) == ([], files)


def test_a_linked_folder_is_read_once(tmp_path):
    folder_of(tmp_path, ["data/a", "more/b"])
    (tmp_path / "data/link").symlink_to(tmp_path / "more")
    (tmp_path / "data/circle").symlink_to(tmp_path / "data")
    assert files_in([tmp_path / "data"]) == [tmp_path / "data/a", tmp_path / "data/link/b"]
