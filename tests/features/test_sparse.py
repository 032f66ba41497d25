"""Listed features mean what they mean to CRFsuite."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.core.vocabulary import Vocabulary
from tagger.features.sparse import find_features, index_names, number_features


def spelled(listed, names):
    tokens = [Counter() for _ in listed.start[1:]]
    owners = np.repeat(np.arange(len(tokens)), np.diff(listed.start))
    for token, feature, value in zip(owners, listed.feature, listed.value, strict=True):
        tokens[token][names[feature]] += value
    return [{name: value for name, value in token.items() if value} for token in tokens]


def read(tokens):
    """The features as training reads them, which must be as tagging finds them."""
    names = Vocabulary()
    learned = spelled(number_features(tokens, names), list(names))
    index = index_names(list(names), np.arange(len(names)) + 1)
    assert spelled(find_features(tokens, index), [None, *names]) == learned
    return learned


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ({"k": "v", "n": 0.5, "yes": True, "no": False}, {"k:v": 1, "n": 0.5, "yes": 1}),
        ({"k": "True", "n": "2", "": ""}, {"k:True": 1, "n:2": 1, ":": 1}),
        ({"n": np.float32(2), "b": np.True_, "s": np.str_("v")}, {"n": 2, "b": 1, "s:v": 1}),
        (["a", "b", "a"], {"a": 2, "b": 1}),
        ({"k": ["a", "b"], "s": {"c"}}, {"k:a": 1, "k:b": 1, "s:c": 1}),
        ({"k": {"n": 2, "m": {"s": "v"}}}, {"k:n": 2, "k:m:s:v": 1}),
        ({"k:v": 2, "k": "v"}, {"k:v": 3}),
        ({"k": b"v", "absent": None}, {"k:v": 1}),
        ({"k\0": "a\0b", "猫": "\ud800"}, {"k\0:a\0b": 1, "猫:\ud800": 1}),
        ({}, {}),
    ],
)
def test_the_meaning_of_a_feature(token, expected):
    assert read([token]) == [expected]


@pytest.mark.parametrize("order", [1, -1])
def test_one_key_may_hold_text_and_numbers(order):
    tokens, expected = [{"k": "2"}, {"k": 2}], [{"k:2": 1}, {"k": 2}]
    assert read(tokens[::order] * 1500) == expected[::order] * 1500


TEXT = st.text("ab:", max_size=2)
FLAT = st.dictionaries(TEXT, TEXT | st.booleans() | st.integers(-3, 3), max_size=3)


@given(st.lists(FLAT, max_size=5))
def test_a_flat_dict_means_the_same_when_nested(tokens):
    expected = [{f"k:{name}": value for name, value in token.items()} for token in read(tokens)]
    assert read([{"k": token} for token in tokens]) == expected
