"""CoNLL-U: made from text, or CoNLL-U input with only the models' columns changed.

A new sentence's `# sent_id` is left empty, since only the caller knows how many came before it.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, repeat

import numpy as np

from tagger.core.arrays import ranges, split
from tagger.core.batch import Batch
from tagger.core.results import character_offsets, excerpts
from tagger.errors import TaggerError
from tagger.io.escapes import escape
from tagger.io.formats.conllu_blocks import BLANK, COLUMNS, Block
from tagger.io.writers import notes
from tagger.io.writers.layout import (
    Cells,
    Style,
    cells,
    join,
    label_cells,
    number_cells,
    probability_cells,
    word_cells,
)

_keep_spaces = partial(escape, spaces=False)


def write(batch: Batch, style: Style) -> str:
    comments = notes.comments(batch, style.tags(batch)[0])
    if isinstance(batch.markup, Block):
        return "".join(_rewritten(batch, style, batch.markup, comments))
    texts = map(notes.one_line, excerpts(batch, batch.bounds[:-1], batch.bounds[1:]))
    heads = zip(_new_documents(batch), texts, comments, batch.lengths.tolist(), strict=True)
    # The format has no empty sentences.
    before = [f"{x}# sent_id = \n# text = {y}\n{z}" if length else "" for x, y, z, length in heads]
    return join(_new_rows(batch, style), batch.bounds, before, after=[x and "\n" for x in before])


def _new_documents(batch: Batch) -> list[str]:
    """For each sentence, `# newdoc` if it is the first of a record or of a named file."""
    documents, lines = batch.documents, [""] * len(batch.lengths)
    assert documents and documents.start is not None
    filled = np.flatnonzero(batch.lengths)
    numbers, firsts = np.unique(documents.of_sentences()[filled], return_index=True)
    for number, sentence in zip(numbers.tolist(), filled[firsts].tolist(), strict=True):
        if documents.start[number] >= 0 and (name := documents.ids[number]) != "-":
            name = "" if name is None else notes.one_line(str(name))
            lines[sentence] = f"# newdoc id = {name}\n" if name else "# newdoc\n"
    return lines


def _new_rows(batch: Batch, style: Style) -> list[Cells | str]:
    text, lengths = batch.text, batch.lengths
    assert text
    fields, keys = _labels(batch, style, COLUMNS, before="\t")
    ids = ranges(np.ones_like(lengths), lengths)
    labels = [fields.get(name, "\t_") for name in COLUMNS[2:-1]]
    pairs = [np.where(x == "_", "", key + "=" + x + "|") for key, x in keys.items()]
    misc = np.array([*pairs, *_token_misc(batch)], object)

    # A multiword token gets a line of its own, which takes the token's part of MISC.
    range_lines = np.full(len(ids), "", object)
    starts_token = np.diff(text.start, prepend=-1, append=-1) != 0
    firsts = np.flatnonzero(starts_token[:-1] & ~starts_token[1:])
    lasts = np.flatnonzero(~starts_token[:-1] & starts_token[1:])
    forms = _keep_spaces(excerpts(batch, firsts, firsts + 1))
    for first, last, form in zip(firsts.tolist(), lasts.tolist(), forms, strict=True):
        own = "".join(misc[len(pairs) :, last])
        range_lines[first] = "\t".join([f"{ids[first]}-{ids[last]}", form, *"_" * 7, own]) + "\n"
        misc[len(pairs) :, first : last + 1] = ""
    unended = np.flatnonzero(misc[-1] == "")
    whole = ["".join(parts).removesuffix("|") or "_" for parts in misc[:, unended].T.tolist()]
    misc[:-1, unended], misc[-1, unended] = "", whole
    numbers = cells([f"{n}\t" for n in range(ids.max(initial=0) + 1)])[ids]
    return [range_lines, numbers, word_cells(batch, _keep_spaces), *labels, "\t", *misc, "\n"]


def _token_misc(batch: Batch) -> list[Cells]:
    """SpaceAfter and TokenRange, which only raw text has."""
    text = batch.text
    assert text
    if text.file_offsets is not None or not batch.token_count:
        return [np.full(batch.token_count, "", object)]
    is_joined = np.append(
        text.start[1:] == text.end[:-1], bool(text.string[text.end[-1] :][:1].strip())
    )
    start, end = character_offsets(batch)
    keys = cells(["TokenRange=", "SpaceAfter=No|TokenRange="])[is_joined.astype(int)]
    return [keys, *number_cells(start), np.full(len(start), ":", object), *number_cells(end)]


def _rewritten(batch: Batch, style: Style, block: Block, comments: list[str]) -> Iterator[str]:
    fields, keys = _labels(batch, style, block.names)
    if keys and "misc" not in block.names:
        raise TaggerError(f"the input has no column for {next(iter(keys))}; use --output tsv")
    columns = [block.grid.column(i, block.words) for i in range(len(block.names))]
    for name, values in fields.items():
        columns[block.names.index(name)] = values.tolist()
    for key, values in keys.items():
        misc = block.names.index("misc")
        columns[misc] = list(map(_with_pair, columns[misc], repeat(key), values.tolist()))
    all_lines = cells(block.lines)
    all_lines[block.words] = cells(list(map("\t".join, zip(*columns, strict=True))))
    filled = np.flatnonzero(block.kinds != BLANK)
    bounds = np.append(filled.searchsorted(block.firsts), len(filled))
    sentences = split(all_lines[filled].tolist(), bounds)
    first = style.tags(batch)[0]
    outdated = ("# nbest_",) * bool(first.nbest) + ("# explain_",) * bool(first.explanations)
    for lines, new_document, own_notes in zip(
        sentences, _new_documents(batch), comments, strict=True
    ):
        if own_notes:
            lines = [line for line in lines if not line.startswith(outdated)]
            top = next(i for i, line in enumerate(lines) if not line.startswith("#"))
            lines[top] = own_notes + lines[top]
        if style.several_files and not any(line.startswith("# newdoc") for line in lines):
            lines[0] = new_document + lines[0]
        yield "\n".join(lines) + "\n\n"


def _labels(
    batch: Batch, style: Style, names: Sequence[str], before: str = ""
) -> tuple[dict[str, Cells], dict[str, Cells]]:
    """What the models put in each of the columns `names`, and under each key of MISC."""
    fields, keys = {}, {}
    for name in chain(*style.models):
        column = batch.columns[name]
        if name in names:
            fields[name] = label_cells(column, partial(escape, spaces=name != "lemma"), before)
        else:
            keys[name] = label_cells(column, _misc_values)
        if column.confidence is not None:
            prefix = name[0].upper() + name[1:] if len(style.models) > 1 else ""
            keys.setdefault(f"{prefix}Confidence", probability_cells(column.confidence))
    return fields, keys


def _misc_values(labels: Sequence[str]) -> list[str]:
    return [label.replace("|", "\\p") for label in _keep_spaces(labels)]


def _with_pair(misc: str, key: str, value: str) -> str:
    """The field with this key's value replaced, or added at the end."""
    pairs = misc.split("|") if misc != "_" else []
    at = next((i for i, pair in enumerate(pairs) if pair.startswith(f"{key}=")), len(pairs))
    pairs[at : at + 1] = [f"{key}={value}"] if value != "_" else []
    return "|".join(pairs) or "_"
