"""What a file stores of a pipeline, and files with a right checksum whose parts disagree."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

import tagger
from tagger import TaggerError
from tagger.core.arrays import Bools
from tagger.models import file
from tagger.models.fields import store
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline

WORDS = ["Maria", "Lopez", "flew", "from", "Oslo", "to", "the", "zorbs", "."]


@dataclass(frozen=True, eq=False)
class Nested(Pipeline):
    others: dict[str, Model] = field(default_factory=dict)
    table: dict[tuple[str, int], frozenset[str]] = field(default_factory=dict)
    mask: Bools | None = None


@pytest.fixture
def reopen(monkeypatch):
    monkeypatch.setattr(file, "Pipeline", Nested)
    return lambda state: file.from_bytes(file._pack(state), "m.tagger", {})


@pytest.fixture(scope="module")
def models(entities, sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "v.txt"
    path.write_text("the 1 0 2\nof 0 1 1\nOslo 3 1 0\n. 1 1 5\n")
    return {
        "crf": tagger.train(entities[:20], "crf", vectors=path, gazetteers={"$array": ["the"]}),
        "memm": tagger.train(sample[:20], order=2, vectors=path),
        "hmm": tagger.train(sample[:20], "hmm"),
    }


def test_nested_models_come_back_and_hold_their_vectors_once(models, reopen):
    others = {kind: model.model for kind, model in models.items()}
    table = {("$array", 1): frozenset("ba")}
    state = store(Nested(others["crf"], others=others, table=table, mask=np.eye(2, dtype=bool)))
    again = reopen(state)
    assert len(state["parts"]) == 4
    assert again.model is again.others["crf"]
    assert again.model.featurizer.vectors is again.others["memm"].featurizer.vectors
    assert (again.table, again.mask.tolist()) == (table, [[True, False], [False, True]])
    for kind, model in models.items():
        assert tagger.Tagger(again.others[kind]).nbest(WORDS, 2) == model.nbest(WORDS, 2)


def test_bundled_models_share_parts_and_their_copies_are_whole(models, tmp_path, monkeypatch):
    monkeypatch.setattr(file, "BUNDLE", tmp_path)
    (tmp_path / "stale.part").touch()
    file.save_bundle(
        {"en-ner": models["crf"].pipeline, "en-pos": models["memm"].pipeline}, tmp_path
    )
    (part,) = tmp_path.glob("*.part")
    bundled = tagger.load("en-pos")
    assert bundled.to_bytes() == models["memm"].to_bytes()
    continued = tagger.train([[("zorbs", "NNS")]], init=bundled)
    continued.save(tmp_path / "mine.tagger")
    part.unlink()
    assert tagger.load(tmp_path / "mine.tagger").tag(WORDS) == continued.tag(WORDS)
    with pytest.raises(TaggerError, match="lacks a part"):
        tagger.load("en-pos")


def last(value):
    return lambda array: np.append(array[:-1], value).astype(array.dtype)


def shorter(items):
    return items[:-1]


def longer(items):
    return np.concatenate([items, items[-1:]]) if hasattr(items, "shape") else [*items, items[-1]]


def halved(items):
    return items[: len(items) // 2]


DISAGREEMENTS = [
    ("crf", "kind", lambda kind: "window"),
    ("crf", "kind", lambda kind: "hmm"),
    ("crf", "tagset tags", shorter),
    ("crf", "tagset tags", longer),
    ("crf", "tagset scheme", lambda scheme: None),
    ("memm", "tagset tags", shorter),
    ("memm", "tagset tags 1 label", lambda label: 7),
    ("crf", "weights row", last(1 << 30)),
    ("crf", "weights row", last(0)),
    ("crf", "weights row", lambda row: row.astype("f4")),
    ("crf", "weights column", last(99)),
    ("crf", "weights column", last(-1)),
    ("crf", "weights column", lambda column: column.astype("i1")),
    ("crf", "weights value", last(np.nan)),
    ("crf", "weights value", shorter),
    ("crf", "featurizer keys", shorter),
    ("crf", "featurizer keys", last(500 << 54)),
    ("crf", "featurizer keys", lambda keys: keys[::-1]),
    ("crf", "featurizer keys", lambda keys: np.append(keys[:-1], keys[-1] + 9)),
    ("crf", "featurizer templates", shorter),
    ("crf", "featurizer templates", longer),
    ("crf", "featurizer templates", lambda texts: texts[::-1]),
    ("crf", "featurizer templates", lambda texts: [*texts, "nonsense"]),
    ("crf", "featurizer feature_columns", lambda count: -1),
    ("crf", "featurizer values lower", halved),
    ("crf", "featurizer values lower", lambda names: names[1:]),
    ("crf", "featurizer values classes", halved),
    ("crf", "featurizer values listed", shorter),
    ("memm", "featurizer values suffix2", halved),
    ("memm", "featurizer entries lower:tags", shorter),
    ("memm", "featurizer entries lower:tags", longer),
    ("memm", "featurizer entries lower:tags", last(9999)),
    ("memm", "featurizer entries lower:tags", last(-2)),
    ("memm", "featurizer lexicon words", shorter),
    ("memm", "featurizer lexicon words", longer),
    ("memm", "featurizer lexicon counts column", last(999)),
    ("memm", "featurizer lexicon counts value", last(-1)),
    ("memm", "featurizer vectors", lambda digest: None),
    ("memm", "featurizer vectors", lambda digest: "../en-pos"),
    ("memm", "featurizer vectors table", shorter),
    ("memm", "featurizer vectors table", lambda table: table[:, :-1]),
    ("memm", "featurizer vectors table", lambda table: np.hstack([table, table])),
    ("memm", "extras log_counts", shorter),
    ("memm", "extras scale", lambda scale: 0),
    ("hmm", "featurizer values emitted", halved),
    ("hmm", "extras ending", shorter),
    ("hmm", "extras ending", lambda ending: ending[:1]),
    ("hmm", "extras trigrams", lambda trigrams: trigrams + 1),
    ("hmm", "extras trigrams", lambda trigrams: trigrams[:, :3]),
]


def change(parts, state, path, spoil):
    """Replace the value at a path of keys, which may lead through parts and dictionaries."""
    key, *rest = path
    if isinstance(state, str):
        state = parts[state]
    if isinstance(state, list):
        state, key = (state, int(key)) if key.isdigit() else (state[1], state[0].index(key))
    if rest:
        change(parts, state[key], rest, spoil)
    else:
        state[key] = spoil(state[key])


@pytest.mark.parametrize(("kind", "path", "spoil"), DISAGREEMENTS)
def test_parts_that_disagree_are_refused(models, reopen, kind, path, spoil):
    model, sound = models[kind].model, replace(models["hmm"].model, data={})
    for pipeline, top in (Nested(model), "model"), (Nested(sound, others={"x": model}), "others x"):
        state = store(pipeline)
        change(state["parts"], state["pipeline"], f"{top} {path}".split(), spoil)
        with pytest.raises(TaggerError, match=r"m\.tagger was altered"):
            reopen(state)


@pytest.mark.parametrize("value", [None, 7, "text", [], {}, [[1]]], ids=repr)
def test_any_field_of_another_type_is_refused_or_harmless(models, reopen, value):
    pipeline, refused = models["crf"].pipeline, set()
    state = store(pipeline)
    model = state["parts"][state["pipeline"]["model"]]
    for path in [*([key] for key in model), *(["featurizer", key] for key in model["featurizer"])]:
        state = store(pipeline)
        change(state["parts"], state["pipeline"]["model"], path, lambda old: value)
        try:
            assert len(tagger.Tagger(reopen(state)).tag(WORDS)) == len(WORDS)
        except TaggerError:
            refused.add(path[-1])
    assert refused >= {"kind", "tagset", "keys", "weights", "lexicon", "values"}
