import json

import pytest
from click.testing import CliRunner

import tagger
from tagger import TaggerError
from tagger.cli.evaluate import evaluate

CONLLU = (
    "1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_\n\n"
)


def run(*arguments):
    return CliRunner().invoke(evaluate, list(map(str, arguments)), catch_exceptions=False)


def figures(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.conllu").write_text(CONLLU * 2)
    return tmp_path / "gold.conllu"


@pytest.fixture
def penn_model(gold):
    tagger.train(tagger.read_corpus(gold, label="xpos"), "hmm").save(gold.with_name("penn.tagger"))
    return gold.with_name("penn.tagger")


def test_the_models_own_column_is_read(gold, penn_model):
    result = figures(gold, "-m", penn_model)
    assert (result["sentences"], result["tokens"], result["accuracy"]) == (2, 4, 1)
    with pytest.raises(TaggerError, match=r"(?s)NOUN.*NNS"):
        run(gold, "-m", penn_model, "--label", "upos")


def test_the_default_is_en_pos_on_the_test_split():
    result = figures("sample")
    assert result["sentences"] == len(tagger.read_corpus("sample:test"))
    assert result["accuracy"] == tagger.load("en-pos").accuracy(tagger.read_corpus("sample:test"))


def test_predicted_files_are_read_as_the_gold_is(gold):
    same_format, other_format = gold.with_name("out.conllu"), gold.with_name("out.txt")
    same_format.write_text(CONLLU + CONLLU.replace("VBP", "NN"))
    other_format.write_text("Dogs/NNS bark/VBP\nDogs/NNS bark/NN\n")
    assert figures(gold, "--predicted", gold)["accuracy"] == 1
    with pytest.raises(TaggerError, match="--label xpos"):
        run(gold, "--predicted", same_format)
    for path in same_format, other_format:
        assert figures(gold, "--predicted", path, "--label", "xpos")["accuracy"] == 0.75


def test_errors_come_with_examples(tmp_path):
    (tmp_path / "gold.txt").write_text("the/DT [bold]/JJ cat/NN sat/VBD\n")
    (tmp_path / "out.txt").write_text("the/DT [bold]/JJ cat/VBD sat/VBD\n")
    arguments = tmp_path / "gold.txt", "--predicted", tmp_path / "out.txt", "--errors"
    last = run(*arguments).stdout.splitlines()[-1]
    assert last.split() == ["NN", "VBD", "1", "the", "[bold]", "[cat]", "sat"]
    assert figures(*arguments)["confusions"][0]["examples"][0]["text"] == "cat"


def test_the_report_is_written_but_never_over_an_input(gold, penn_model):
    run(gold, "-m", penn_model, "--html", gold.with_name("report.html"))
    assert "100.00% accuracy" in gold.with_name("report.html").read_text(encoding="utf-8")
    for path in gold, penn_model:
        with pytest.raises(TaggerError, match="one of the input files"):
            run(gold, "-m", penn_model, "--html", path)


def test_a_model_and_a_predicted_file_is_wrong_usage(gold, penn_model):
    assert run(gold, "-m", penn_model, "--predicted", gold).exit_code == 2
