"""`tagger train` and `tagger inspect`, and what every command shares."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import tagger
from tagger.cli import main
from tagger.kinds import KINDS

CORPUS = "Ana\tB-PER\nLee\tI-PER\nsaw\tO\nOslo\tB-LOC\n\n" * 5


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.tsv").write_text(CORPUS)


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_the_count_of_labels_is_the_user_s():
    Path("bmes.tsv").write_text("Ho\tB-PER\nChi\tM-PER\nMinh\tE-PER\nsaw\tO\nOslo\tS-LOC\n\n" * 5)
    assert "with 5 labels" in run("train bmes.tsv -o m.tagger").output


def test_unknown_labels_and_a_dictionary():
    Path("part.tsv").write_text(CORPUS + "Bo\t?\nsaw\tO\nRome\tB-LOC\n")
    Path("words.tsv").write_text("quito\tLOC\n")
    trained = run("train part.tsv -o m.tagger --unknown-label ? --lexicon words.tsv")
    assert "with 4 labels" in trained.output
    assert tagger.load("m.tagger").tag(["quito", "saw"]) == [("quito", "B-LOC"), ("saw", "O")]
    assert run("train part.tsv -o m.tagger --unknown-label ? --kind hmm").exit_code == 1


@pytest.mark.parametrize("kind", KINDS)
def test_train_then_inspect(kind):
    trained = run(f"train c.tsv -o m.tagger --kind {kind}")
    assert (trained.exit_code, trained.stdout) == (0, "")
    assert f"Trained {kind} on 20 tokens" in trained.stderr
    assert tagger.load("m.tagger").accuracy(tagger.read_corpus("c.tsv")) == 1
    shown = run("inspect m.tagger").stdout
    for fact in (kind, "B-PER", "IOB2", "c.tsv (5 sentences, 20 tokens)"):
        assert fact in shown
    assert ("P(word | q)" if kind == "hmm" else "Strongest features") in shown
    assert ("transitions" in shown.lower()) == (KINDS[kind].orders != (0,))


def test_the_options_are_the_arguments_of_train():
    Path("towns.txt").write_text("Oslo\n")
    options = "--order 2 --window 1 --epochs 3 --l1 0.01 --l2 0.2 --dropout 0.1 --seed 4"
    run(f"train c.tsv -o m.tagger --kind crf {options} --gazetteer towns.txt")
    settings = {"order": 2, "window": 1, "epochs": 3, "l1": 0.01, "l2": 0.2, "dropout": 0.1}
    corpus, towns = tagger.read_corpus("c.tsv"), {"towns": ["Oslo"]}
    expected = tagger.train(corpus, "crf", **settings, seed=4, gazetteers=towns)
    assert Path("m.tagger").read_bytes() == expected.to_bytes()


def test_init_and_dev():
    run("train c.tsv -o m.tagger --kind crf")
    Path("more.tsv").write_text("saw\tO\nAcme\tB-ORG\n\n" * 10)
    result = run("train more.tsv --init m.tagger --dev more.tsv -o m.tagger")
    assert "dev F1 100.00%" in result.stderr
    assert [tag for _, tag in tagger.load("m.tagger").tag(["Ana", "Lee", "saw", "Acme"])] == [
        *("B-PER", "I-PER", "O", "B-ORG")
    ]
    assert "before that, c.tsv" in " ".join(run("inspect m.tagger").stdout.split())


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train c.tsv", 2, "--output"),
        ("train c.tsv -o m --kind lstm", 2, "lstm"),
        ("train c.tsv -o m --kind hmm --epochs 2", 2, "no use for epochs"),
        ("train c.tsv -o m --l2 nan", 2, "l2"),
        ("train c.tsv -o absent/m", 1, "does not exist"),
        ("train c.tsv -o .", 1, "folder"),
        ("train c.tsv -o ./c.tsv", 1, "one of the input files"),
        ("train . -o c.tsv", 1, "one of the input files"),
        ("train sample --dev c.tsv -o c.tsv", 1, "one of the input files"),
        ("train absent.tsv -o m", 1, "absent.tsv"),
        ("train c.tsv -o m --init c.tsv", 1, "not a tagger model"),
        ("inspect c.tsv", 1, "not a tagger model"),
        ("inspect absent", 1, "absent"),
        ("frobnicate", 2, "No such command"),
    ],
)
def test_a_refusal_comes_before_training_and_touches_no_file(monkeypatch, line, status, message):
    monkeypatch.setattr(tagger, "train", lambda *_, **__: pytest.fail("it started to train"))
    result = run(line)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"c.tsv": CORPUS}


def test_ctrl_c_is_quiet_and_leaves_no_file(monkeypatch):
    def interrupt(*arguments, **settings):
        raise KeyboardInterrupt

    monkeypatch.setattr(tagger, "train", interrupt)
    assert run("train c.tsv -o m.tagger").exit_code == 130
    assert [path.name for path in Path().iterdir()] == ["c.tsv"]


def test_inspect_needs_no_feature_functions_and_prints_no_control_characters():
    def letters(words, i):
        return list(words[i])

    tagger.train([[("\x1b[2J", "[red]"), ("b", "Y")]] * 3, extractors=[letters]).save("m.tagger")
    shown = run("inspect m.tagger --top 50").stdout
    assert "letters:?  →  [red]" in shown and "\x1b" not in shown


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "tagger", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "click" in imported and "train" in result.stdout
    assert not imported & {"numba", "scipy", "nltk", "sklearn"}


@pytest.mark.parametrize(
    "line",
    [
        "train data -o",
        "train c.tsv --dev data -o",
        "evaluate data --html",
        "evaluate c.tsv --predicted data --html",
        "compare c.tsv --test data --html",
        "compare c.tsv --gazetteer data/c.tsv --html",
    ],
)
def test_no_output_replaces_a_file_of_an_input_folder(line):
    Path("data").mkdir()
    Path("data/c.tsv").write_text(CORPUS)
    result = run(f"{line} data/c.tsv")
    assert (result.exit_code, Path("data/c.tsv").read_text()) == (1, CORPUS)
    assert "one of the input files" in result.stderr


def test_no_output_replaces_a_file_of_a_named_corpus(nltk_folder):
    (nltk_folder / "corpora/brown").mkdir(parents=True)
    (nltk_folder / "corpora/brown/ca01").write_text("A/at cat/nn\n")
    assert "one of the input files" in run("train brown -o nltk_data/corpora/brown/ca01").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train - -o c.tsv <c.tsv", "one of the input files"),
        ("tag -m m <c.tsv >>c.tsv", "standard input is also the output"),
        ("train - -o m <&-", "standard input: it is closed"),
        ("tag -m m c.tsv >&-", "standard output is closed"),
    ],
)
def test_redirections_that_cannot_work(line, message):
    run("train c.tsv -o m")
    command = ["sh", "-c", f'"$0" -m tagger {line}', sys.executable]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, Path("c.tsv").read_text()) == (1, CORPUS)
    assert message in result.stderr


def test_a_tag_that_the_output_cannot_encode_is_escaped():
    tagger.train([[("a", "名"), ("b", "é")]], "baseline").save("m")
    command = [sys.executable, "-m", "tagger", "inspect", "m"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"\\u540d" in subprocess.check_output(command, env=environment)
