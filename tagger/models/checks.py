"""Checking that the parts of a loaded model agree, since compiled code checks no index."""

from typing import Any

import numpy as np

from tagger.core.arrays import Ints
from tagger.features.featurizer import CLASSES, EDGE, Featurizer
from tagger.features.templates import VALUE_BITS
from tagger.kernels.matrix import CooMatrix
from tagger.models.model import Model

_LARGEST_NUMBER = 1e9  # Sums of such weights stay far from overflow.


def check_model(model: Model) -> None:
    """Raise `ValueError` for the first part that disagrees with those before it."""
    checks = {
        "tags": _tags_agree,
        "templates": _templates_agree,
        "lexicon": _lexicon_agrees,
        "features": _features_agree,
        "weights": _weights_agree,
        "training statistics": _extras_agree,
    }
    for part, agrees in checks.items():
        if not agrees(model):
            raise ValueError(f"there is a fault in its {part}")
    model.featurizer.prepare()  # This fails unless every table that a template reads is there.


def _tags_agree(model: Model) -> bool:
    """A scheme goes with span tags, and a sentence can end one step after any tag."""
    tagset = model.tagset
    return bool(
        _distinct(tagset.tags)
        and tagset.tags[0].role == "O"
        and {tag.role for tag in tagset.tags} <= set("OBILU" if tagset.scheme else "O")
        and tagset.legal[:, tagset.may_end].any(axis=1).all()
    )


def _templates_agree(model: Model) -> bool:
    featurizer = model.featurizer
    return (
        _distinct(featurizer.texts)
        and featurizer.order in model.kind.orders
        and 0 <= featurizer.feature_columns < 1 << 16
        and bool(featurizer.having("vector")) == bool(featurizer.vectors)
        and bool(featurizer.having("encoder")) == bool(featurizer.encoder)
        and all(names[0] == EDGE for table, names in featurizer.values.items() if table != "listed")
    )


def _lexicon_agrees(model: Model) -> bool:
    """Each word has counts, and each of its forms has one class in each table of classes."""
    featurizer, lexicon = model.featurizer, model.featurizer.lexicon
    tables = {attribute.table for attribute in featurizer.attributes.values()}
    return bool(
        _fits(lexicon.counts, len(lexicon.words), len(model.tagset))
        and (lexicon.counts.value > 0).all()
        and np.bincount(lexicon.counts.row, minlength=len(lexicon.words)).all()
        and _distinct(featurizer.dictionary)
        and (not featurizer.dictionary or set(lexicon.words).issuperset(featurizer.dictionary))
        and featurizer.entries.keys() == {table for table in tables if ":" in table}
        and all(
            classes.shape == (len(lexicon.forms[table.split(":")[0]][0]),)
            and _below(classes, len(featurizer.values[CLASSES]))
            for table, classes in featurizer.entries.items()
        )
    )


def _features_agree(model: Model) -> bool:
    """The keys ascend, and each names a template and values that exist."""
    featurizer, keys = model.featurizer, model.featurizer.keys
    if keys.dtype != np.int64 or keys.ndim != 1 or keys[0] != -1 or (keys[1:] <= keys[:-1]).any():
        return False
    starts = np.searchsorted(keys, np.arange(len(featurizer.texts) + 1) << VALUE_BITS)
    for template in featurizer.templates.values():
        own = keys[starts[template.number] : starts[template.number + 1]]
        for name, values in zip(template.attributes, template.values(own), strict=True):
            count = len(model.tagset) + 1 if name == "tag" else _value_count(featurizer, name)
            lacks_dimensions = name in ("vector", "encoder") and len(own) != count
            if lacks_dimensions or not _below(values, count):
                return False
    return bool(starts[-1] == len(keys))


def _value_count(featurizer: Featurizer, attribute: str) -> int:
    if attribute == "vector" and featurizer.vectors:
        return int(featurizer.vectors.table.shape[1])
    if attribute == "encoder":
        return featurizer.dense_size
    return len(
        featurizer.values[attribute] if attribute == "listed" else featurizer.values_of(attribute)
    )


def _weights_agree(model: Model) -> bool:
    """Row 0 stands for every unknown feature, and so has no weights."""
    rows = len(model.featurizer.keys)
    return _fits(model.weights, rows, len(model.tagset)) and bool(model.weights.row.all())


def _extras_agree(model: Model) -> bool:
    """An HMM has scores for ending a sentence and counts of tags; a learned model, of features."""
    extras, tags = model.extras, len(model.tagset)
    if not all(map(_moderate, extras.values())):
        return False
    if "trigrams" in extras:
        histories = tags + 1 if model.featurizer.order == 2 else 1
        trigram, count = np.hsplit(extras["trigrams"], [3])
        return bool(
            extras["ending"].shape == (histories, tags)
            and _below(trigram, tags + 1)
            and count.shape[1] == 1
            and (count > 0).all()
        )
    if not model.kind.reads_features:
        return not extras and not model.featurizer.order
    return bool(extras["scale"] > 0 and extras["log_counts"].shape == model.featurizer.keys.shape)


def _fits(matrix: CooMatrix, rows: int, columns: int) -> bool:
    """The entries are sorted, and lie inside a matrix of this size."""
    row, column, value = matrix
    return bool(
        [array.dtype.name for array in matrix] == ["int32", "int16", "float32"]
        and row.shape == column.shape == value.shape == (len(row),)
        and _below(row, rows)
        and _below(column, columns)
        and ((row[1:] > row[:-1]) | (row[1:] == row[:-1]) & (column[1:] > column[:-1])).all()
        and _moderate(value)
    )


def _below(indices: Ints, count: int) -> bool:
    return not indices.size or bool(indices.min() >= 0 and indices.max() < count)


def _moderate(numbers: Any) -> bool:
    return bool((np.abs(numbers) < _LARGEST_NUMBER).all())


def _distinct(items: Any) -> bool:
    return len(set(items)) == len(items)
