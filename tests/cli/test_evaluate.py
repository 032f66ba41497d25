import json

import pytest
from click.testing import CliRunner

import tagger
from tagger import TaggerError
from tagger.cli.evaluate import evaluate
from tagger.cli.train import train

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
    with pytest.raises(TaggerError, match="label='xpos'"):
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


ROWS = [
    ("Ivo", "NNP", "B-PER", "B-PER"),
    ("sails", "VBZ", "O", "O"),
    ("to", "TO", "O", "O"),
    ("Malta", "NNP", "B-LOC", "O"),
]


def table(path, *columns, separator=" ", header=""):
    lines = [separator.join(row[column] for column in columns) + "\n" for row in ROWS]
    path.write_text(header + ("".join(lines) + "\n") * 2)
    return path


@pytest.mark.parametrize(
    ("name", "columns", "layout"),
    [
        ("out.conll", (0, 2, 3), {}),
        ("out.conll", (0, 1, 2, 3), {}),
        ("out.tsv", (0, 2, 3), {"separator": "\t"}),
        ("out.csv", (0, 2, 3), {"separator": ",", "header": "word,gold,guess\n"}),
    ],
)
def test_conllevals_layout(tmp_path, name, columns, layout):
    gold, out = table(tmp_path / "gold.conll", 0, 2), table(tmp_path / name, *columns, **layout)
    for arguments in (
        [gold],
        [gold, "--label", 2],
        [gold, "--predicted-label", len(columns)],
        [out],
        [],
    ):
        result = figures(*arguments, "--predicted", out)
        assert (result["precision"], result["recall"]) == (1, 0.5)
    piped = CliRunner().invoke(evaluate, ["--predicted", "-", "--json"], input=out.read_text())
    assert json.loads(piped.stdout)["recall"] == 0.5


def test_predictions_before_the_gold_column_are_found_or_named(tmp_path):
    gold, out = table(tmp_path / "gold.conll", 0, 2), table(tmp_path / "out.conll", 0, 3, 2)
    assert figures(gold, "--predicted", out)["recall"] == 0.5
    assert figures("--predicted", out, "--predicted-label", 2)["recall"] == 0.5


def test_names_tell_the_predictions_from_the_gold(tmp_path):
    gold = table(tmp_path / "gold.conll", 0, 2)
    words, _, tags, found = zip(*ROWS, strict=True)
    (tmp_path / "out.json").write_text(
        (json.dumps({"tokens": words, "predicted": found, "tags": tags}) + "\n") * 2
    )
    table(tmp_path / "out.csv", 0, 3, 2, separator=",", header="word,pred,label\n")
    for name in "out.json", "out.csv":
        for arguments in [gold], []:
            result = figures(*arguments, "--predicted", tmp_path / name)
            assert (result["precision"], result["recall"]) == (1, 0.5)


def test_where_the_predictions_are_unclear_the_option_is_named(tmp_path):
    gold = table(tmp_path / "gold.conll", 0, 2)
    with pytest.raises(TaggerError, match=r"columns 2 and 3 .*predicted_label="):
        run(gold, "--predicted", table(tmp_path / "two.conll", 0, 3, 3))
    with pytest.raises(TaggerError, match="give the gold corpus too"):
        run("--predicted", gold)


def test_a_column_that_was_passed_through_is_never_a_silent_100(gold, tmp_path):
    entities = tmp_path / "entities.conllu"
    entities.write_text((CONLLU * 2).replace("nsubj\t_\t_", "nsubj\t_\tNER=B-ORG"))
    with pytest.raises(TaggerError, match=r"exactly the gold upos.*label='NER'"):
        run(gold, "--predicted", entities)
    with pytest.raises(TaggerError, match=r"exactly the gold labels.*column 3"):
        run(
            table(tmp_path / "pos.conll", 0, 1), "--predicted", table(tmp_path / "o.conll", 0, 1, 3)
        )
    for arguments in [gold], [entities, "--label", "upos"]:
        with pytest.warns(tagger.TaggerWarning, match="exactly the gold upos"):
            assert figures(gold, "--predicted", *arguments)["accuracy"] == 1


def test_a_model_remembers_its_feature_columns(tmp_path):
    data, first, second = table(tmp_path / "a.conll", 0, 1, 2), tmp_path / "1", tmp_path / "2"
    tagger.train(tagger.read_corpus(data, feature_columns=2)).save(first)
    CliRunner().invoke(train, [str(data), "--init", first, "-o", second], catch_exceptions=False)
    assert tagger.load(second).feature_columns == 1
    assert figures(data, "-m", second)["f1"] == 1
