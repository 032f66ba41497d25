"""JSON Lines: an object for each record, or else for each sentence."""

import json
from collections.abc import Sequence
from json.encoder import encode_basestring

from tagger.core.arrays import Ints, split
from tagger.core.batch import Batch
from tagger.core.results import (
    character_offsets,
    document_bounds,
    excerpts,
    find_entities,
    label_fields,
)
from tagger.io.writers.layout import (
    Cells,
    Style,
    cells,
    join,
    label_cells,
    number_cells,
    word_cells,
)

_dump = json.JSONEncoder(ensure_ascii=False).encode


def write(batch: Batch, style: Style) -> str:
    text, documents = batch.text, batch.documents
    assert text and documents and documents.start is not None and documents.end is not None
    if style.records:
        bounds = document_bounds(batch)
        slices = map(slice, documents.start.tolist(), documents.end.tolist())
        texts = list(map(text.string.__getitem__, slices))
        ids = [f'"id": {x if type(x) is int else _dump(x)}, ' for x in documents.ids]
    else:
        bounds, texts = batch.bounds, excerpts(batch, batch.bounds[:-1], batch.bounds[1:])
        ids = [f'"id": {_dump(documents.ids[0])}, ' if style.several_files else ""] * len(texts)
    before = [f'{{{x}"text": {y}, "tokens": [' for x, y in zip(ids, _quoted(texts), strict=True)]
    after = [
        f'], "entities": [{", ".join(entities)}]{nbest}}}\n'
        for entities, nbest in zip(
            _entities(batch, bounds), _nbest(batch, style) or [""] * len(texts), strict=True
        )
    ]
    lines = join(_token_columns(batch, style), bounds, before, ", ", after)
    for separator in "\x85\u2028\u2029":  # These are legal in JSON, but some readers split there.
        lines = lines.replace(separator, f"\\u{ord(separator):04x}")
    return lines


def _token_columns(batch: Batch, style: Style) -> list[Cells | str]:
    """The parts of each token's object, which holds the first model's labels."""
    columns: list[Cells | str] = ['{"text": ', word_cells(batch, _quoted)]
    for field, name in label_fields(style.models[0]).items():
        columns.append(label_cells(batch.columns[name], _quoted, before=f", {_dump(field)}: "))
    start, end = character_offsets(batch)
    columns += [', "start": ', *number_cells(start), ', "end": ', *number_cells(end)]
    first = style.tags(batch)[0]
    if first.confidence is not None:
        columns.append(cells([f', "confidence": {p:.6g}' for p in first.confidence.tolist()]))
    if first.explanations is not None:
        reasons = [_dump({"rival": x.rival, "features": x.features}) for x in first.explanations]
        columns += [', "explanation": ', cells(reasons)]
    return [*columns, "}"]


def _entities(batch: Batch, bounds: Ints) -> list[list[str]]:
    """The objects of the entities in each group of words."""
    first_word, texts, labels, starts, ends, confidences = find_entities(batch)
    fields = _quoted(texts), _quoted(labels), starts.tolist(), ends.tolist(), confidences
    objects = [
        f'{{"text": {text}, "label": {label}, "start": {start}, "end": {end}, '
        f'"confidence": {"null" if confidence is None else confidence}}}'
        for text, label, start, end, confidence in zip(*fields, strict=True)
    ]
    return split(objects, first_word.searchsorted(bounds))


def _nbest(batch: Batch, style: Style) -> list[str]:
    """A sentence's `nbest` is a list of taggings. A record has such a list for each sentence."""
    if (nbest := style.tags(batch)[0].nbest) is None:
        return []
    assert batch.documents
    lists = [[{"tags": tags, "log_probability": p} for tags, p in paths] for paths in nbest]
    values = split(lists, batch.documents.bounds) if style.records else lists
    return [f', "nbest": {_dump(value)}' for value in values]


def _quoted(strings: Sequence[str]) -> list[str]:
    return list(map(encode_basestring, strings))
