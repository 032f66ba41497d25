"""CoNLL-U: made from text, or CoNLL-U input with only the models' columns changed."""

from collections.abc import Iterator, Sequence

import numpy as np

from tagger.core.arrays import ranges
from tagger.errors import TaggerError
from tagger.io.escapes import escape
from tagger.io.formats.conllu import COLUMNS
from tagger.io.tagged import TaggedPassage
from tagger.io.writers import notes


def conllu(tagged: TaggedPassage) -> list[str]:
    """The output, divided at each place where the next sentence number is to go."""
    if tagged.passage.columns:
        return ["".join(_rewritten(tagged))]
    rows, parts = _new_rows(tagged), [""]
    texts = zip(tagged.sentence_ranges(), tagged.texts(), notes.comments(tagged), strict=True)
    for (start, end), text, comments in texts:
        if start < end:  # The format has no empty sentences.
            parts[-1] += "# sent_id = "
            own = "\n".join(rows[start:end])
            parts.append(f"\n# text = {notes.one_line(text)}\n{comments}{own}\n\n")
    return parts


def _new_rows(tagged: TaggedPassage) -> list[str]:
    passage = tagged.passage
    lengths = np.diff(passage.bounds)
    fields, keys = _values(tagged, COLUMNS)
    misc = np.array(["SpaceAfter=No", ""], object)[passage.spaced.astype(int)].tolist()
    if passage.rows is None:
        places = zip(misc, passage.places.tolist(), tagged.token_ends().tolist(), strict=True)
        misc = [f"{x}{x and '|'}TokenRange={start}:{end}" for x, start, end in places]
    for key, values in keys.items():
        pairs = zip(values, misc, strict=True)
        misc = [x if value == "_" else f"{key}={value}{x and '|'}{x}" for value, x in pairs]
    fields |= {
        "id": list(map(str, ranges(np.ones_like(lengths), lengths).tolist())),
        "form": escape(passage.words, spaces=False),
        "misc": [x or "_" for x in misc],
    }
    blank = ["_"] * len(misc)
    return list(map("\t".join, zip(*(fields.get(name, blank) for name in COLUMNS), strict=True)))


def _rewritten(tagged: TaggedPassage) -> Iterator[str]:
    passage = tagged.passage
    fields, keys = _values(tagged, passage.columns)
    if keys and "misc" not in passage.columns:
        raise TaggerError(f"the input has no column for {next(iter(keys))}; use --output tsv")
    rows = [row for block in passage.blocks for row in block.rows]
    for name, values in fields.items():
        column = passage.columns.index(name)
        for row, value in zip(rows, values, strict=True):
            row[column] = value
    for key, values in keys.items():
        column = passage.columns.index("misc")
        for row, value in zip(rows, values, strict=True):
            row[column] = _with_pair(row[column], key, value)
    for block, comments in zip(passage.blocks, notes.comments(tagged), strict=True):
        lines = list(block.lines)
        for position, row in zip(block.positions, block.rows, strict=True):
            lines[position] = "\t".join(row)
        if comments:
            first = next(i for i, line in enumerate(lines) if not line.startswith("#"))
            lines[first] = comments + lines[first]
        yield "\n".join(lines) + "\n\n"


def _values(
    tagged: TaggedPassage, columns: Sequence[str]
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """What the models put in each column, and under each MISC key."""
    fields, keys = {}, {}
    for tagging in tagged.taggings:
        name = tagging.column
        if name in columns:
            fields[name] = tagging.spelled(escape(tagging.labels, spaces=True))
        else:
            labels = [x.replace("|", "\\p") for x in escape(tagging.labels, spaces=False)]
            keys[name] = tagging.spelled(labels)
        if tagging.confidence is not None:
            prefix = name[0].upper() + name[1:] if len(tagged.taggings) > 1 else ""
            keys[f"{prefix}Confidence"] = notes.probabilities(tagging.confidence)
    return fields, keys


def _with_pair(misc: str, key: str, value: str) -> str:
    """The field with this key's value replaced, or added at the end."""
    pairs = misc.split("|") if misc != "_" else []
    at = next((i for i, pair in enumerate(pairs) if pair.startswith(f"{key}=")), len(pairs))
    pairs[at : at + 1] = [f"{key}={value}"] if value != "_" else []
    return "|".join(pairs) or "_"
