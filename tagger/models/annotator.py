"""Running a pipeline's parts in order: the rules, the main model, and then the analyzer."""

from functools import partial
from typing import Any, TypeVar

import numpy as np

from tagger.core.arrays import Ints
from tagger.core.batch import Batch, Observation, look_up, word_of
from tagger.core.spans import Spans
from tagger.errors import TaggerError
from tagger.inference.lattice import Lattice
from tagger.models.decoder import Allowed, Decoder
from tagger.models.model import Model
from tagger.models.overruling import Overruler
from tagger.models.pipeline import Pipeline

B = TypeVar("B", bound=Batch)

_UNIVERSAL_TAGS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
}


class Annotator:
    """Adds a pipeline's label columns to a batch of words.

    Attributes:
        columns: The names of those columns.
        labels: The labels of the first of them.
        rules_column: Rules change the labels of a model of spans. Beside a model of plain tags,
            their matches go in one more column, of this name.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        model, rules, analyzer = pipeline.model, pipeline.rules, pipeline.analyzer
        self.decoder = Decoder(model)
        self._tagset, self._analyzer = model.tagset, analyzer
        self._main_column = _column_name(model)
        self.columns = analyzer.names if analyzer else [self._main_column]
        self.rules_column = "NER" if rules and not model.tagset.scheme else None
        overruler = Overruler(rules, model.tagset) if rules else None
        self._rules_beside = overruler if self.rules_column else None
        self.overruler = None if self.rules_column else overruler
        # Lemmas, for example, are not the main model's tags, but are worked out from those.
        self.derives_labels = self.columns[0] != self._main_column
        self.labels = model.tagset.labels
        if self.overruler:
            self.labels = self.overruler.labels
        elif analyzer and self.derives_labels:
            self.labels = analyzer.labels(self.columns[0])

    def annotate(
        self,
        batch: B,
        *,
        greedy: bool = False,
        confidence: bool = False,
        span_confidence: bool = False,
    ) -> B:
        """The batch with the pipeline's columns added. The options are `Decoder.predict`'s."""
        if confidence:
            self._check_labels_are_tags()
        predict = partial(
            self.decoder.predict,
            batch,
            greedy=greedy,
            confidence=confidence,
            span_confidence=span_confidence,
        )
        if self.overruler:
            matches = self.overruler.rules.find(batch.words(), batch.bounds, batch.text)
            column = predict(allowed=self.overruler.pins(matches, batch.token_count))
            column = self.overruler.column(column, matches, batch.bounds)
        else:
            column = predict()
        columns = self._analyzer.annotate(batch, column.label_ids) if self._analyzer else {}
        columns[self._main_column] = column
        columns = {name: columns[name] for name in self.columns}
        if self._rules_beside and self.rules_column:
            matches = self._rules_beside.rules.find(batch.words(), batch.bounds, batch.text)
            columns[self.rules_column] = self._rules_beside.column_alone(matches, batch.bounds)
        return batch.with_columns(columns)

    def first_labels(self, words: list[Observation], bounds: Ints, greedy: bool) -> list[str]:
        """The first column alone, for sentences that are laid end to end."""
        if self.derives_labels:
            batch = self.annotate(Batch(words, np.arange(len(words)), bounds), greedy=greedy)
            return batch.columns[self.columns[0]].strings()
        matches, allowed = None, None
        if self.overruler:
            has_features = self.decoder.model.featurizer.feature_columns
            texts: Any = list(map(word_of, words)) if has_features else words
            matches = self.overruler.rules.find(texts, bounds)
            allowed = self.overruler.pins(matches, len(words))
        path = self.decoder.best_path(self.decoder.lattice(words, bounds, allowed), greedy)
        return self.labels_of(path, matches, bounds)

    def lattice(
        self, words: list[Observation], allowed: Allowed | None = None
    ) -> tuple[Lattice, Spans | None]:
        """One sentence's lattice, and the matches of rules that are to be written over it."""
        self._check_labels_are_tags()
        matches = None
        if self.overruler:
            matches = self.overruler.matches(list(map(word_of, words)), allowed)
            allowed = self.overruler.pins(matches, len(words), allowed)
        return self.decoder.lattice(words, np.array((0, len(words))), allowed), matches

    def labels_of(self, path: Ints, matches: Spans | None, bounds: Ints | None = None) -> list[str]:
        """The labels of a path through a lattice, which by default is of one sentence."""
        if self.overruler and matches:
            label_ids = self._tagset.label_ids[path]
            bounds = np.array((0, len(path))) if bounds is None else bounds
            return look_up(self.labels, self.overruler.label_ids(label_ids, matches, bounds))
        labels: list[str] = self._tagset.label_of_tag[path].tolist()
        return labels

    def _check_labels_are_tags(self) -> None:
        if self.derives_labels:
            raise TaggerError(
                f"this model's first column, {self.columns[0]}, has no probabilities, weights or "
                "pins: for those, train with upos as the first `label=`"
            )


def _column_name(model: Model) -> str:
    """The CoNLL-U column or MISC key that a model learned from, or else the one that suits it."""
    name: str | None = model.data.get("column")
    if model.tagset.scheme and name in (None, "upos", "xpos"):
        return "NER"
    return name or ("upos" if _UNIVERSAL_TAGS.issuperset(model.tagset.labels) else "xpos")
