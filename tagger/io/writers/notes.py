"""Confidences, alternatives and explanations, as the formats of lines show them."""

from collections.abc import Iterator

import numpy as np

from tagger.core.arrays import Floats
from tagger.io.tagged import TaggedPassage

_DECIMALS = np.array([f"{n / 1000:.3f}" for n in range(1001)], object)


def probabilities(values: Floats) -> list[str]:
    spelled: list[str] = _DECIMALS.take(np.rint(values * 1000).astype(int), mode="clip").tolist()
    return spelled


def comments(tagged: TaggedPassage) -> Iterator[str]:
    """For each sentence, comment lines that give its other taggings and its reasons."""
    for sentence, (start, end) in enumerate(tagged.sentence_ranges()):
        paths = tagged.nbest[sentence] if tagged.nbest and start < end else []
        lines = [
            f"nbest_{rank} = {log_probability:.4f} {' '.join(tags)}"
            for rank, (tags, log_probability) in enumerate(paths, 1)
        ]
        lines += [f"explain_{n} = {x}" for n, x in enumerate(reasons(tagged, start, end), 1)]
        yield "".join(f"# {one_line(line)}\n" for line in lines)


def reasons(tagged: TaggedPassage, start: int, end: int) -> Iterator[str]:
    """`flies VBZ over NNS: suffix=ies +1.20, ...` for each of these tokens."""
    tagging = tagged.taggings[0]
    for i, why in enumerate(tagged.explanations[start:end] if tagged.explanations else (), start):
        rival = f" over {why.rival}" if why.rival else ""
        features = ", ".join(f"{name} {weight:+.2f}" for name, weight in why.features)
        yield f"{tagged.passage.words[i]} {tagging.labels[tagging.label_ids[i]]}{rival}: {features}"


def one_line(text: str) -> str:
    return " ".join(text.split())
