"""Tagging text with one model or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tagger.core.arrays import split
from tagger.core.batch import Observation
from tagger.core.spans import find_spans
from tagger.core.views import Sentence
from tagger.errors import TaggerError
from tagger.io.passage import Passage, from_text
from tagger.io.tagged import TaggedPassage, Tagging
from tagger.limits import MAX_RUNNING_TOKENS

if TYPE_CHECKING:
    from tagger.api.model import Tagger
    from tagger.models.explanation import Explanation

_REASONS = 10
_UNIVERSAL_TAGS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
}


def tag_text(models: Sequence["Tagger"], text: str, *, greedy: bool = False) -> list[Sentence]:
    """The first model divides the text and tags it; every model of spans adds its entities."""
    if not isinstance(text, str):
        raise TaggerError(f"expected a string, not {text!r:.60}; to tag a list of words, use tag")
    for model in models:
        check_needs_no_columns(model, "tag tokens of (word, column, ...) with tag or tag_sents")
    passage = from_text(text, models[0].conventions)
    return tag_passage(models, passage, greedy=greedy, span_confidence=True).sentences()


def tag_passage(
    models: Sequence["Tagger"],
    passage: Passage,
    *,
    greedy: bool = False,
    confidence: bool = False,
    span_confidence: bool = False,
    nbest: int | None = None,
    explain: bool = False,
) -> TaggedPassage:
    """Confidences come from each model that has them; `nbest` and `explain` from the first."""
    seen = [passage.observations(model.conventions, model.feature_columns) for model in models]
    taggings = []
    for model, observations in zip(models, seen, strict=True):
        label_ids = model.predict(observations, passage.bounds, greedy=greedy)
        spans = find_spans(model.labels, label_ids, passage.bounds) if model.scheme else None
        of_tokens = of_spans = None
        if model.probabilistic and (confidence or (span_confidence and spans and len(spans.start))):
            of_tokens, of_spans = model.confidence(observations, passage.bounds, label_ids, spans)
        of_tokens = of_tokens if confidence else None
        column = conllu_column(model)
        taggings.append(Tagging(model.labels, label_ids, column, spans, of_tokens, of_spans))

    first = models[0]
    sentences = split(seen[0], passage.bounds) if nbest or explain else []
    return TaggedPassage(
        passage,
        taggings,
        [first.nbest(words, nbest) if words else [] for words in sentences] if nbest else None,
        [why for words in sentences for why in _explain(first, words)] if explain else None,
    )


def _explain(model: "Tagger", words: list[Observation]) -> Iterator["Explanation"]:
    if len(words) > MAX_RUNNING_TOKENS:  # Each explanation decodes the whole sentence again.
        raise TaggerError(f"cannot explain a sentence of more than {MAX_RUNNING_TOKENS:,} tokens")
    for i in range(len(words)):
        why = model.explain(words, i)
        yield replace(why, features=why.features[:_REASONS])


def conllu_column(model: "Tagger") -> str:
    """The column or MISC key that the model learned from, else the one that suits its labels."""
    if model.scheme and model.column in (None, "upos", "xpos"):
        return "NER"
    return model.column or ("upos" if _UNIVERSAL_TAGS.issuperset(model.labels) else "xpos")


def check_needs_no_columns(model: "Tagger", advice: str) -> None:
    if model.feature_columns:
        raise TaggerError(
            f"the model needs {model.feature_columns} feature column(s) beside each word, "
            f"which text does not have: {advice}"
        )
