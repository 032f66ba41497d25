"""What to do to each chunk of input. A job is a value that can be sent to another process."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from tagger.api.load import load
from tagger.api.model import Tagger
from tagger.core.arrays import split
from tagger.core.batch import Batch, Column
from tagger.core.jobs import collector_paused
from tagger.errors import TaggerError
from tagger.io.escapes import for_terminal
from tagger.io.files import PathLike
from tagger.io.inputs import read_chunks
from tagger.io.inputs.chunk import CHUNK_CHARACTERS, Chunk, Reading
from tagger.io.writers import WRITERS
from tagger.io.writers.layout import Style
from tagger.limits import MAX_RUNNING_TOKENS

_REASONS = 10


class Source(NamedTuple):
    """A file to tag, and its format."""

    path: PathLike
    format: str


@dataclass(frozen=True)
class Job:
    model_names: tuple[str, ...]
    reading: Reading
    rules: str | None = None
    greedy: bool = False
    confidence: bool = False
    nbest: int | None = None
    explain: bool = False
    terminal: bool = False
    colour: bool = False
    several_files: bool = False
    run: uuid.UUID = field(default_factory=uuid.uuid4)
    """Keeps a long-lived worker from using a model that has since been trained again."""

    @property
    def models(self) -> list[Tagger]:
        return _load(self.model_names, self.rules, self.run)

    @property
    def output(self) -> str:
        return self.reading.output

    @property
    def encodes(self) -> bool:
        return any(model.encoder for model in self.models)

    def check(self, formats: set[str]) -> None:
        """Refuse what the models cannot do, before anything is tagged."""
        columns = [name for model in self.models for name in _column_names(model)]
        if self.output == "conllu" and len(set(columns)) < len(columns):
            twice = max(columns, key=columns.count)
            raise TaggerError(f"two models would write {twice}: use --output tsv")
        if self.output == "entities" and not any(model.finds_entities for model in self.models):
            raise TaggerError("--output entities needs --rules, or a model such as -m en-ner")
        for i, (name, model) in enumerate(zip(self.model_names, self.models, strict=True)):
            if not model.probabilistic and (self.confidence or (self.nbest and i == 0)):
                raise TaggerError(
                    f"{name} is of the kind {model.kind}, which gives no probabilities: "
                    f"leave out {'--confidence' if self.confidence else '--nbest'}, "
                    "or train a memm or a crf"
                )
            if model.feature_columns and formats - {"columns"}:
                raise TaggerError(
                    f"{name} needs {model.feature_columns} feature column(s) beside each word, "
                    "which text does not have: give it a token to a line, with --input columns"
                )
            if self.output == "slash" and any("/" in label for label in model.labels):
                raise TaggerError(f"{name} has tags that hold a slash: use --output tsv")

    def read(self, source: Source) -> Iterator[Chunk]:
        features = max(map(_feature_values, self.models), key=len)
        # Notes take room, and an encoder takes time.
        size = CHUNK_CHARACTERS // (16 if self.nbest or self.explain or self.encodes else 1)
        reading = replace(self.reading, features=features, size=size)
        return read_chunks(*source, reading, self.models[0].segmenter)

    @collector_paused()
    def render(self, source: Source, chunk: Chunk) -> bytes:
        """Divide a chunk into words, let each model add its columns, and write them."""
        batch = chunk.batch(self.models[0].segmenter)
        written: list[list[str]] = []
        for number, model in enumerate(self.models):
            columns = self._columns(model, batch, with_notes=number == 0)
            # Two models may write a column of the same name, and both are shown.
            names = [f"{name} {number}" if name in batch.columns else name for name in columns]
            batch = batch.with_columns(dict(zip(names, columns.values(), strict=True)))
            # The matches of rules beside plain tags are shown as another model's would be.
            written += filter(None, [names[: len(model.columns)], names[len(model.columns) :]])
        style = Style(written, self.colour, source.format == "records", self.several_files)
        text = WRITERS[self.output](batch, style)
        return (for_terminal(text) if self.terminal else text).encode(errors="backslashreplace")

    def _columns(self, model: Tagger, batch: Batch, with_notes: bool) -> dict[str, Column]:
        if model.feature_columns < batch.feature_columns:  # Another model needs more of them.
            width = model.feature_columns
            batch = replace(batch, types=[x[: width + 1] if width else x[0] for x in batch.types])
        tagged = model.annotate(
            batch,
            greedy=self.greedy,
            confidence=self.confidence,
            span_confidence=self.output in ("jsonl", "entities"),
        )
        columns = {name: tagged.columns[name] for name in _column_names(model)}
        if with_notes and (self.nbest or self.explain):
            columns[model.columns[0]] = self._with_notes(model, batch, columns[model.columns[0]])
        return columns

    def _with_notes(self, model: Tagger, batch: Batch, column: Column) -> Column:
        sentences = split(batch.observations(), batch.bounds)
        if self.nbest:
            nbest = [model.nbest(words, self.nbest) if words else [] for words in sentences]
            column = replace(column, nbest=nbest)
        if self.explain:
            # Each explanation decodes its whole sentence again.
            if batch.lengths.max(initial=0) > MAX_RUNNING_TOKENS:
                raise TaggerError(
                    f"cannot explain a sentence of over {MAX_RUNNING_TOKENS:,} tokens"
                )
            whole = (model.explain(words, i) for words in sentences for i in range(len(words)))
            strongest = [replace(why, features=why.features[:_REASONS]) for why in whole]
            column = replace(column, explanations=strongest)
        return column


def _column_names(model: Tagger) -> list[str]:
    return [*model.columns, *filter(None, [model.annotator.rules_column])]


def _feature_values(model: Tagger) -> list[set[str]]:
    values = model.model.featurizer.values
    return [set(values.get(f"column{n + 1}", ())) for n in range(model.feature_columns)]


@lru_cache(maxsize=1)
def _load(names: tuple[str, ...], rules: str | None, run: uuid.UUID) -> list[Tagger]:
    """The rules go to the first model of entities, or else to the first model."""
    models = [load(name) for name in names]
    if rules:
        first = next((i for i, model in enumerate(models) if model.finds_entities), 0)
        models[first] = models[first].with_rules(rules)
    return models
