"""Why a word got its tag."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tagger.core.batch import Observation, word_of
from tagger.errors import TaggerError
from tagger.features.featurizer import Featurizer
from tagger.features.templates import JOINED, LISTED, PAIR, PREVIOUS
from tagger.limits import MAX_WINDOW
from tagger.models.decoder import Decoder


@dataclass(frozen=True)
class Explanation(Sequence[tuple[str, float]]):
    """A sequence of (feature, weight), strongest first.

    A weight is how much the feature favours `tag` over `rival`, the tag that the word has in the
    best tagging that differs there. A negative one speaks for the rival.
    """

    word: str
    tag: str
    rival: str | None
    features: list[tuple[str, float]]

    def __getitem__(self, index: Any) -> Any:
        return self.features[index]

    def __len__(self) -> int:
        return len(self.features)

    def __str__(self) -> str:
        title = f"{self.word}: {self.tag}" + (f", rather than {self.rival}" if self.rival else "")
        return "\n".join([title, *(f"{weight:+8.2f}  {name}" for name, weight in self[:10])])


def explain(decoder: Decoder, words: list[Observation], i: int) -> Explanation:
    model, bounds = decoder.model, np.array((0, len(words)))
    tagset, lattice = model.tagset, decoder.lattice(words, bounds)
    path = decoder.best_path(lattice)
    allowed = np.ones((len(words), len(tagset)), bool)
    allowed[i] = tagset.label_ids != tagset.label_ids[path[i]]
    try:
        rival = decoder.best_path(decoder.restrict(lattice, allowed))[i]
    except TaggerError:
        rival = None

    last, before = (path[i - back] + 1 if i >= back else 0 for back in (1, 2))
    histories = (PREVIOUS, [last]), (PAIR, [before, last]), (JOINED, [last, lattice.context[i]])
    features = [(int(model.featurizer.rows(text, *values)), 1.0) for text, values in histories]
    features += _observed(model.featurizer, model.featurizer.spelled(words, bounds), i)
    rows = np.array([row for row, _ in features])
    scores = model.transitions.weights.take(rows, lattice.emission.shape[1])
    margins = scores[:, path[i]] - (0 if rival is None else scores[:, rival])
    weights: dict[str, float] = defaultdict(float)
    for (row, value), margin in zip(features, margins.tolist(), strict=True):
        if margin:
            weights[model.featurizer.name_of(row, tagset.names)] += value * margin
    return Explanation(
        word_of(words[i]),
        tagset.tags[path[i]].label,
        None if rival is None else tagset.tags[rival].label,
        sorted(weights.items(), key=lambda feature: -abs(feature[1])),
    )


def _observed(
    featurizer: Featurizer, words: list[Observation], i: int
) -> Iterator[tuple[int, float]]:
    """The row and value of each feature of word `i` that reads no tag."""
    first = max(i - MAX_WINDOW, 0)
    forms = featurizer.forms(words[first : i + MAX_WINDOW + 1])
    near = {first + n - i: n for n in range(len(forms["word"]))}
    values, vectors = featurizer.describe(forms), featurizer.vectors_of(forms["word"])
    column = {name: number for number, name in enumerate(featurizer.attributes)}
    for template in featurizer.having("word") + featurizer.having("words"):
        parts = zip(template.attributes, template.offsets, strict=True)
        seen = [values[near[at], column[name]] if at in near else 0 for name, at in parts]
        yield int(featurizer.rows(template.text, *seen)), 1.0
    for offset, rows in zip(
        featurizer.slots.offset.tolist(), featurizer.slots.vector_rows, strict=True
    ):
        if offset in near:
            yield from zip(rows.tolist(), vectors[near[offset]].tolist(), strict=True)
    if LISTED in featurizer.templates:
        listed = featurizer.listed_rows([featurizer.extract(words, np.array((0, len(words))))[i]])
        yield from zip(listed.feature.tolist(), listed.value.tolist(), strict=True)
