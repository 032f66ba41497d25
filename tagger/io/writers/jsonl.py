"""JSON Lines: an object for each sentence."""

import json
from collections.abc import Iterator

from tagger.core.vocabulary import Vocabulary
from tagger.io.tagged import TaggedPassage

_dump = json.JSONEncoder(ensure_ascii=False).encode


def jsonl(tagged: TaggedPassage) -> str:
    text = "".join(_lines(tagged))
    for separator in "\x85\u2028\u2029":  # Legal in JSON, but some readers end a line there.
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text


def _lines(tagged: TaggedPassage) -> Iterator[str]:
    tokens = _tokens(tagged)
    parts = zip(tagged.sentence_ranges(), tagged.texts(), tagged.entities(), strict=True)
    for number, ((start, end), text, entities) in enumerate(parts):
        spans = _dump([entity._asdict() for entity in entities]) if entities else "[]"
        nbest = ""
        if tagged.nbest is not None:
            paths = [{"tags": tags, "log_probability": p} for tags, p in tagged.nbest[number]]
            nbest = f', "nbest": {_dump(paths)}'
        own = ", ".join(tokens[start:end])
        yield f'{{"text": {_dump(text)}, "tokens": [{own}], "entities": {spans}{nbest}}}\n'


def _tokens(tagged: TaggedPassage) -> list[str]:
    """Each token's object. Encoding a word once for all its uses is most of the speed."""
    passage, tagging = tagged.passage, tagged.taggings[0]
    types = Vocabulary[str]()
    type_ids = types.add(passage.words).tolist()
    extras = [""] * len(type_ids)
    if tagging.confidence is not None:
        extras = [f', "confidence": {p:.6g}' for p in tagging.confidence.tolist()]
    for i, why in enumerate(tagged.explanations or ()):
        extras[i] += ', "explanation": ' + _dump({"rival": why.rival, "features": why.features})
    return [
        f'{{"text": {word}, "tag": {tag}, "start": {start}, "end": {end}{extra}}}'
        for word, tag, start, end, extra in zip(
            map(list(map(_dump, types)).__getitem__, type_ids),
            tagging.spelled(list(map(_dump, tagging.labels))),
            passage.places.tolist(),
            tagged.token_ends().tolist(),
            extras,
            strict=True,
        )
    ]
