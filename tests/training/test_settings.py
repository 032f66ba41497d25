"""Defaults that follow the size of the corpus."""

import pytest

import tagger
from tagger.kinds import KINDS
from tagger.training.learner import Learner
from tagger.training.settings import settings_for


@pytest.mark.parametrize(
    ("tokens", "epochs"), [(1, 30), (2_000, 20), (4_000, 10), (299_999, 10), (10**6, 7), (10**9, 7)]
)
def test_epochs_fall_as_the_corpus_grows(tokens, epochs):
    assert settings_for(KINDS["memm"], {}, tokens).epochs == epochs
    assert settings_for(KINDS["memm"], {"epochs": 12}, tokens).epochs == 12


def test_an_old_model_s_data_leaves_the_learning_rate_as_it_is(sample, monkeypatch):
    rates, run = [], Learner.run

    def recording(self, sentences, objective, optimizer, seed=0):
        rates.append(optimizer.rate)
        return run(self, sentences, objective, optimizer, seed)

    few_features = {"extractors": ["word[0]", "suffix2[0]"]}
    old = tagger.train(sample[:300], **few_features)
    monkeypatch.setattr(Learner, "run", recording)
    tagger.train(sample[300:310], epochs=1, **few_features)
    tagger.train(sample[300:310], epochs=1, init=old)
    fresh, continued = rates
    assert continued == pytest.approx(fresh)
