"""`tagger.train`: kinds, settings, continued training and early stopping."""

import numpy as np
import pytest

import tagger
from tagger import TaggerError
from tagger.kinds import KINDS
from tagger.models.decoder import Decoder

CHAINS = [(name, order) for name, kind in KINDS.items() for order in kind.orders]
CONTINUING = ["baseline", "hmm", "window", "memm", "crf", "perceptron", "svm"]
ONE = [[("a", "X")]]


@pytest.mark.parametrize(("kind", "order"), CHAINS[1:])
def test_every_kind_beats_the_baseline(trained, sample, kind, order):
    model = trained(kind, order=order)
    assert model.settings["order"] == order
    assert model.accuracy(sample[300:]) > trained("baseline").accuracy(sample[300:]) + 0.03


def test_the_baseline_gives_each_word_its_most_frequent_tag():
    model = tagger.train([[("a", "X"), ("a", "Y"), ("a", "Y")], [("b", "Z")] * 4], "baseline")
    assert model.tag(["a", "b", "new"]) == [("a", "Y"), ("b", "Z"), ("new", "Z")]


@pytest.mark.parametrize("kind", ["hmm", "memm", "crf", "perceptron", "svm"])
def test_order_two_sees_what_order_one_cannot(kind):
    sentences = [[(word, word.upper()), ("m", "M"), ("?", word * 2)] for word in "ab"] * 30
    settings = {} if kind == "hmm" else {"window": 0}
    assert tagger.train(sentences, kind, order=2, **settings).accuracy(sentences) == 1
    assert tagger.train(sentences, kind, order=1, **settings).accuracy(sentences) < 1


@pytest.mark.parametrize("kind", ["window", "memm", "crf"])
def test_lbfgs_does_about_as_well_as_adagrad(sample, kind):
    lbfgs = tagger.train(sample[:100], kind, optimizer="lbfgs", epochs=25)
    assert (
        lbfgs.accuracy(sample[300:])
        > tagger.train(sample[:100], kind).accuracy(sample[300:]) - 0.04
    )


def test_l1_gives_a_sparser_model(trained, sample):
    plain, sparse = trained("memm"), trained("memm", l1=1.0)
    assert len(sparse.model.weights.row) < len(plain.model.weights.row) / 2
    assert sparse.accuracy(sample[300:]) > plain.accuracy(sample[300:]) - 0.05


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_sentences_give_the_same_model(sample, kind):
    sentences = list(sample[:40])
    first, second = tagger.train(sentences, kind), tagger.train(map(iter, sentences), kind)
    assert first.to_bytes() == second.to_bytes()


def test_a_frequent_word_picks_no_row_unless_it_is_joined_with_the_tag(sample):
    model = tagger.train(sample[:40], extractors=["frequent[0]"]).model
    lattice = Decoder(model).lattice(["the", "of"], np.array([0, 2]))
    assert lattice.context.max() < len(model.transitions.joined)


def test_the_seed_matters(trained):
    weights = [trained("memm", seed=seed).model.weights.value.tobytes() for seed in (1, 2)]
    assert weights[0] != weights[1]


@pytest.mark.parametrize(
    "sentences",
    [
        ONE,
        [[("a", "X"), ("b", "X")]],
        [[], [("a", "X"), ("b", "Y")], [], [], [("b", "Y")], []],
        [[("", "X"), ("\0", "Y")]] * 2,
        [[("a", "O")]],
        [[("a", "B-X")], [("a", "B-X"), ("b", "I-X")]],
        [[("the", "DT"), ("dog", "NN"), ("barks", "VBZ")]],
    ],
)
@pytest.mark.parametrize(("kind", "order"), CHAINS)
def test_a_tiny_corpus_is_learned(kind, order, sentences):
    model = tagger.train(sentences, kind, order=order)
    assert model.accuracy(sentences) == 1
    assert {tag for _, tag in model.tag(["new", "a", "new"])} <= set(model.labels)
    assert model.explain(["a"], 0).word == "a"


@pytest.mark.parametrize(
    ("sentences", "settings", "message"),
    [
        ([], {}, "empty"),
        ([[], []], {}, "empty"),
        ("treebank", {}, "read_corpus"),
        (["Time flies"], {}, "sentence 1: expected a list"),
        ([("Time", "NN")], {}, "sentence 1: expected a .word, tag. pair"),
        ([[("a", "X")], [("b",)]], {}, "sentence 2: a token lacks its tag"),
        ([[("a", 1)]], {}, "must be a string"),
        ([[("a", "X")], [("b", "c", "X")]], {}, "same number of columns"),
        ([[("a", str(n))] for n in range(5000)], {}, "label column"),
        (ONE, {"kind": "lstm"}, "unknown kind 'lstm'; choose from baseline"),
        (ONE, {"order": 3}, "order of memm is 1 or 2"),
        (ONE, {"kind": "hmm", "epochs": 3}, "hmm has no use for epochs"),
        (ONE, {"window": 11}, "window must be"),
        (ONE, {"epochs": 0}, "epochs must be"),
        (ONE, {"l2": float("nan")}, "l2 must be"),
        (ONE, {"dropout": 1}, "dropout must be"),
        (ONE, {"optimizer": "adam"}, "unknown optimizer"),
        (ONE, {"optimizer": "lbfgs", "l1": 1}, "adagrad"),
        (ONE, {"gazetteers": {"city": 3}}, "a file or a list of strings"),
        (ONE, {"dev": []}, "dev corpus is empty"),
        (ONE, {"dev": [[("a", "Y")]]}, "none of the training corpus's tags"),
    ],
)
def test_bad_input(sentences, settings, message):
    with pytest.raises(TaggerError, match=message):
        tagger.train(sentences, **settings)


@pytest.mark.parametrize("kind", CONTINUING)
def test_continued_training_learns_new_words_and_tags_and_keeps_the_old(trained, sample, kind):
    old = trained(kind)
    before = old.to_bytes()
    more = [
        [("#zorb", "HASHTAG"), *s] if n % 2 else [*s, ("#blip", "HASHTAG")]
        for n, s in enumerate(sample[300:320])
    ]
    new = tagger.train(more, init=old)
    assert (new.kind, set(new.labels) - set(sample.labels)) == (kind, {"HASHTAG"})
    assert new.tag(["#zorb", "We", "left", "."])[0] == ("#zorb", "HASHTAG")
    assert new.accuracy(sample[320:]) > old.accuracy(sample[320:]) - 0.03
    assert new.accuracy(sample[:300]) > old.accuracy(sample[:300]) - 0.02
    assert new.knows(["#zorb", sample[0][1][0]]).all()
    assert old.to_bytes() == before


def test_an_hmm_that_goes_on_equals_one_trained_on_everything(trained, sample):
    continued, whole = tagger.train(sample[300:], init=trained("hmm")), tagger.train(sample, "hmm")
    words = ["The", "zorbs", "can", "fly", "home"]
    for ours, theirs in zip(continued.marginals(words), whole.marginals(words), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("kind", ["memm", "crf"])
def test_a_new_entity_type_in_another_scheme_joins_the_old_ones(trained, entities, kind):
    old, labels = trained(kind, True), ["O", "O", "S-DRUG", "O"]
    more = [list(zip([who, "took", "aspirin", "."], labels, strict=True)) for who in ("He", "She")]
    new = tagger.train(more * 10, init=old)
    assert new.tag(["They", "took", "aspirin", "."])[2] == ("aspirin", "B-DRUG")
    assert tagger.evaluate(new, entities[:300]).f1 > tagger.evaluate(old, entities[:300]).f1 - 0.05


def test_what_continued_training_cannot_change(trained, entities):
    for sentences, settings, message in [
        (ONE, {"kind": "crf"}, "cannot go on from a memm"),
        (ONE, {"window": 1}, "keeps the old model's window"),
        (entities, {}, "span labels"),
        ([[("a", "b", "X")]], {}, "feature column"),
    ]:
        with pytest.raises(TaggerError, match=message):
            tagger.train(sentences, init=trained("memm"), **settings)


@pytest.mark.parametrize("settings", [{}, {"optimizer": "lbfgs"}, {"kind": "perceptron"}])
def test_dev_data_stops_training_and_keeps_the_best_epoch(sample, settings):
    model = tagger.train(sample[:60], dev=sample[300:], epochs=200, **settings)
    scores = model.model.data["dev_scores"]
    assert len(scores) < 200
    assert model.accuracy(sample[300:]) == pytest.approx(max(scores), abs=1e-6)


def test_dev_data_with_spans_is_judged_by_f1(entities):
    model = tagger.train(entities[:300], "crf", dev=entities[300:])
    best = max(model.model.data["dev_scores"])
    assert tagger.evaluate(model, entities[300:]).f1 == pytest.approx(best, abs=1e-6)


def test_a_correction_changes_its_word_and_little_else(trained, sample):
    old = trained("memm")
    more = [[(word, "RP" if word == "with" else tag) for word, tag in s] for s in sample[:300]]
    new = tagger.train([s for s in more if ("with", "RP") in s][:10], init=old)
    assert new.tag(["She", "left", "with", "the", "dog", "."])[2] == ("with", "RP")
    others = [s for s in sample[300:] if all(word != "with" for word, _ in s)]
    assert new.accuracy(others) > old.accuracy(others) - 0.01
