"""An HMM's weights as the textbook's two tables: transitions and emissions."""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from tagger.core.arrays import Floats, Ints
from tagger.core.display import clip
from tagger.features.templates import BIAS, EMITTED
from tagger.inspection.steps import END, START
from tagger.models.model import Model, transition_rows

_HISTORIES_FOR_EACH_ROW = 5
_ROUNDING = 1e-6


def transitions(model: Model, top: int) -> Iterator[str]:
    """The `top` likeliest next tags after each tag, and at order 2 after the commonest pairs."""
    tags = len(model.tagset)
    before, after = [*model.tagset.names, START], [*model.tagset.names, END]
    previous, pair, _ = transition_rows(model.featurizer, tags)

    def weights(rows: Ints) -> Floats:
        return np.stack([model.weights.column_at(rows, q) for q in range(tags)], axis=1)

    def lines(histories: list[str], log_p: Floats) -> Iterator[str]:
        p = np.exp(log_p.astype(np.float64))
        ending = 1 - p.sum(axis=1, keepdims=True)
        for history, row in zip(
            histories, np.hstack([p, ending * (ending > _ROUNDING)]), strict=True
        ):
            yield _line(history, after, row, top)

    yield "\nTransitions, P(q | q'): after each q', the likeliest q"
    order = [tags, *range(tags)]
    yield from lines([before[tag] for tag in order], weights(previous[order]))
    if model.featurizer.order == 2:
        # In the table of trigrams, tag t is t + 1 and the start is 0.
        trigrams = model.extras["trigrams"]
        pairs, which = np.unique((trigrams[:, :2] - 1) % (tags + 1), axis=0, return_inverse=True)
        commonest = np.argsort(-np.bincount(which.ravel(), trigrams[:, 3]), kind="stable")
        first, second = pairs[commonest[: _HISTORIES_FOR_EACH_ROW * top]].T
        yield f"\nTransitions, P(q | q'', q'): the commonest {len(first)} of {len(pairs):,} pairs"
        names = [f"{before[a]} {before[b]}" for a, b in zip(first, second, strict=True)]
        yield from lines(names, np.add(weights(previous[second]), weights(pair[first, second])))


def emissions(model: Model, top: int) -> Iterator[str]:
    """The `top` likeliest words of each tag, among those that training saw."""
    featurizer, weights = model.featurizer, model.weights
    row, tag, weight = weights.where(featurizer.made_by([EMITTED])[weights.row])
    floor = weights.where(featurizer.made_by([BIAS])[weights.row]).value.min(initial=0)
    (value,) = featurizer.templates[EMITTED].values(featurizer.keys[row])
    emitted = np.array(featurizer.values["emitted"], object)[value]
    # The others are classes of unknown words, such as their endings.
    is_word = np.array([text.startswith("=") for text in emitted])
    yield "\nEmissions, P(word | q): for each q, the likeliest words"
    for q, name in enumerate(model.tagset.names):
        own = is_word & (tag == q)
        yield _line(name, [text[1:] for text in emitted[own]], np.exp(weight[own] + floor), top)


def _line(given: str, outcomes: Sequence[str], probabilities: Floats, top: int) -> str:
    likeliest = [i for i in np.argsort(-probabilities, kind="stable")[:top] if probabilities[i]]
    # A line is broken only between two outcomes.
    cells = (f"{clip(outcomes[i], 30)}\0{probabilities[i]:.4g}" for i in likeliest)
    head = f"  {clip(given):9} "
    line = textwrap.fill(
        "  ".join(cells),
        100,
        initial_indent=head,
        subsequent_indent=" " * 12,
        break_on_hyphens=False,
    )
    return line.replace("\0", " ") or head.rstrip()
