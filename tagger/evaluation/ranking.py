"""The result of a comparison: who is best, by how much, and how sure that is."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import combinations, groupby
from typing import Any

from tagger.core.display import Printable, Table, clip, figure, listed, percent, percent_range
from tagger.errors import TaggerError
from tagger.evaluation.metrics import Evaluation
from tagger.evaluation.significance import ALPHA, difference_interval, holm, paired_p_values


@dataclass(frozen=True)
class Difference:
    """How far one score lies above another. `p_value` is corrected for the number of pairs."""

    better: str
    worse: str
    difference: float
    interval_low: float
    interval_high: float
    p_value: float
    significant: bool


@dataclass(frozen=True)
class CurvePoint:
    """A kind's score after training on part of the data."""

    kind: str
    train_tokens: int
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Printable):
    """Several taggers' results on the same sentences. `comparison["memm"]` is one of them."""

    results: Sequence[Evaluation]
    """In the order in which they were asked for."""
    data: str
    """What was trained and tested on, in a sentence."""
    curve: Sequence[CurvePoint] = field(default_factory=list)
    overlap: float = 0.0
    """The share of the test tokens that lie in copies of training sentences."""

    def __getitem__(self, name: str) -> Evaluation:
        by_name = {result.name: result for result in self.results}
        if name not in by_name:
            raise TaggerError(f"there is no result {name!r}; `results` has {listed(list(by_name))}")
        return by_name[name]

    @property
    def ranked(self) -> list[Evaluation]:
        return sorted(self.results, key=lambda result: -result.score)

    @property
    def best(self) -> Evaluation:
        return self.ranked[0]

    @cached_property
    def differences(self) -> list[Difference]:
        """Every pair of taggers, the best one's pairs first."""
        p_values = holm(paired_p_values([result.counts for result in self.ranked])).tolist()
        return [
            Difference(
                a.name,
                b.name,
                a.score - b.score,
                *difference_interval(a.counts, b.counts),
                p,
                p < ALPHA,
            )
            for (a, b), p in zip(combinations(self.ranked, 2), p_values, strict=True)
        ]

    @property
    def finding(self) -> str:
        """The result in one sentence."""
        best, *others = self.ranked
        score = f"{percent(best.score)}{'%' if best.f1 is None else ''} {best.metric}"
        if not others:
            return f"{best.name} scores {score} (95% interval {percent_range(best.interval)})."
        pairs = self.differences[: len(others)]
        if close := [pair.worse for pair in pairs if not pair.significant]:
            return (
                f"{best.name} leads with {score}, "
                f"but is not significantly better than {listed(close, 'or')}."
            )
        return (
            f"{best.name} is best, with {score}: "
            f"a significant {percent(pairs[0].difference)} points above {pairs[0].worse}."
        )

    @property
    def significance(self) -> str:
        """Which differences are significant, in one sentence."""
        test = f"(paired test over sentences, p < {ALPHA} after Holm's correction)"
        found = [pair for pair in self.differences if pair.significant]
        if not found:
            return f"No difference is significant {test}."
        if len(found) == len(self.differences):
            return f"Every difference is significant {test}."
        beaten = {
            name: [pair.worse for pair in pairs]
            for name, pairs in groupby(found, lambda pair: pair.better)
        }
        claims = (
            f"{listed(list(names))} over {listed(losers)}"
            for losers, names in groupby(beaten, beaten.__getitem__)
        )
        return f"The significant differences {test} are: {'; '.join(claims)}."

    def table(self) -> Table:
        """A row for each tagger, best first."""
        rows = [{"kind": r.name, **r.score_cells(), **_cost_cells(r)} for r in self.ranked]
        if self.best.f1 is not None:
            for row in rows:
                del row["whole\nsentences"]  # Precision and recall take its room.
        return Table.of(rows)

    def blocks(self) -> list[str | Table]:
        verdict = f"{self.finding} {self.significance}" if self.differences else self.finding
        blocks: list[str | Table] = [self.data, self.table(), verdict]
        if len(self.best.columns) > 1:
            rows = [
                {"kind": r.name, **{clip(name): percent(x.score) for name, x in r.columns.items()}}
                for r in self.ranked
            ]
            blocks += [
                f"That is for {clip(next(iter(self.best.columns)))}. By column:",
                Table.of(rows),
            ]
        if self.curve:
            blocks += [
                f"{self.best.metric.capitalize()} by tokens of training data:",
                self._curve_table(),
            ]
        return blocks

    def _curve_table(self) -> Table:
        curves = {kind: list(points) for kind, points in groupby(self.curve, lambda p: p.kind)}
        sizes = [f"{point.train_tokens:,}" for point in next(iter(curves.values()))]
        rows = [[kind, *(percent(p.score) for p in points)] for kind, points in curves.items()]
        return Table(["kind", *sizes], rows)

    def to_records(self) -> list[dict[str, Any]]:
        """A record for each tagger, as `pandas.DataFrame` takes them."""
        return [result.summary() for result in self.results]

    def to_dict(self) -> dict[str, Any]:
        """All the figures, ready for JSON."""
        return {
            "data": self.data,
            "overlap": self.overlap,
            "metric": self.best.metric.lower(),
            "best": self.best.name,
            "finding": self.finding,
            "results": [result.to_dict() for result in self.results],
            "differences": list(map(asdict, self.differences)),
            "curve": list(map(asdict, self.curve)),
        }


def _cost_cells(result: Evaluation) -> dict[str, str]:
    cost = result.cost
    if cost.model_bytes is None:
        return {}
    return {
        "train\n(s)": figure(cost.train_seconds),
        "tokens/s": figure(cost.tokens_per_second),
        "size\n(MB)": figure(cost.model_bytes / 1e6),
    }
