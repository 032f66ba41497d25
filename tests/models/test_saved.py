"""Files that releases have saved, which every later release must open and use in the same way.

They were trained on the project's samples and a few made-up vectors. Never save them again.
"""

import json
from pathlib import Path

import pytest

import tagger

SAVED = Path(__file__).parent / "saved"
ANSWERS = json.loads((SAVED / "answers.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_model_gives_the_answers_that_it_gave_even_when_saved_again(name, tmp_path):
    model = tagger.load(SAVED / name)
    model.save(tmp_path / name)
    for text, (tags, log_p) in ANSWERS[name].items():
        words = [tuple(word.split("|")) if "|" in word else word for word in text.split()]
        expected = [(tags.split(), pytest.approx(log_p, abs=1e-3))]
        assert model.nbest(words, 1) == tagger.load(tmp_path / name).nbest(words, 1) == expected


@pytest.mark.parametrize("name", ANSWERS)
def test_training_goes_on_from_a_saved_model(name):
    old = tagger.load(SAVED / name)
    new = tagger.train([[("zzyzx", *["low"] * old.feature_columns, old.labels[0])]] * 5, init=old)
    assert new.knows(["zzyzx", "the"]).all()
