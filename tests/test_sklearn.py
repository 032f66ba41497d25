import joblib
import numpy as np
import pytest
from seqeval.metrics import f1_score
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tagger import TaggerError
from tagger.sklearn import SequenceTagger


def features(words):
    return [
        {
            "bias": 1.0,
            "word": word.lower(),
            "title": word.istitle(),
            "length": len(word),
            "endings": [word[-1:], word[-2:], word[-3:]],
            "previous": {"word": words[i - 1].lower()} if i else ["none"],
        }
        for i, word in enumerate(words)
    ]


def unzipped(corpus):
    return [features([w for w, _ in s]) for s in corpus], [[t for _, t in s] for s in corpus]


@pytest.fixture(scope="module")
def data(sample):
    return unzipped(sample[:300]), unzipped(sample[300:])


@pytest.fixture(scope="module")
def fitted(data):
    return SequenceTagger().fit(*data[0])


@pytest.mark.parametrize(
    "kind", ["crf", "memm", "window", "perceptron", "svm", "lda", "least-squares"]
)
def test_every_kind_with_features_learns(data, kind):
    assert SequenceTagger(kind).fit(*data[0]).score(*data[1]) > 0.7


def test_score_is_the_accuracy_of_predict(fitted, data):
    x, y = data[1]
    right = np.concatenate(fitted.predict(x)) == np.concatenate(y)
    assert fitted.score(x, y) == right.mean()


def test_batches_and_empty_sequences_change_nothing(fitted, data):
    x = [[], *data[0][0], [], *data[1][0], [{}], []]
    assert fitted.predict(x) == list(map(fitted.predict_single, x))
    assert list(map(len, fitted.predict_marginals(x))) == list(map(len, x))
    assert fitted.predict([]) == fitted.predict_marginals([]) == []


def test_marginals_follow_from_the_reported_weights():
    x = [[{"a": 1}, {"b": 2.5}], [{"b": 40}, {"a": 1}], [{"a": 1}, {"a": 1}]] * 5
    model = SequenceTagger().fit(x, [["X", "Y"], ["Y", "X"], ["X", "X"]] * 5)
    state, transition = model.state_features_, model.transition_features_
    assert state["a", "X"] > state["a", "Y"]

    def log_odds(token):
        marginals = model.predict_marginals_single([token])[0]
        assert list(marginals) == model.classes_
        return np.log(marginals["X"] / marginals["Y"])

    gain = log_odds({"b": 3}) - log_odds({})
    assert gain == pytest.approx(3 * (state["b", "X"] - state["b", "Y"]), abs=1e-4)
    assert transition.get(("Y", "X"), 0) > transition.get(("Y", "Y"), 0)


@pytest.mark.parametrize("settings", [{}, {"optimizer": "lbfgs"}, {"kind": "perceptron"}])
@pytest.mark.parametrize(("centre", "scale"), [(0, 1), (0, 1e6), (2000, 10)])
def test_real_values_of_any_size_are_learned(settings, centre, scale):
    signal, noise = np.random.default_rng(0).normal(size=(2, 200, 5, 1))
    pairs = np.concatenate([signal, noise], axis=2) * scale + centre
    x = [[{"signal": a, "noise": b} for a, b in sequence] for sequence in pairs]
    y = np.where(signal[..., 0] > 0, "high", "low")
    assert SequenceTagger(**settings).fit(x[:150], y[:150]).score(x[150:], y[150:]) > 0.9


def test_span_labels_come_out_legal(entities):
    model = SequenceTagger().fit(*unzipped(entities[:300]))
    predicted = model.predict(unzipped(entities[300:])[0])
    pairs = {pair for labels in predicted for pair in zip(["O", *labels], labels, strict=False)}
    inner = [(before, label) for before, label in pairs if label.startswith("I-")]
    assert inner and all(before[2:] == label[2:] for before, label in inner)
    assert set(model.classes_) == set(entities.labels)


def test_dev_data_of_spans_is_scored_by_f1(entities):
    dev_x, dev_y = unzipped(entities[300:])
    model = SequenceTagger(epochs=4).fit(*unzipped(entities[:300]), dev_x, dev_y)
    best = max(model._tagger.model.data["dev_scores"])
    assert best == pytest.approx(f1_score(dev_y, model.predict(dev_x)), abs=1e-6)


def test_dev_data_chooses_the_epoch(data):
    last = SequenceTagger("perceptron", epochs=3).fit(*data[0])
    best = SequenceTagger("perceptron", epochs=3).fit(*data[0], *data[1])
    assert best.score(*data[1]) >= last.score(*data[1])
    with pytest.raises(TaggerError, match="y must be"):
        SequenceTagger().fit(*data[0], X_dev=data[1][0])


def test_it_fits_into_scikit_learn(data, fitted, sample, tmp_path):
    x, y = data[0]
    assert clone(SequenceTagger("memm", l2=3)).get_params()["l2"] == 3
    assert cross_val_score(SequenceTagger(), x, y, cv=2).min() > 0.7
    search = GridSearchCV(SequenceTagger(), {"l2": [1e4, 0.1]}, cv=2).fit(x, y)
    assert search.best_params_ == {"l2": 0.1}

    joblib.dump(fitted, tmp_path / "model.joblib")
    assert joblib.load(tmp_path / "model.joblib").predict(x) == fitted.predict(x)

    words = [[word for word, _ in sentence] for sentence in sample[:300]]
    extract = FunctionTransformer(lambda sentences: list(map(features, sentences)))
    assert make_pipeline(extract, SequenceTagger()).fit(words, y).predict(words) == fitted.predict(
        x
    )


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[{"a": 1}]], [], "1 sequences, and y has 0"),
        ([[{"a": 1}]], [["A", "B"]], r"X\[0\] has 1 tokens"),
        ([{"a": 1}], [["A"]], "X must be a list of sequences"),
        ([[{"a": 1}]], ["A"], "y must be a list of sequences"),
        ([[{"a": 1}]], [[1]], "must be a string"),
        ([[{"a": float("nan")}]], [["A"]], "feature a"),
        ([[{"a": [0.1, 0.2]}]], [["A"]], "a key of its own"),
        ([[]], [[]], "empty"),
    ],
)
def test_bad_data(x, y, message):
    with pytest.raises(TaggerError, match=message):
        SequenceTagger().fit(x, y)


def test_misuse(data):
    with pytest.raises(NotFittedError):
        SequenceTagger().predict([[{}]])
    with pytest.raises(TaggerError, match="reads no features"):
        SequenceTagger("hmm").fit(*data[1])
    with pytest.raises(TaggerError, match="no probabilities"):
        SequenceTagger("svm").fit(*data[1]).predict_marginals([[{}]])


@pytest.mark.parametrize("lengths", [(2, 3, 1), (2, 2, 2)])
def test_cross_val_predict_gives_each_sequence_its_labels(lengths):
    y = [list("ABC"[:length]) for length in lengths] * 4
    X = [[{"word": label.lower()} for label in labels] for labels in y]
    assert list(cross_val_predict(SequenceTagger(), X, y, cv=2)) == y
