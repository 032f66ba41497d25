"""What a tagger takes for what."""

from dataclasses import dataclass

import numpy as np

from tagger.core.corpus import Corpus
from tagger.core.display import Table, clip
from tagger.evaluation.prediction import Prediction, covered, touches, words_of

NO_SPAN = "(none)"
OTHER_BOUNDS = "(bounds)"
_EXAMPLES = 2
_CONTEXT = 3


@dataclass(frozen=True)
class Example:
    before: str
    text: str
    after: str

    def __str__(self) -> str:
        return f"{self.before} [{self.text}] {self.after}".strip()


@dataclass(frozen=True)
class Confusion:
    """A gold tag or type of span, and what was predicted in its place.

    For spans, `(none)` stands for no span there at all, and `(bounds)` for one that overlaps
    the gold span but starts or ends elsewhere.
    """

    gold: str
    predicted: str
    count: int
    examples: list[Example]


def confusions(prediction: Prediction, limit: int | None) -> list[Confusion]:
    """The commonest confusions first."""
    gold, found, tokens = prediction.gold, prediction.found, prediction.corpus.token_count
    names = [*map(type_name, gold.types), NO_SPAN, OTHER_BOUNDS]
    no_span, other_bounds = len(names) - 2, len(names) - 1

    answers = prediction.answers()
    missed = np.where(touches(gold, covered(found, tokens)), other_bounds, no_span)
    answers = np.where(answers < 0, missed, answers)
    wrong, invented = answers != gold.type_ids, ~touches(found, covered(gold, tokens))
    start = np.concatenate([gold.start[wrong], found.start[invented]])
    end = np.concatenate([gold.end[wrong], found.end[invented]])
    truths = np.concatenate([gold.type_ids[wrong], np.full(invented.sum(), no_span)])
    pairs = truths * len(names) + np.concatenate([answers[wrong], found.type_ids[invented]])

    order = np.argsort(pairs, kind="stable")
    distinct, firsts, counts = np.unique(pairs[order], return_index=True, return_counts=True)
    result = []
    for i in np.argsort(-counts, kind="stable")[:limit]:
        truth, answer = divmod(distinct[i], len(names))
        cases = order[firsts[i] + np.unique(np.linspace(0, counts[i] - 1, _EXAMPLES, dtype=int))]
        examples = [example_at(prediction.corpus, start[case], end[case]) for case in cases]
        result.append(Confusion(names[truth], names[answer], int(counts[i]), examples))
    return result


def confusion_table(commonest: list[Confusion]) -> Table:
    rows = []
    for confusion in commonest:
        cells = [clip(confusion.gold, 30), clip(confusion.predicted, 30), f"{confusion.count:,}"]
        for example in confusion.examples:
            rows.append([*cells, clip(str(example), 200)])
            cells = ["", "", ""]
    return Table(["gold", "predicted", "count", "examples"], rows, left=(0, 1, 3))


def type_name(name: str) -> str:
    """Labels that are only B, I and O give their spans no type."""
    return name or "span"


def example_at(corpus: Corpus, start: int, end: int) -> Example:
    sentence = int(corpus.sentence_of(np.array(start)))
    first, last = np.clip([start - _CONTEXT, end + _CONTEXT], *corpus.bounds[sentence:][:2])
    before, text, after = (
        " ".join(words_of(corpus, a, b)) for a, b in [(first, start), (start, end), (end, last)]
    )
    return Example(clip(before), clip(text), clip(after))
