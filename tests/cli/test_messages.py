import pytest
from click.testing import CliRunner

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
