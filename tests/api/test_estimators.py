"""MaxEnt and LinearRegression against scikit-learn and numpy."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from tagger import LinearRegression, MaxEnt, TaggerError

SCALES, CENTRES = np.array([1, 1e4, 1e-3, 10, 1e3]), np.array([0, 0, 0, 2000, 1.7e9])


def classified(classes, samples=200):
    random = np.random.default_rng(classes)
    x = random.normal(size=(samples, 5))
    scores = x @ random.normal(size=(5, classes)) + 2 * np.arange(classes) / classes
    return x, (scores + random.gumbel(size=scores.shape)).argmax(axis=1)


def logistic(x, y, l2):
    return LogisticRegression(C=1 / l2 if l2 else np.inf, tol=1e-12, max_iter=10_000).fit(x, y)


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("l2", [0.1, 1.0, 30.0])
def test_maxent_is_logistic_regression(classes, l2):
    x, y = classified(classes)
    ours, theirs = MaxEnt(l2).fit(x, y), logistic(x, y, l2)
    assert ours.classes_.tolist() == theirs.classes_.tolist()
    assert ours.predict_proba(x) == pytest.approx(theirs.predict_proba(x), abs=2e-3)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=0.02)
    assert (ours.predict(x) == theirs.predict(x)).mean() > 0.99


def test_two_classes_give_log_odds():
    x, y = classified(2)
    ours, theirs = MaxEnt().fit(x, y), logistic(x, y, 1.0)
    no, yes = ours.predict_proba(x).T
    assert ours.log_odds(x) == pytest.approx(np.log(yes / no))
    assert ours.log_odds(x) == pytest.approx(theirs.decision_function(x), abs=5e-3)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=2e-3)
    with pytest.raises(TaggerError, match="two classes"):
        MaxEnt().fit(*classified(3)).log_odds(x)


@pytest.mark.parametrize("classes", [2, 4])
def test_maxent_converges_on_columns_of_any_scale(classes):
    x, y = classified(classes)
    unscaled = x * SCALES + CENTRES
    expected = logistic(x, y, 0).predict_proba(x)
    assert MaxEnt(0).fit(unscaled, y).predict_proba(unscaled) == pytest.approx(expected, abs=2e-3)


def test_maxent_on_dicts_equals_the_vectorised_problem(sample):
    tokens = [token for sentence in sample[:60] for token in sentence]
    x = [{"end": word[-2:], "length": len(word), "title": word.istitle()} for word, _ in tokens]
    y = [tag[0] for _, tag in tokens]
    matrix = DictVectorizer(sparse=False).fit_transform(x)
    expected = logistic(matrix, y, 1.0).predict_proba(matrix)
    assert MaxEnt().fit(x, y).predict_proba(x) == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize("estimator", [MaxEnt, LinearRegression])
@pytest.mark.parametrize(
    "form",
    [
        sparse.csr_matrix,
        sparse.coo_array,
        pd.DataFrame,
        np.ndarray.tolist,
        lambda x: ({f"x{i}": value for i, value in enumerate(row)} for row in x),
    ],
)
def test_every_form_of_input_gives_the_same_model(estimator, form):
    x, y = classified(3)
    x[1:, :2] = x[1:, :2].clip(0)
    model = pickle.loads(pickle.dumps(estimator().fit(form(x), pd.Series(y))))
    expected = estimator().fit(x, y)
    assert model.coef_ == pytest.approx(expected.coef_, abs=1e-3)
    assert model.predict(form(x)) == pytest.approx(expected.predict(x))


def test_fitting_leaves_the_matrix_alone():
    x, y = classified(2)
    matrix = sparse.csr_array(x + 5)
    MaxEnt().fit(matrix, y)
    assert (matrix.toarray() == x + 5).all()


@pytest.mark.parametrize(
    "labels", [["b", "a"], [True, False], [(1, 2), (0, 1)], [None, "x", 3], [7]]
)
def test_labels_may_be_anything_hashable(labels):
    x = [[f"feature{i}"] for i in range(len(labels))]
    model = MaxEnt().fit(x * 3, labels * 3)
    assert model.predict(x).tolist() == labels
    assert model.predict_proba([["never seen"]])[0] == pytest.approx(1 / len(labels), abs=1e-3)
    assert model.predict([]).tolist() == []


def test_with_no_features_maxent_learns_the_prior():
    model = MaxEnt().fit([{}] * 4, list("aaab"))
    assert model.predict_proba([{}])[0] == pytest.approx([0.75, 0.25], abs=1e-3)


@pytest.mark.parametrize("l2", [0.0, 5.0])
@pytest.mark.parametrize("shape", [(200,), (200, 3)])
def test_linear_regression_is_ridge(l2, shape):
    x, y = classified(2)[0] * SCALES + CENTRES, np.random.default_rng(0).normal(9, 1, shape)
    ours, theirs = LinearRegression(l2).fit(x, y), Ridge(l2, solver="svd").fit(x, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, rel=1e-6)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, rel=1e-6)
    assert ours.predict(x) == pytest.approx(theirs.predict(x))


@pytest.mark.parametrize("seed", range(20))
def test_linear_regression_survives_redundant_columns(seed):
    random = np.random.default_rng(seed)
    samples = random.integers(3, 40)
    x, one_hot = random.normal(size=(samples, 4)), np.eye(3)[random.integers(3, size=samples)]
    x = np.hstack([x, 2 * x[:, :1], one_hot, np.tile([0, 1, 0.1], (samples, 1))])
    y = random.normal(size=samples)
    model = LinearRegression().fit(x, y)
    assert model.predict(x) == pytest.approx(x @ np.linalg.lstsq(x, y)[0], abs=1e-7)
    assert model.coef_[-3:] == pytest.approx(0, abs=1e-7)


def test_dicts_keep_their_precision():
    x = [{"time": 1.7e9 + second, "unit": "s"} for second in range(5)]
    model = LinearRegression().fit(x, [3 * second for second in range(5)])
    assert dict(zip(model.feature_names_, model.coef_, strict=True))["time"] == pytest.approx(3)
    assert model.predict([{"time": 1.7e9 + 10, "new": 1}]) == pytest.approx([30], abs=1e-4)


@pytest.mark.parametrize("estimator", [MaxEnt, LinearRegression])
@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1], [2]], [1], "2 samples, and y has 1"),
        (np.zeros((0, 2)), [], "0 samples"),
        ([1, 2], [1, 2], "a row for each sample"),
        ([[1], [2, 3]], [1, 2], "rows of one length"),
        ([[1], [np.nan]], [1, 2], "NaN"),
        ([[1], [2]], [1, np.nan], "NaN"),
        ([{"a": 1}, {"a": np.inf}], [1, 2], "feature a"),
        ([{"a": 1}, {"a": object()}], [1, 2], "feature"),
        ("text", [1], "a list or an array"),
    ],
)
def test_bad_training_data(estimator, x, y, message):
    with pytest.raises(TaggerError, match=message):
        estimator().fit(x, y)


@pytest.mark.parametrize("estimator", [MaxEnt, LinearRegression])
def test_misuse(estimator):
    with pytest.raises(TaggerError, match="call fit first"):
        estimator().predict([[1]])
    with pytest.raises(TaggerError, match="l2"):
        estimator(-1).fit([[1]], [1])
    model = estimator().fit([[1], [2]], [0, 1])
    with pytest.raises(TaggerError, match="2 columns"):
        model.predict([[1, 2]])
    with pytest.raises(TaggerError, match="learned from an array"):
        model.predict([{"a": 1}])
