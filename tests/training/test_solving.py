"""The kinds that solve linear equations, against scikit-learn."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier

from tagger.sklearn import SequenceTagger


@pytest.fixture(scope="module")
def clouds():
    """Three overlapping classes of unequal size, with correlated features."""
    random = np.random.default_rng(0)
    classes = random.choice(3, 600, p=[0.6, 0.3, 0.1])
    x = random.normal(size=(600, 4)) + random.normal(0, 0.7, (3, 4))[classes]
    x = x @ random.normal(size=(4, 4))
    return x, [[dict(zip("abcd", row, strict=True))] for row in x], np.array(list("XYZ"))[classes]


def test_lda_is_scikit_learn_s_up_to_its_calibration(clouds):
    x, dicts, y = clouds
    ours = SequenceTagger("lda", l2=0).fit(dicts, y[:, None])
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(x, y)
    assert (np.concatenate(ours.predict(dicts)) == theirs.predict(x)).mean() > 0.99
    log_p = np.log([list(token.values()) for (token,) in ours.predict_marginals(dicts)])
    found, expected = np.diff(log_p).ravel(), np.diff(theirs.decision_function(x)).ravel()
    scale = found @ expected / (expected @ expected)
    assert 0.75 < scale < 1.3
    np.testing.assert_allclose(found / scale, expected, atol=0.15)


def test_least_squares_is_regression_on_one_hot_tags(clouds):
    x, dicts, y = clouds
    ours = SequenceTagger("least-squares", l2=0).fit(dicts, y[:, None])
    theirs = RidgeClassifier(alpha=0).fit(x, y)
    assert (np.concatenate(ours.predict(dicts)) == theirs.predict(x)).mean() > 0.99
    weights = [[ours.state_features_[name, tag] for name in "abcd"] for tag in "XYZ"]
    np.testing.assert_allclose(weights, theirs.coef_ / 2, atol=0.01)  # Its targets are ±1.
