"""What the text and the page of a trellis both show."""

from collections.abc import Sequence

from tagger.core.display import Table, clip
from tagger.inspection.steps import Step
from tagger.inspection.viterbi_table import ViterbiTable

_ROWS, _LEAST_RIVALS = 8, 3
_FURTHEST_BEHIND = 30.0
"""A cell whose log-score is further behind its word's best is not worth showing."""


def is_shown(table: ViterbiTable, i: int, tag: str) -> bool:
    scores = table.scores[i]
    return tag == table.best[i] or scores[tag] > max(scores.values()) - _FURTHEST_BEHIND


def likeliest_tags(table: ViterbiTable, words: range) -> list[str]:
    """The rows for these words: the best path's tags, then those that come nearest to a lead."""
    path = list(dict.fromkeys(table.best[i] for i in words))
    behind: dict[str, float] = {}
    for i in words:
        lead = max(table.scores[i].values())
        for tag, score in table.scores[i].items():
            if tag not in path and lead - score < behind.get(tag, _FURTHEST_BEHIND):
                behind[tag] = lead - score
    return path + sorted(behind, key=behind.__getitem__)[: max(_ROWS - len(path), _LEAST_RIVALS)]


def title(table: ViterbiTable) -> str:
    kind, order = table.model.kind, table.model.featurizer.order
    return f"{clip(table.name)}: {kind.summary}" + (f" of order {order}" if order else "")


def step_cells(step: Step) -> dict[str, str]:
    """A step's previous tags, its tag, its factors and its score, by their names."""
    names = ["q''", "q'"][2 - len(step.previous) :]
    return {
        **dict(zip(names, map(clip, step.previous), strict=True)),
        "q": clip(step.tag),
        **{name: f"{value:.4g}" for name, value in step.factors.items()},
        "score": f"{step.score:z.2f}",
    }


def path_table(table: ViterbiTable) -> Table:
    """A row for each step of the best path."""
    rows = [
        {"word": clip(x, 20), **step_cells(y)} for x, y in zip(table.words, table.path, strict=True)
    ]
    header = list(rows[0])
    return Table(header, [list(row.values()) for row in rows], range(header.index("q") + 1))


def remarks(table: ViterbiTable) -> list[str]:
    """What the factors of an HMM's steps leave out."""
    if table.ending is None:
        return []
    lines = [f"The sentence then ends with probability {table.ending:.3g}."]
    featurizer = table.model.featurizer
    known = set(featurizer.lexicon.words)
    spellings = zip(table.words, featurizer.conventions.plain(table.words), strict=True)
    if unknown := [clip(word, 20) for word, plain in spellings if plain not in known]:
        lines.append(
            f"Training never saw {', '.join(unknown[:10])}, so there P(word|q) is a guess from "
            "the word's ending or its lower case."
        )
    return lines


def partings(tables: Sequence[ViterbiTable]) -> list[int]:
    """The words to which the models give different tags."""
    return [
        i for i, tags in enumerate(zip(*(x.best for x in tables), strict=True)) if len({*tags}) > 1
    ]


def parting_table(tables: Sequence[ViterbiTable]) -> Table | str:
    rows = [
        [clip(tables[0].words[i], 20), *(clip(x.best[i]) for x in tables)] for i in partings(tables)
    ]
    header = ["They part at", *(clip(table.name) for table in tables)]
    return Table(header, rows, range(len(header))) if rows else "The models agree on every tag."
