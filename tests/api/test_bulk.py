"""Many texts at once give what each gives alone."""

import copy
import json
import pickle
import sys
from collections import deque
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger import TaggerError
from tagger.api import bulk

PARTS = [
    "Ann Lee",
    "in Oslo",
    "the",
    "Dr.",
    ".",
    "“",
    '"',
    "\n",
    "\r",
    "\n\n",
    " ",
    "- ",
    "1.",
    "[2]",
]
texts = st.lists(st.lists(st.sampled_from(PARTS), max_size=8).map("".join), max_size=6)


def rows(table):
    return list(zip(*table.values(), strict=True))


@pytest.mark.parametrize("kind", ["crf", "perceptron"])
@given(texts=texts, size=st.sampled_from([1, 30, 1000]), jobs=st.sampled_from([1, 2]))
def test_each_text_is_tagged_as_if_alone(trained, kind, texts, size, jobs):
    model = trained(kind, spans=True)
    alone = list(map(model.tag_text, texts))
    numbered = [(row, n, x) for row, own in enumerate(alone) for n, x in enumerate(own)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bulk, "_BATCH_CHARACTERS", size)
        assert list(model.tag_texts(iter(texts), jobs=jobs)) == alone
        tokens, entities = model.token_table(texts, jobs=jobs), model.entity_table(texts, jobs=jobs)
    assert list(tokens) == ["row", "sentence", "start", "end", "text", "tag"]
    assert rows(tokens) == [
        (row, n, x.start, x.end, x.text, x.tag) for row, n, own in numbered for x in own.tokens
    ]
    assert list(entities) == ["row", "start", "end", "text", "label", "confidence"]
    assert rows(entities) == [
        (row, x.start, x.end, x.text, x.label, x.confidence)
        for row, _, own in numbered
        for x in own.entities
    ]
    assert all(texts[row][start:end] == text for row, _, start, end, text, _ in rows(tokens))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_column_with_gaps(trained, dtype):
    column = pd.Series(["It rains.", None, np.nan, "", "Go"], index=[9, 7, 5, 3, 1], dtype=dtype)
    assert list(map(len, trained().tag_texts(column))) == [1, 0, 0, 0, 1]
    assert pd.DataFrame(trained().token_table(column))["row"].tolist() == [0, 0, 0, 4]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("It rains.", "tag_text"),
        (pd.DataFrame({"text": ["a"]}), "column"),
        (["a", 3], "row 1"),
        ([["It", "rains"]], "row 0"),
    ],
)
def test_what_is_not_texts_is_refused(trained, texts, message):
    with pytest.raises(TaggerError, match=message):
        trained().token_table(texts)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("text", ["", "It rained on day {}. " + "So it goes. " * 5])
def test_an_endless_iterator_takes_constant_memory(trained, monkeypatch, jobs, text):
    monkeypatch.setattr(bulk, "_BATCH_CHARACTERS", 2_000)
    results = trained().tag_texts((text.format(n % 50) for n in count()), jobs=jobs)
    deque(islice(results, 1_000), maxlen=0)
    before = sys.getallocatedblocks()
    deque((x.tokens for own in islice(results, 3_000) for x in own), maxlen=0)
    assert sys.getallocatedblocks() - before < 30_000  # The tokens alone would take 78,000.


def test_results_are_plain_values_and_travel_alone(trained):
    *_, (sentence,) = trained("crf", spans=True).tag_texts(["Filler. " * 5_000, " Ann Lee left"])
    plain = json.loads(json.dumps(sentence.to_dict()))
    assert (plain["text"], plain["start"], plain["end"]) == ("Ann Lee left", 1, 13)
    assert plain["tokens"][2] == {"text": "left", "tag": "O", "start": 9, "end": 13}
    assert pickle.loads(pickle.dumps(sentence)) == copy.deepcopy(sentence) == sentence
    assert len(pickle.dumps(sentence)) < 1_000
