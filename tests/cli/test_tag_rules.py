import json

import pytest


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.tsv").write_text("WEATHER\train\nPLACE\t/O\\w+/\n")
    return tmp_path / "rules.tsv"


def test_rules_go_to_the_model_of_entities(run, rules):
    for options in ("", "--jobs 2"):
        tagged = run(f"-m pos -m ner --rules {rules} {options}")
        assert "Lee/NNP/I-PER likes/VBZ/O Oslo/NNP/B-PLACE" in tagged
        assert "rain/NN/B-WEATHER" in tagged


def test_beside_plain_tags_the_matches_are_in_every_output(run, rules):
    options = f"-m pos --rules {rules} --output"
    assert "Lee/NNP/O likes/VBZ/O Oslo/NNP/B-PLACE" in run(f"{options} slash")
    assert "Oslo\tNNP\tB-PLACE\n" in run(f"{options} tsv")
    assert "NER=B-PLACE" in run(f"{options} conllu")
    assert "PLACE" in run(f"{options} vertical")
    assert ",14,18,Oslo,PLACE,1" in run(f"{options} entities")
    first = json.loads(run(f"{options} jsonl --confidence --nbest 2 --explain").splitlines()[0])
    assert [entity["text"] for entity in first["entities"]] == ["Oslo"]


def test_a_faulty_pattern_stops_the_run(run, rules):
    rules.write_text("A\tb\nB\t/[a/\n")
    assert "rules.tsv, line 2: the pattern /[a/ is faulty" in run(
        f"-m pos --rules {rules}", status=1
    )
