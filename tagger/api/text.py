"""Tagging text with one model or several."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tagger.core.arrays import split
from tagger.core.batch import Batch, Observation
from tagger.core.views import Sentence
from tagger.errors import TaggerError
from tagger.io.passage import Passage, from_text
from tagger.io.tagged import TaggedPassage, Tagging
from tagger.limits import MAX_RUNNING_TOKENS

if TYPE_CHECKING:
    from tagger.api.model import Tagger
    from tagger.models.explanation import Explanation

_REASONS = 10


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
        batch = Batch(observations, np.arange(len(observations)), passage.bounds)
        x = model.decoder.predict(
            batch, greedy=greedy, confidence=confidence, span_confidence=span_confidence
        )
        taggings.append(
            Tagging(
                model.labels,
                x.label_ids,
                model.columns[0],
                x.spans,
                x.confidence,
                x.span_confidence,
            )
        )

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


def check_needs_no_columns(model: "Tagger", advice: str) -> None:
    if model.feature_columns:
        raise TaggerError(
            f"the model needs {model.feature_columns} feature column(s) beside each word, "
            f"which text does not have: {advice}"
        )
