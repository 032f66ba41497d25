import json
import random

import pytest
from click.testing import CliRunner

import tagger
from tagger import TaggerError
from tagger.cli import main

WRITERS = {
    "a.tsv": lambda s: "".join(f"{word}\t{tag}\n" for word, tag in s),
    "a.conllu": lambda s: (
        "# a comment\n"
        + "".join(f"{i}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n" for i, (word, tag) in enumerate(s, 1))
    ),
    "a.txt": lambda s: " ".join(f"{word}/{tag}" for word, tag in s),
    "a.jsonl": lambda s: json.dumps({"tokens": [w for w, _ in s], "tags": [t for _, t in s]}),
}


def test_planted_errors_come_first(shared):
    corpus = tagger.read_corpus("treebank:train")
    noisy, draw = list(map(list, corpus)), random.Random(0)
    planted = {(s, draw.randrange(len(noisy[s]))) for s in draw.sample(range(len(noisy)), 100)}
    for s, i in planted:
        word, tag = noisy[s][i]
        noisy[s][i] = word, draw.choice([label for label in corpus.labels if label != tag])
    suspects = tagger.audit(noisy)
    assert sum((x["sentence"], x["position"]) in planted for x in suspects[:100]) >= 65
    confidences = [x["confidence"] for x in suspects]
    assert confidences == sorted(confidences, reverse=True) and 0.5 <= confidences[-1] <= 1
    for x in suspects:
        assert noisy[x["sentence"]][x["position"]] == (x["word"], x["label"])
        assert x["suggested"] != x["label"] and x["file"] is x["line"] is None


@pytest.mark.parametrize("name", WRITERS)
def test_the_file_and_line_are_named_even_if_the_error_was_copied(tmp_path, name):
    sentences = [[("see", "VERB"), ("page", "NOUN"), (str(n), "NUM")] for n in range(30)]
    sentences[17][2] = "17", "VERB"
    for folder in "one", "two":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text("\n".join(map(WRITERS[name], sentences)) + "\n")
    suspects = json.loads(CliRunner().invoke(main, ["audit", str(tmp_path), "--json"]).stdout)
    assert {x["file"] for x in suspects} == {str(tmp_path / x / name) for x in ("one", "two")}
    for x in suspects:
        assert (x["word"], x["label"], x["suggested"]) == ("17", "VERB", "NUM")
        line = (tmp_path / "one" / name).read_text().splitlines()[x["line"] - 1]
        assert "17" in line and "VERB" in line
    table = CliRunner().invoke(main, ["audit", str(tmp_path), "--top", "1"]).stdout.splitlines()
    assert table[1].startswith(f"{suspects[0]['file']}:{suspects[0]['line']} ")
    assert table[1].endswith("see page [17]") and len(table) == 2


def test_a_missed_span_and_a_misspelled_type_in_span_records(tmp_path):
    records = [{"text": f"Fly to Lima on day {n}.", "spans": [[7, 11, "LOC"]]} for n in range(40)]
    records[5]["spans"], records[21]["spans"] = [], [[7, 11, "LCO"]]
    (tmp_path / "trips.jsonl").write_text("\n".join(map(json.dumps, records)))
    suspects = tagger.audit(tagger.read_corpus(tmp_path / "trips.jsonl"))
    assert [(x["line"], x["word"], x["label"], x["suggested"]) for x in suspects] == [
        (22, "Lima", "B-LCO", "B-LOC"),
        (6, "Lima", "O", "B-LOC"),
    ]


def test_what_cannot_be_audited(sample):
    for corpus in [], [sample[0]] * 3, [[], sample[0]]:
        with pytest.raises(TaggerError, match="two different sentences"):
            tagger.audit(corpus)
    with pytest.raises(TaggerError, match="no probabilities"):
        tagger.audit(sample, "svm")


def test_places_count_the_sentences_that_were_left_out(sample):
    corpus = [[("Hello", None)], *sample[:40]]
    with pytest.warns(tagger.TaggerWarning, match="not scored"):
        suspects = tagger.audit(corpus)
    assert suspects
    for x in suspects:
        assert corpus[x["sentence"]][x["position"]] == (x["word"], x["label"])
