import re

import pytest
from click.testing import CliRunner

import tagger
from tagger import TaggerError, TaggerWarning, read_corpus
from tagger.cli import main


def test_python_sees_the_keyword_and_the_command_line_the_flag(tmp_path):
    path = tmp_path / "wide.txt"
    path.write_bytes("tea\tNN\n".encode("utf-16-le"))
    with pytest.raises(TaggerError, match="try `encoding='utf-16-le'`"):
        read_corpus(path)
    result = CliRunner().invoke(main, ["train", str(path), "-o", str(tmp_path / "m")])
    assert result.stderr.endswith("try --encoding utf-16-le\n")


def test_a_keyword_that_is_no_option_of_the_command_is_left_alone(tmp_path):
    result = CliRunner().invoke(main, ["train", "`jobs=` `label=`", "-o", str(tmp_path / "m")])
    assert "`jobs=` --label: no such file" in result.stderr


@pytest.mark.parametrize("kind", [TaggerError, TaggerWarning])
def test_escape_codes_in_a_message_are_shown_as_text(kind):
    assert str(kind("the label \x1b[2JNN\x9b\nis odd")) == "the label \\x1b[2JNN\\x9b\nis odd"


def test_the_count_of_labels_is_that_of_the_corpus(tmp_path):
    (tmp_path / "a").write_text(
        "北\tB-LOC\n京\tE-LOC\n李\tS-PER\n\n天\tB-ORG\n安\tM-ORG\n门\tE-ORG\n"
    )
    result = CliRunner().invoke(main, ["train", str(tmp_path / "a"), "-o", str(tmp_path / "m")])
    assert re.findall(r"(\d+) labels", result.stderr) == ["6", "6"]


def test_a_label_s_escape_codes_do_not_reach_the_terminal(shared, tmp_path):
    (tmp_path / "a").write_text("a\t\x1b[2J\nb\tZZ\n")
    arguments = ["train", str(tmp_path / "a"), "--tagset", "universal", "-o", str(tmp_path / "m")]
    result = CliRunner().invoke(main, arguments, color=True)
    assert "\\x1b[2J" in result.stderr and "\x1b" not in result.stderr


def test_a_dash_is_standard_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["train", "-", "--kind", "baseline", "-o", "-"], "a/DT b/NN")
    assert not list(tmp_path.iterdir())
    (tmp_path / "m").write_bytes(result.stdout_bytes)
    assert tagger.load("m").tag(["b"]) == [("b", "NN")]
