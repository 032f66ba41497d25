"""The scikit-learn interface, which needs the extra `sklearn`."""

from tagger.sklearn.estimator import SequenceTagger

__all__ = ["SequenceTagger"]
