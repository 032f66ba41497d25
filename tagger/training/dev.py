"""Scoring a model on dev data, to choose the epoch to keep."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tagger.core.corpus import Corpus
from tagger.core.spans import f1_score, find_spans, types_at
from tagger.core.vocabulary import Vocabulary
from tagger.errors import TaggerError
from tagger.models.decoder import Decoder
from tagger.models.model import Model


def dev_scorer(dev: Corpus, features: Sequence[Any] | None = None) -> Callable[[Model], float]:
    """What scores a model on `dev`: by F1 if the model finds spans, and otherwise by accuracy.

    `features` gives each word's own features, for a model that was trained on such.
    """

    def score(model: Model) -> float:
        if not set(dev.labels) & set(model.tagset.labels):
            raise TaggerError("the dev corpus has none of the training corpus's tags")
        column = Decoder(model).predict(dev, features=features)
        labels = Vocabulary.of(dev.labels)  # With one list of labels, both sides number alike.
        predicted = labels.add(column.labels)[column.label_ids]
        if not model.tagset.scheme:
            return float(np.mean(predicted == dev.label_ids))
        gold = find_spans(list(labels), dev.label_ids, dev.bounds)
        found = find_spans(list(labels), predicted, dev.bounds)
        right = types_at(gold, found, dev.token_count) == gold.type_ids
        return f1_score(int(right.sum()), len(gold.start), len(found.start))

    return score
