"""The scores of one tagger on one test set."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from tagger.core.arrays import Bools, Ints
from tagger.core.display import Printable, Table, clip, name_and_size, percent, percent_range
from tagger.core.spans import f1_score
from tagger.evaluation import mistakes
from tagger.evaluation.prediction import Prediction, touches
from tagger.evaluation.significance import SentenceCounts, interval
from tagger.evaluation.splits import sentence_numbers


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
    """Scores are fractions. `precision`, `recall` and `f1` are None where `metric` is accuracy."""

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
    prediction: Prediction
    counts: SentenceCounts
    token_f1: float | None = None
    word_f1: float | None = None
    sentence_f1: float | None = None
    """How well the raw text of a treebank was divided, if the tagger started from that."""
    columns: dict[str, "Evaluation"] = field(default_factory=dict)
    """The scores of each column that has a name. The other fields are those of the first."""
    settings: dict[str, Any] = field(default_factory=dict)
    cost: Cost = Cost()

    @property
    def score(self) -> float:
        """F1 for spans and from raw text, and otherwise accuracy."""
        return self.counts.score

    @property
    def metric(self) -> str:
        return "F1" if self.f1 is not None else "accuracy"

    def confusions(self, limit: int | None = 15) -> list[mistakes.Confusion]:
        """The commonest mistakes, with examples."""
        return mistakes.confusions(self.prediction, limit)

    def summary(self) -> dict[str, Any]:
        """The overall figures as one flat record."""
        spans = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {
            "name": self.name,
            "kind": self.kind,
            "sentences": self.sentences,
            "tokens": self.tokens,
            "accuracy": self.accuracy,
            **(spans if self.f1 is not None else {}),
            **(self.prediction.segmentation or {}),
            "interval_low": self.interval[0],
            "interval_high": self.interval[1],
            f"known_{self.metric.lower()}": self.known_score,
            f"unknown_{self.metric.lower()}": self.unknown_score,
            "unknown_tokens": self.unknown_tokens,
            "sentence_accuracy": self.sentence_accuracy,
            **{f"{name}_{x.metric.lower()}": x.score for name, x in self.columns.items()},
            **(asdict(self.cost) if self.cost != Cost() else {}),
        }

    def to_records(self) -> list[dict[str, Any]]:
        """A record for each tag or type of span, as `pandas.DataFrame` takes them."""
        return [asdict(score) for score in self.by_label]

    def to_dict(self) -> dict[str, Any]:
        """All the figures, ready for JSON."""
        columns = {name: result.summary() for name, result in self.columns.items()}
        return {**self.summary(), "by_label": self.to_records(), "columns": columns}

    def score_cells(self) -> dict[str, str]:
        """The overall figures as a table shows them, by heading."""
        cells = {self.metric: percent(self.score), "95%\ninterval": percent_range(self.interval)}
        if self.f1 is not None:
            cells |= {"prec.": percent(self.precision), "recall": percent(self.recall)}
        if self.unknown_tokens is not None:
            cells["known\nwords"] = percent(self.known_score)
            cells["unknown\nwords"] = percent(self.unknown_score)
        return cells | {"whole\nsentences": percent(self.sentence_accuracy)}

    def blocks(self) -> list[str | Table]:
        unknown = f", {self.unknown_tokens:,} unknown" if self.unknown_tokens is not None else ""
        source = "" if self.prediction.segmentation is None else "the raw text of "
        blocks: list[str | Table] = [
            f"{self.name} on {source}{name_and_size(self.prediction.corpus, unknown)}."
        ]
        if self.token_f1 is not None:
            scores = map(percent, (self.token_f1, self.word_f1, self.sentence_f1))
            blocks.append(Table(["", "tokens", "words", "sentences"], [["F1", *scores]]))
        cells = self.score_cells()
        if self.prediction.marks_spans:
            cells["token\naccuracy"] = percent(self.accuracy)
            blocks += [Table(list(cells), [list(cells.values())], left=()), self._type_table()]
        if len(self.columns) > 1 or (self.columns and self.token_f1 is not None):
            rows = [{"column": clip(name), **x.score_cells()} for name, x in self.columns.items()]
            blocks.append(Table.of(rows))
        elif not self.prediction.marks_spans:
            blocks.append(Table(list(cells), [list(cells.values())], left=()))
        return blocks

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


def measure(
    predictions: Sequence[Prediction], known: Bools | None, name: str, kind: str
) -> Evaluation:
    """Score a tagger's columns. `known` tells for each token whether training saw its word."""
    numbers = sentence_numbers(predictions[0].corpus)
    results = [_measure(prediction, numbers, known, name, kind) for prediction in predictions]
    columns = {x.prediction.corpus.column: x for x in results if x.prediction.corpus.column}
    return replace(results[0], columns=columns)


def _measure(
    prediction: Prediction, numbers: Ints, known: Bools | None, name: str, kind: str
) -> Evaluation:
    """F1 = 2 right / (gold + found). Where each gold word is tagged, that is the accuracy."""
    corpus, gold, found = prediction.corpus, prediction.gold, prediction.found
    is_right = prediction.answers() == gold.type_ids

    def count(gold_keys: Any, found_keys: Any, size: int) -> Any:
        """The numbers of right, gold and found items under each key."""
        keys = gold_keys[is_right], gold_keys, found_keys
        return np.array([np.bincount(key, minlength=size) for key in keys])

    sentences = corpus.sentence_of(gold.start), corpus.sentence_of(found.start)
    right, expected, given = count(*sentences, len(corpus))
    # Copies of a sentence have the same mistakes, so they are one observation and not several.
    grouped = count(numbers[sentences[0]], numbers[sentences[1]], numbers.max() + 1)
    counts = SentenceCounts(2 * grouped[0], grouped[1] + grouped[2])
    by_type = count(gold.type_ids, found.type_ids, len(gold.types)).T.tolist()
    by_label = [
        LabelScore.of(mistakes.type_name(label), *totals)
        for label, totals in zip(gold.types, by_type, strict=True)
        if any(totals)
    ]
    known_score = unknown_score = None
    if known is not None:
        parts = count(touches(gold, ~known), touches(found, ~known), 2).T.tolist()
        known_score, unknown_score = (f1_score(*part) if any(part) else None for part in parts)
    overall = LabelScore.of("", *grouped.sum(axis=1).tolist())
    by_f1 = prediction.marks_spans or prediction.segmentation is not None
    segmentation = prediction.segmentation or {}
    return Evaluation(
        name=name,
        kind=kind,
        sentences=len(corpus),
        tokens=corpus.token_count,
        accuracy=float(prediction.is_word_right.mean()),
        precision=overall.precision if by_f1 else None,
        recall=overall.recall if by_f1 else None,
        f1=overall.f1 if by_f1 else None,
        interval=interval(counts),
        known_score=known_score,
        unknown_score=unknown_score,
        unknown_tokens=None if known is None else int(np.sum(~known)),
        sentence_accuracy=float(np.mean((2 * right == expected + given)[corpus.lengths > 0])),
        by_label=sorted(by_label, key=lambda score: (-score.gold, score.label)),
        prediction=prediction,
        counts=counts,
        token_f1=segmentation.get("token_f1"),
        word_f1=segmentation.get("word_f1"),
        sentence_f1=segmentation.get("sentence_f1"),
    )
