"""Tagging with a trained model: odd input, threads and processes."""

import gc
import multiprocessing
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tagger import TaggerError
from tagger.kinds import KINDS


@pytest.fixture(scope="module")
def text(sample):
    return [[word for word, _ in sentence] for sentence in sample]


@pytest.mark.parametrize("kind", KINDS)
def test_empty_and_strange_input(trained, kind):
    model = trained(kind)
    assert model.tag([]) == model.tag_sents([]) == []
    assert model.tag_sents([[], ["the"], []]) == [[], [("the", "DT")], []]
    strange = ["", " ", "\0", "\ud800", "İ", "猫", "🙂", "a\nb", "x" * 5000]
    tagged = model.tag([*strange, "and", "the", "dog"])
    assert [word for word, _ in tagged[:-3]] == strange
    assert tagged[-3:-1] == [("and", "CC"), ("the", "DT")]
    if model.probabilistic:
        assert (model.marginals([]), model.nbest([], 3)) == ([], [([], 0.0)])
        assert [sum(m.values()) for m in model.marginals(strange)] == pytest.approx([1] * 9)


@pytest.mark.parametrize("kind", ["hmm", "memm", "crf"])
def test_a_very_long_sentence_is_as_precise_as_a_short_one(trained, text, kind):
    model, words = trained(kind), [word for sentence in text[300:310] for word in sentence]
    short, long = model.marginals(words * 2), model.marginals(words * 200)
    for near, far in zip(short[-len(words) :], long[-len(words) :], strict=True):
        assert far == pytest.approx(near, abs=1e-4)


def test_batches_iterators_and_arrays_give_the_same_tags(trained, text):
    model = trained("memm")
    expected = list(map(model.tag, text))
    assert model.tag_sents(text) == expected
    assert model.tag_sents(iter(sentence) for sentence in text) == expected
    assert model.tag_sents(list(map(np.array, text))) == expected


def test_viterbi_beats_greedy_decoding_on_its_own_terms(trained, text):
    model = trained("memm")
    differing = [w for w in text[300:] if model.tag(w) != model.tag(w, greedy=True)]
    assert differing
    for words in differing:
        assert model.nbest(words, 1)[0][0] == [tag for _, tag in model.tag(words)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.tag("Time flies"), "tag_text"),
        (lambda model: model.tag(None), "list of words"),
        (lambda model: model.tag_sents("Time flies"), "tag_text"),
        (lambda model: model.tag_sents(["Time", "flies"]), "tag_text"),
        (lambda model: model.marginals("Time flies"), "tag_text"),
        (lambda model: model.tag([1]), "must be a string"),
        (lambda model: model.tag([["Time"]]), "must be a string"),
        (lambda model: model.tag([("Time", "NN")]), "must be a string"),
        (lambda model: model.tag(["x" * 200_000]), "limit"),
        (lambda model: model.tag(["x"] * 1_000_001), "limit"),
        (lambda model: model.tag_sents([["a"]], jobs=0), "jobs"),
        (lambda model: model.explain(["a"], 1), "no position"),
        (lambda model: model.accuracy([]), "empty"),
        (lambda model: model.knows("dog"), "list of words"),
        (lambda model: model.knows([1]), "must be a string"),
        (lambda model: model.save(None), "path of a file"),
        (lambda model: model.save("a\0b"), "path of a file"),
    ],
)
def test_bad_arguments(trained, call, message):
    with pytest.raises(TaggerError, match=message):
        call(trained("memm"))


def test_a_tag_that_training_never_saw_counts_as_an_error(trained):
    assert trained("memm").accuracy([[("the", "DT"), ("dog", "ANIMAL")]]) == 0.5


def test_threads_share_a_model(trained, text):
    expected = trained("crf").tag_sents(text)
    model = pickle.loads(pickle.dumps(trained("crf")))  # Its caches are yet to be built.
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.tag_sents, [text] * 8)) == [expected] * 8
    assert model.tag_sents(text * 4, jobs=3) == expected * 4


def test_tagging_leaves_the_collector_on_when_another_thread_restores_it(trained, monkeypatch):
    model = trained("memm")
    monkeypatch.setattr(gc, "isenabled", lambda: False)  # The other thread ends just after this.
    model.tag_sents([["the"]])
    monkeypatch.undo()
    assert gc.isenabled()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_model_works_in_another_process(trained, text, method):
    model = trained("memm")
    expected = model.tag_sents(text, jobs=2)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(model.tag_sents, [text], {"jobs": 2}).get(300) == expected


def test_tag_sents_leaves_the_caller_s_garbage_collectable(trained):
    class Request:
        def __init__(self):
            self.cycle = self

    model, alive = trained("memm"), weakref.WeakSet()
    for _ in range(10_000):
        alive.add(request := Request())
        model.tag_sents([["the", "dog"]])
    assert request in alive
    assert len(alive) < 8_000
