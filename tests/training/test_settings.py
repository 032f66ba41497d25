"""Defaults that follow the size of the corpus."""

import pytest

from tagger.kinds import KINDS
from tagger.training.settings import settings_for


@pytest.mark.parametrize(
    ("tokens", "epochs"), [(1, 30), (2_000, 20), (4_000, 10), (299_999, 10), (10**6, 7), (10**9, 7)]
)
def test_epochs_fall_as_the_corpus_grows(tokens, epochs):
    assert settings_for(KINDS["memm"], {}, tokens).epochs == epochs
    assert settings_for(KINDS["memm"], {"epochs": 12}, tokens).epochs == 12
