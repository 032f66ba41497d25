"""Default settings on the treebank beat the peers' scores in docs/benchmarks.md."""

import pytest

import tagger

CRFSUITE, NLTK_PERCEPTRON, NLTK_TNT = 0.9670, 0.9579, 0.9510


@pytest.fixture(scope="module")
def treebank(shared):
    return tagger.read_corpus("treebank:train"), tagger.read_corpus("treebank:test")


@pytest.mark.parametrize(
    ("kind", "peer"),
    [
        ("memm", CRFSUITE),
        ("crf", CRFSUITE),
        ("hmm", NLTK_TNT),
        ("window", NLTK_PERCEPTRON),
        ("perceptron", NLTK_PERCEPTRON),
        ("svm", NLTK_PERCEPTRON),
    ],
)
def test_a_kind_beats_its_peer(treebank, kind, peer):
    model = tagger.train(treebank[0], kind)
    assert model.accuracy(treebank[1]) > peer
    assert kind != "memm" or len(model.to_bytes()) <= 3_000_000


@pytest.mark.parametrize("kind", ["lda", "least-squares"])
def test_a_linear_solve_beats_the_baseline(treebank, kind):
    train, test = treebank[0][:1000], treebank[1]
    assert tagger.train(train, kind).accuracy(test) > tagger.train(train, "baseline").accuracy(test)


@pytest.mark.parametrize("kind", ["crf", "svm"])
def test_a_global_model_of_many_tags_learns_as_well_as_a_memm(sample, kind):
    fine = [[(word, tag + word[-2:].lower()) for word, tag in sentence] for sentence in sample]
    model, memm = (tagger.train(fine[:300], k, epochs=5) for k in (kind, "memm"))
    assert len(model.labels) > 256
    assert model.accuracy(fine[300:]) > memm.accuracy(fine[300:]) - 0.02
