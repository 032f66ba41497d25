"""A model described for people."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from tagger.core.arrays import Bools
from tagger.features.templates import BIAS, PAIR, PREVIOUS
from tagger.inspection import probabilities
from tagger.models.model import Model
from tagger.models.pipeline import Pipeline


def summarise(pipeline: Pipeline, top: int) -> str:
    model = pipeline.model
    featurizer, tagset = model.featurizer, model.tagset
    vectors, encoder = featurizer.vectors, featurizer.encoder
    facts = {
        "Kind": f"{model.kind.name} ({model.kind.summary})",
        "Tags": f"{len(tagset.labels)}: {' '.join(tagset.labels)}",
        "Gives": pipeline.analyzer and pipeline.analyzer.describe(),
        "Scheme": tagset.scheme and tagset.scheme.name,
        "Settings": ", ".join(f"{name} {value}" for name, value in model.settings.items()),
        "Trained on": "; before that, ".join(_sources(model.data)),
        "Templates": ", ".join(featurizer.texts),
        "Columns": featurizer.feature_columns,
        "Functions": ", ".join(featurizer.functions),
        "Gazetteers": ", ".join(f"{n} ({len(e):,})" for n, e in featurizer.gazetteers.items()),
        "Vectors": vectors and "{:,} × {}".format(*vectors.table.shape),
        "Encoder": encoder and f"{encoder.name}, revision {encoder.revision}",
        "Size": f"{len(featurizer.keys) - 1:,} features, {len(model.weights.row):,} weights",
    }
    lines = [
        textwrap.fill(f"{name:12}{fact}", 100, subsequent_indent=" " * 12, break_on_hyphens=False)
        for name, fact in facts.items()
        if fact
    ]
    if not model.kind.generative:
        transitions = featurizer.made_by([PREVIOUS])[model.weights.row]
        lines += _strongest(model, "transitions", transitions, top)
        others = ~featurizer.made_by([BIAS, PREVIOUS, PAIR])[model.weights.row]
        lines += _strongest(model, "features", others, top)
    elif top:
        lines += [*probabilities.transitions(model, top), *probabilities.emissions(model, top)]
    return "\n".join("".join(c if c.isprintable() or c == "\n" else "?" for c in x) for x in lines)


def _sources(data: dict[str, Any]) -> Iterator[str]:
    column = f", column {data['column']}" if data.get("column") else ""
    size = f"{data.get('sentences', 0):,} sentences, {data.get('tokens', 0):,} tokens{column}"
    yield f"{data['name']} ({size})" if data.get("name") else size
    if "continues" in data:
        yield from _sources(data["continues"])


def _strongest(model: Model, title: str, among: Bools, top: int) -> Iterator[str]:
    row, column, value = model.weights.where(among)
    if len(row) and top:
        yield f"\nStrongest {title}"
    for i in np.argsort(-value, kind="stable")[:top]:
        name = model.featurizer.name_of(row[i], model.tagset.names)
        yield f"{value[i]:+8.2f}  {name}  →  {model.tagset.names[column[i]]}"
