import json
import sys

import pytest
from click.testing import CliRunner

import tagger
from tagger import TaggerError
from tagger.cli.compare import compare


def run(*arguments):
    return CliRunner().invoke(compare, list(map(str, arguments)), catch_exceptions=False)


def results(*arguments):
    return json.loads(run(*arguments, "--json").stdout)["results"]


def test_the_table_has_a_row_for_each_default_kind():
    lines = run("sample").stdout.splitlines()
    start = next(i for i, line in enumerate(lines) if line.startswith("kind")) + 1
    rows = [line.split() for line in lines[start : start + 4]]
    assert {row[0] for row in rows} == {"baseline", "hmm", "window", "memm"}
    assert {len(row) for row in rows} == {9}
    assert all(line.isascii() and len(line) <= 80 for line in lines)


def test_the_default_is_the_treebanks_standard_split(shared):
    (result,) = results("--kinds", "baseline")
    assert (result["kind"], result["sentences"], result["tokens"]) == ("baseline", 518, 12291)


def test_a_named_test_split_is_not_trained_on():
    (named,) = results("sample", "--test", "sample", "--kinds", "baseline")
    (tenth,) = results("sample", "--kinds", "baseline")
    assert named["unknown_tokens"] == tenth["unknown_tokens"] > 0


def test_folds_cover_the_corpus():
    (result,) = results("sample", "--folds", 3, "--kinds", "hmm", "--order", 1)
    assert result["tokens"] == tagger.read_corpus("sample").token_count


def test_only_other_tools(tmp_path):
    texts = {"gold": "a/B-X b/O c/B-Y\n", "one": "a/B-X b/O c/O\n", "two": "a/B-Y b/O c/O\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    files = ["--test", tmp_path / "gold", "--predicted", tmp_path / "one"]
    found = results("--kinds", "none", *files, "--predicted", tmp_path / "two")
    assert [(r["name"], r["precision"], r["recall"]) for r in found] == [
        ("one", 1, 0.5),
        ("two", 0, 0),
    ]


@pytest.mark.parametrize(
    "arguments",
    ["--kinds lstm", "--kinds none", "--folds 1", "--folds 2 --test sample", "--jobs 0"],
)
def test_wrong_usage(arguments):
    assert run("sample", *arguments.split()).exit_code == 2


def test_what_would_stop_the_report_is_found_before_anything_is_read(tmp_path, monkeypatch):
    with pytest.raises(TaggerError, match="does not exist"):
        run("no-such-corpus", "--html", tmp_path / "missing" / "report.html")
    monkeypatch.delitem(sys.modules, "tagger.evaluation.report", raising=False)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    with pytest.raises(TaggerError, match=r'pip install "\.\[report\]"'):
        run("no-such-corpus", "--html", tmp_path / "report.html")
