"""The teacher: a transformer that gives words their Penn tags and OntoNotes entity labels."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tagger.core.corpus import TaggedSentence

TEACHER = "en_core_web_trf"
WINDOW = 256  # The transformer reads this many word pieces at once, so passages fit whole.
BATCH = 8
SORTED_TOGETHER = 160


class Passage(NamedTuple):
    """Consecutive sentences of one document, which the teacher reads together."""

    document: str
    sentences: list[list[str]]
    spaces: list[bool]
    """Whether a space follows each word."""


def label(passages: Iterable[Passage], path: Path) -> list[tuple[str, TaggedSentence]]:
    """Each sentence's document, and its tokens as (word, Penn tag, entity label).

    The result is kept at `path`, a passage to a line, and `passages` is read only if that file is
    missing. Work that was interrupted goes on from where it stopped.
    """
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".part").open("a+", encoding="utf-8") as file:
            file.seek(0)
            waiting = islice(passages, sum(1 for _ in file), None)
            while group := list(islice(waiting, SORTED_TOGETHER)):
                file.writelines(_label(group))
                file.flush()
        path.with_suffix(".part").rename(path)
    with path.open(encoding="utf-8") as file:
        return [
            (document, list(map(tuple, sentence)))
            for document, sentences in map(json.loads, file)
            for sentence in sentences
        ]


def _label(passages: list[Passage]) -> Iterator[str]:
    from spacy.tokens import Doc

    pipeline, docs = _pipeline(), []
    for _, sentences, spaces in passages:
        words = [word for sentence in sentences for word in sentence]
        # No entity crosses the start of a sentence.
        starts = [i == 0 for sentence in sentences for i in range(len(sentence))]
        docs.append(Doc(pipeline.vocab, words, spaces, sent_starts=starts))
    # The pipeline annotates in place. Batches of one length waste the least on padding.
    by_length = sorted(docs, key=lambda doc: len(doc.text) + 3 * len(doc))
    list(pipeline.pipe(by_length, batch_size=BATCH))
    for passage, doc in zip(passages, docs, strict=True):
        tokens = ((t.text, t.tag_, f"{t.ent_iob_}-{t.ent_type_}".rstrip("-")) for t in doc)
        sentences = [list(islice(tokens, len(sentence))) for sentence in passage.sentences]
        yield json.dumps([passage.document, sentences], ensure_ascii=False) + "\n"


@cache
def _pipeline() -> Any:
    """The teacher with its linear layers in bfloat16, which is over twice as fast."""
    import spacy
    import torch

    pipeline = spacy.load(TEACHER, exclude=["parser", "attribute_ruler", "lemmatizer"])
    for node in pipeline.get_pipe("transformer").model.walk():
        if "stride" in node.attrs:
            node.attrs.update(stride=WINDOW, window=WINDOW)
        for layer in (layer for shim in node.shims for layer in shim._model.modules()):
            if isinstance(layer, torch.nn.Linear):
                layer.bfloat16()
                layer.register_forward_pre_hook(lambda _, inputs: inputs[0].bfloat16())
                layer.register_forward_hook(lambda _, inputs, output: output.float())
    return pipeline
