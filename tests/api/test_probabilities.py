"""Marginals, n-best lists, pins and confidence agree with the list of all taggings."""

import math
import re
import tracemalloc
from collections import Counter

import numpy as np
import pytest

import tagger
from tagger import TaggerError
from tagger.kinds import KINDS

WORDS = ["Green", "Bank", "of", "Zorbia"]
CHAINS = [(name, order) for name, k in KINDS.items() if k.probabilistic for order in k.orders]


@pytest.fixture(scope="module", params=[(*c, s) for c in CHAINS for s in (False, True)], ids=str)
def case(request, sample, entities):
    """A model with few labels, and the probability that it gives each tagging of WORDS."""
    kind, order, spans = request.param
    coarse = [[(word, tag[0] if tag[0] in "NV" else "X") for word, tag in s] for s in sample[:100]]
    model = tagger.train(entities[:100] if spans else coarse, kind, order=order)
    every = model.nbest(WORDS, 10_000)
    return model, {tuple(tags): math.exp(log_p) for tags, log_p in every}


def labels_of(tagged):
    return tuple(label for _, label in tagged)


def test_nbest_lists_each_legal_tagging_once_best_first(case):
    model, taggings = case
    every = np.array(np.meshgrid(*[model.labels] * len(WORDS))).reshape(len(WORDS), -1).T.tolist()
    legal = {
        tuple(tags)
        for tags in every
        if all(b[:2] != "I-" or a[2:] == b[2:] for a, b in zip(["O", *tags], tags, strict=False))
    }
    assert set(taggings) == legal
    assert sum(taggings.values()) == pytest.approx(1, abs=1e-4)
    assert list(taggings.values()) == sorted(taggings.values(), reverse=True)
    assert next(iter(taggings)) == labels_of(model.tag(WORDS))
    first = [math.exp(log_p) for _, log_p in model.nbest(WORDS, 5)]
    assert first == pytest.approx(list(taggings.values())[:5], abs=1e-5)


def test_marginals_sum_the_taggings(case):
    model, taggings = case
    for i, marginal in enumerate(model.marginals(WORDS)):
        expected = Counter()
        for tags, probability in taggings.items():
            expected[tags[i]] += probability
        assert marginal == pytest.approx({tag: expected[tag] for tag in model.labels}, abs=1e-4)


def test_pins_give_the_best_tagging_that_has_them(case):
    model, taggings = case
    for label in model.labels:
        for fixed in ({1: label}, {-1: label, 0: set(model.labels[:2])}):
            pins = {i: {pin} if isinstance(pin, str) else pin for i, pin in fixed.items()}
            having = {t: p for t, p in taggings.items() if all(t[i] in pins[i] for i in pins)}
            found = having[labels_of(model.tag(WORDS, fixed=fixed))]
            assert found == pytest.approx(max(having.values()), rel=1e-3)
            assert labels_of(model.tag(WORDS, fixed=fixed, greedy=True)) in having


@pytest.mark.parametrize(("kind", "order"), CHAINS)
def test_an_entity_s_confidence_is_that_of_its_exact_span_and_type(entities, kind, order):
    model, words = tagger.train(entities[:100], kind, order=order), ["Anna", "Berg", "in", "Paris"]
    (sentence,) = model.tag_text(" ".join(words))
    every = [([*tags, "O"], math.exp(log_p)) for tags, log_p in model.nbest(words, 10_000)]
    assert sentence.entities
    for entity in sentence.entities:
        inside = [i for i, t in enumerate(sentence.tokens) if entity.start <= t.start < entity.end]
        start, end, inner = inside[0], inside[-1] + 1, f"I-{entity.label}"
        run = [f"B-{entity.label}", *[inner] * (end - start - 1)]
        exact = sum(p for tags, p in every if tags[start:end] == run and tags[end] != inner)
        assert entity.confidence == pytest.approx(exact, abs=1e-4)


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({0: "I-PER"}, "no legal tagging in IOB2"),
        ({0: "O", 1: "I-PER"}, "no legal tagging"),
        ({0: "B-LOC", 1: "I-PER"}, "no legal tagging"),
        ({0: set()}, "no legal tagging"),
        ({0: "PERSON"}, "no tag 'PERSON'"),
        ({4: "O"}, "no position 4"),
        ({"0": "O"}, "no position '0'"),
        (["O"], "must be a dict"),
    ],
)
def test_pins_that_cannot_hold(trained, fixed, message):
    with pytest.raises(TaggerError, match=re.escape(message)):
        trained("crf", True).tag(WORDS, fixed=fixed)


@pytest.mark.parametrize("kind", [name for name in KINDS if not KINDS[name].probabilistic])
def test_a_kind_without_probabilities_invents_none(trained, kind):
    model = trained(kind, True)
    for ask in (lambda: model.marginals(WORDS), lambda: model.nbest(WORDS, 2)):
        with pytest.raises(TaggerError, match=f"{kind} gives no probabilities"):
            ask()
    assert {
        entity.confidence
        for entity in model.tag_text("Marie Curie was born in Warsaw.")[0].entities
    } == {None}
    assert model.tag(WORDS, fixed={2: "I-ORG"})[2] == ("of", "I-ORG")


@pytest.mark.parametrize("n", [0, -1, 1.5, "3", 10**9])
def test_nbest_needs_a_sensible_count(trained, n):
    with pytest.raises(TaggerError, match="whole number"):
        trained("memm").nbest(WORDS, n)


def test_nbest_holds_little_more_than_its_answer(trained):
    model, words = trained("memm"), [f"zorp{i}" for i in range(23)]
    model.nbest(words, 2)
    tracemalloc.start()
    try:
        assert len(model.nbest(words, 3000)) == 3000
        assert tracemalloc.get_traced_memory()[1] < 3000 * 2000
    finally:
        tracemalloc.stop()
    with pytest.raises(TaggerError, match="ask for at most 86,956"):
        model.nbest(words * 10, 100_000)


def test_an_explanation_adds_up_to_the_log_odds_against_the_rival(trained, sample):
    model, words = trained("window"), [word for word, _ in sample[301]]
    for i, marginal in enumerate(model.marginals(words)):
        why = model.explain(words, i)
        assert [why.tag, why.rival] == sorted(marginal, key=marginal.get, reverse=True)[:2]
        odds = math.log(marginal[why.tag] / marginal[why.rival])
        assert sum(weight for _, weight in why) == pytest.approx(odds, abs=1e-3)


def score_of(model, words, path):
    """A path's score, added up in numpy."""
    lattice, tables = (
        model.decoder.lattice(words, np.array([0, len(words)])),
        model.model.transitions,
    )
    score, before, last = 0.0, len(tables.pair) - 1, len(tables.previous) - 1
    for emission, tag in zip(lattice.emission, path, strict=True):
        rows = np.array([tables.previous[last], tables.pair[before, last]])
        step = emission + tables.weights.take(rows, len(emission)).sum(axis=0, dtype=float)
        score += step[tag] - (np.logaddexp.reduce(step) if tables.local else 0)
        before, last = last % len(tables.pair), tag
    return score + tables.final[before, last]


@pytest.mark.parametrize("spans", [False, True])
@pytest.mark.parametrize(("kind", "order"), [(k, o) for k in KINDS for o in KINDS[k].orders])
def test_an_explanation_sums_to_the_margin_over_the_rival(trained, sample, kind, order, spans):
    model = trained(kind, spans, **({} if order == KINDS[kind].orders[0] else {"order": order}))
    words, decoder, tagset = [word for word, _ in sample[301]], model.decoder, model.model.tagset
    lattice = decoder.lattice(words, np.array([0, len(words)]))
    best = score_of(model, words, decoder.best_path(lattice))
    for i in range(len(words)):
        why, allowed = model.explain(words, i), np.ones((len(words), len(tagset)), bool)
        allowed[i] = tagset.label_of_tag == why.rival
        rival = score_of(model, words, decoder.best_path(decoder.restrict(lattice, allowed)))
        assert sum(weight for _, weight in why) == pytest.approx(best - rival, abs=2e-3)
        assert best - rival > -1e-3


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_explains_a_word_by_the_word(trained, kind):
    why = trained(kind).explain(["See", "the", "dog"], 1)
    assert (why.word, why.tag) == ("the", "DT")
    assert any("the" in name and weight > 0 for name, weight in why)
    assert str(why).startswith("the: DT, rather than")
