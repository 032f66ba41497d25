"""The other taggings and the explanations, as the formats of lines show them."""

from collections.abc import Iterator
from itertools import pairwise

from tagger.core.batch import Batch, Column


def comments(batch: Batch, column: Column) -> list[str]:
    """For each sentence, comment lines with its other taggings and the reasons for its tags."""
    if column.nbest is None and column.explanations is None:
        return [""] * (len(batch.bounds) - 1)
    found = []
    for sentence, (start, end) in enumerate(pairwise(batch.bounds.tolist())):
        paths = column.nbest[sentence] if column.nbest else []
        lines = [
            f"nbest_{rank} = {log_probability:.4f} {' '.join(tags)}"
            for rank, (tags, log_probability) in enumerate(paths, 1)
        ]
        lines += [f"explain_{n} = {x}" for n, x in enumerate(reasons(column, start, end), 1)]
        found.append("".join(f"# {one_line(line)}\n" for line in lines))
    return found


def reasons(column: Column, start: int, end: int) -> Iterator[str]:
    """`flies VBZ over NNS: suffix=ies +1.20, ...` for each of these words."""
    for why in (column.explanations or [])[start:end]:
        rival = f" over {why.rival}" if why.rival else ""
        features = ", ".join(f"{name} {weight:+.2f}" for name, weight in why.features)
        yield f"{why.word} {why.tag}{rival}: {features}"


def one_line(text: str) -> str:
    return " ".join(text.split())
