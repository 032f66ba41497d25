"""Why a word got its tag."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.batch import Observation, word_of
from tagger.errors import TaggerError
from tagger.features.design import DesignMatrix, Tokens
from tagger.features.featurizer import history
from tagger.inference.lattice import Lattice, score_steps
from tagger.models.decoder import Decoder
from tagger.models.impossible import check_possible
from tagger.models.model import Model

_SHOWN = 10


@dataclass(frozen=True)
class Explanation(Sequence[tuple[str, float]]):
    """A sequence of (feature, weight), strongest first.

    `rival` is the word's tag in the best tagging that does not give it `tag`. A weight is how much
    a feature favours the best tagging over that one, so a negative weight speaks for the rival.
    Each other word whose score changes is one item. The weights sum to the margin between the two.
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
        shown, rest = self[:_SHOWN], self[_SHOWN:]
        if rest:
            shown.append((f"({len(rest)} more)", sum(weight for _, weight in rest)))
        return "\n".join([title, *(f"{weight:+8.2f}  {name}" for name, weight in shown)])


def explain(decoder: Decoder, words: list[Observation], i: int) -> Explanation:
    """Compare the best tagging of a sentence with the best that labels word `i` otherwise."""
    model, bounds = decoder.model, np.array((0, len(words)))
    tagset, lattice = model.tagset, decoder.lattice(words, bounds)
    best = decoder.best_path(lattice)
    allowed = np.ones((len(words), len(tagset)), bool)
    allowed[i] = tagset.label_ids != tagset.label_ids[best[i]]
    try:
        rival = decoder.best_path(decoder.restrict(lattice, allowed))
        if not model.is_smoothed:
            check_possible(model, lattice, rival, words)
    except TaggerError:  # No other label is possible.
        rival = None

    matrix = DesignMatrix.of(model.featurizer, Tokens.read(model.featurizer, words, bounds))
    start, rows, values = matrix.rows(0, 1)
    own = rows[start[i] : start[i + 1]], values[start[i] : start[i + 1]]
    weights: dict[str, float] = defaultdict(float)
    for sign, path in [(1, best)] if rival is None else [(1, best), (-1, rival)]:
        for name, weight in _own_terms(model, lattice, path, i, *own):
            weights[name] += sign * weight
    if rival is not None:
        weights |= _other_terms(model, lattice, words, i, best, rival)
    return Explanation(
        word_of(words[i]),
        tagset.tags[best[i]].label,
        None if rival is None else tagset.tags[rival[i]].label,
        sorted(filter(lambda item: item[1], weights.items()), key=lambda item: -abs(item[1])),
    )


def _own_terms(
    model: Model, lattice: Lattice, path: Ints, i: int, rows: Ints, values: Floats
) -> Iterator[tuple[str, float]]:
    """The terms of w·f for word i on a path, given its features that read no tag."""
    last, before = history(path, lattice.bounds)
    from_tags = model.featurizer.history_rows(before[i], last[i], lattice.context[i])
    rows, values = np.append(rows, from_tags), np.append(values, [1.0] * len(from_tags))
    terms = values * model.weights.column_at(rows, path[i])
    for row, term in zip(rows[terms != 0].tolist(), terms[terms != 0].tolist(), strict=True):
        yield model.featurizer.name_of(row, model.tagset.names), term


def _other_terms(
    model: Model, lattice: Lattice, words: list[Observation], i: int, best: Ints, rival: Ints
) -> dict[str, float]:
    """The rest of the margin: the other words' steps, word i's log Z, and the sentence's end."""
    steps, names = np.zeros((2, len(words) + 1, 2)), model.tagset.names
    for path, out in zip((best, rival), steps, strict=True):
        score_steps(model.transitions, lattice, path, np.empty_like(lattice.emission[0]), out)
    score, log_z = (steps[0] - steps[1]).T
    *margins, at_end = (score - log_z).tolist()
    terms = {"normalizer of the previous tags": -float(log_z[i]), "end of the sentence": at_end}
    for t, margin in enumerate(margins):
        if margin and t != i:
            other = f", not {names[rival[t]]}" if rival[t] != best[t] else ""
            terms[f"tag[{t - i:+}]={names[best[t]]}{other}, for {word_of(words[t])}"] = margin
    return terms
