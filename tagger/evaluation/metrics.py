"""The scores of one tagger on one test set."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from tagger.core.arrays import Bools
from tagger.core.spans import f1_score, types_at
from tagger.evaluation import mistakes
from tagger.evaluation.significance import Tally, interval
from tagger.evaluation.tables import Printable, Table, clip, describe, percent, percent_range
from tagger.evaluation.tagging import Tagging, sentence_of, touches


@dataclass(frozen=True)
class LabelScore:
    """The score of one tag, or of one type of span."""

    label: str
    precision: float
    recall: float
    f1: float
    gold: int
    found: int

    @classmethod
    def of(cls, label: str, right: int, gold: int, found: int) -> "LabelScore":
        f1 = f1_score(right, gold, found)
        return cls(label, right / max(found, 1), right / max(gold, 1), f1, gold, found)


@dataclass(frozen=True)
class Cost:
    """What a tagger costs, in CPU time on one core. None where it was not measured."""

    train_seconds: float | None = None
    tokens_per_second: float | None = None
    model_bytes: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Printable):
    """Scores are fractions. `precision`, `recall` and `f1` are None unless labels mark spans."""

    name: str
    kind: str
    sentences: int
    tokens: int
    accuracy: float
    precision: float | None
    recall: float | None
    f1: float | None
    interval: tuple[float, float]
    """The 95% interval of `score`."""
    known_score: float | None
    unknown_score: float | None
    """`score` over the words that training never saw, or the spans that hold one."""
    unknown_tokens: int | None
    sentence_accuracy: float
    by_label: list[LabelScore]
    tagging: Tagging
    tally: Tally
    settings: dict[str, Any] = field(default_factory=dict)
    cost: Cost = Cost()

    @property
    def score(self) -> float:
        """F1 for spans, and accuracy for other tags."""
        return self.tally.score

    @property
    def metric(self) -> str:
        return "F1" if self.tagging.marks_spans else "accuracy"

    def confusions(self, limit: int | None = 15) -> list[mistakes.Confusion]:
        """The commonest mistakes, with examples."""
        return mistakes.confusions(self.tagging, limit)

    def summary(self) -> dict[str, Any]:
        """The overall figures as one flat record."""
        spans = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {
            "name": self.name,
            "kind": self.kind,
            "sentences": self.sentences,
            "tokens": self.tokens,
            "accuracy": self.accuracy,
            **(spans if self.tagging.marks_spans else {}),
            "interval_low": self.interval[0],
            "interval_high": self.interval[1],
            f"known_{self.metric.lower()}": self.known_score,
            f"unknown_{self.metric.lower()}": self.unknown_score,
            "unknown_tokens": self.unknown_tokens,
            "sentence_accuracy": self.sentence_accuracy,
            **(asdict(self.cost) if self.cost != Cost() else {}),
        }

    def to_records(self) -> list[dict[str, Any]]:
        """A record for each tag or type of span, as `pandas.DataFrame` takes them."""
        return [asdict(score) for score in self.by_label]

    def to_dict(self) -> dict[str, Any]:
        """All the figures, ready for JSON."""
        return {**self.summary(), "by_label": self.to_records()}

    def score_cells(self) -> dict[str, str]:
        """The overall figures as a table shows them, by heading."""
        cells = {self.metric: percent(self.score), "95%\ninterval": percent_range(self.interval)}
        if self.tagging.marks_spans:
            cells |= {"prec.": percent(self.precision), "recall": percent(self.recall)}
        if self.unknown_tokens is not None:
            cells["known\nwords"] = percent(self.known_score)
            cells["unknown\nwords"] = percent(self.unknown_score)
        return cells | {"whole\nsentences": percent(self.sentence_accuracy)}

    def blocks(self) -> list[str | Table]:
        cells = self.score_cells()
        if self.tagging.marks_spans:
            cells["token\naccuracy"] = percent(self.accuracy)
        unknown = f", {self.unknown_tokens:,} unknown" if self.unknown_tokens is not None else ""
        blocks: list[str | Table] = [
            f"{self.name} on {describe(self.tagging.gold, unknown)}.",
            Table(list(cells), [list(cells.values())], left=()),
        ]
        return [*blocks, self._type_table()] if self.tagging.marks_spans else blocks

    def _type_table(self) -> Table:
        rows = [
            [
                clip(s.label),
                *map(percent, (s.f1, s.precision, s.recall)),
                f"{s.gold:,}",
                f"{s.found:,}",
            ]
            for s in self.by_label
        ]
        return Table(["type", "F1", "precision", "recall", "gold", "found"], rows)


def measure(tagging: Tagging, known: Bools | None, name: str, kind: str) -> Evaluation:
    """Score a tagging. `known` tells for each token whether training saw its word.

    F1 = 2 right / (gold + found). Where every token is an item, that is the accuracy.
    """
    corpus, gold, found = tagging.gold, tagging.gold_items(), tagging.found_items()
    right = types_at(gold, found, corpus.token_count) == gold.type_ids

    def count(gold_keys: Any, found_keys: Any, size: int) -> Any:
        """Right, gold and found items under each key."""
        keys = gold_keys[right], gold_keys, found_keys
        return np.array([np.bincount(key, minlength=size) for key in keys])

    by_sentence = count(
        sentence_of(corpus, gold.start), sentence_of(corpus, found.start), len(corpus)
    )
    tally = Tally(2 * by_sentence[0], by_sentence[1] + by_sentence[2])
    by_type = count(gold.type_ids, found.type_ids, len(gold.types)).T.tolist()
    by_label = [
        LabelScore.of(mistakes.type_name(label), *counts)
        for label, counts in zip(gold.types, by_type, strict=True)
        if any(counts)
    ]
    familiarity: list[float | None] = [None, None]
    if known is not None:
        parts = count(touches(gold, ~known), touches(found, ~known), 2).T.tolist()
        familiarity = [f1_score(*part) if any(part) else None for part in parts]
    overall = LabelScore.of("", *by_sentence.sum(axis=1).tolist())
    return Evaluation(
        name=name,
        kind=kind,
        sentences=len(corpus),
        tokens=corpus.token_count,
        accuracy=float(np.mean(tagging.label_ids == corpus.label_ids)),
        precision=overall.precision if tagging.marks_spans else None,
        recall=overall.recall if tagging.marks_spans else None,
        f1=overall.f1 if tagging.marks_spans else None,
        interval=interval(tally),
        known_score=familiarity[0],
        unknown_score=familiarity[1],
        unknown_tokens=None if known is None else int(np.sum(~known)),
        sentence_accuracy=float(np.mean((tally.hits == tally.totals)[corpus.lengths > 0])),
        by_label=sorted(by_label, key=lambda score: (-score.gold, score.label)),
        tagging=tagging,
        tally=tally,
    )
