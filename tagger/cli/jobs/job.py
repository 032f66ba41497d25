"""What to do to each file: a value that can be sent to another process."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from tagger.api.load import load
from tagger.api.model import Tagger
from tagger.api.text import check_needs_no_columns, tag_passage
from tagger.errors import TaggerError
from tagger.io.escapes import for_terminal
from tagger.io.files import PathLike
from tagger.io.inputs import Piece, read_pieces
from tagger.io.writers import conllu, jsonl, plain

PIECE_CHARACTERS = 1 << 18
_SUFFIXES = {
    **dict.fromkeys([".conllu", ".conllup"], "conllu"),
    **dict.fromkeys([".conll", ".tsv", ".csv", ".iob", ".iob2", ".bio"], "columns"),
}


def format_of(path: PathLike) -> str:
    """The input format that a file's extension suggests."""
    return _SUFFIXES.get(Path(str(path).lower().removesuffix(".gz")).suffix, "text")


@dataclass(frozen=True)
class Job:
    model_names: tuple[str, ...]
    input: str | None = None
    output: str = "slash"
    encoding: str = "utf-8"
    greedy: bool = False
    confidence: bool = False
    nbest: int | None = None
    explain: bool = False
    terminal: bool = False
    colour: bool = False
    run: uuid.UUID = field(default_factory=uuid.uuid4)
    """Keeps a long-lived worker from using a model that has since been trained again."""

    @property
    def models(self) -> list[Tagger]:
        return _load(self.model_names, self.run)

    def check(self, formats: set[str]) -> None:
        """Refuse what the models cannot do, before anything is read."""
        columns = [model.columns[0] for model in self.models]
        if self.output == "conllu" and len(set(columns)) < len(columns):
            raise TaggerError(
                f"two models would write {max(columns, key=columns.count)}: use --output tsv"
            )
        for i, (name, model) in enumerate(zip(self.model_names, self.models, strict=True)):
            if not model.probabilistic and (self.confidence or (self.nbest and i == 0)):
                raise TaggerError(
                    f"{name} is of the kind {model.kind}, which gives no probabilities: "
                    f"leave out {'--confidence' if self.confidence else '--nbest'}, "
                    "or train a memm or a crf"
                )
            if formats != {"columns"}:
                check_needs_no_columns(model, "give it a token to a line, with --input columns")
            if self.output == "slash" and any("/" in label for label in model.labels):
                raise TaggerError(f"{name} has tags that hold a slash: use --output tsv")

    def read(self, path: PathLike) -> Iterator[Piece]:
        return read_pieces(
            path,
            self.input or format_of(path),
            self.models[0].conventions,
            PIECE_CHARACTERS // (16 if self.nbest or self.explain else 1),  # They take much room.
            encoding=self.encoding,
            features=max(map(_feature_values, self.models), key=len),
            locate=self.output == "jsonl",
        )

    def render(self, piece: Piece) -> list[bytes]:
        """The piece's output, divided where sentence numbers go: only the caller knows them."""
        tagged = tag_passage(
            self.models,
            piece.passage(),
            greedy=self.greedy,
            confidence=self.confidence,
            span_confidence=self.output == "jsonl",
            nbest=self.nbest,
            explain=self.explain,
        )
        if self.output == "conllu":
            parts = conllu.conllu(tagged)
        elif self.output == "jsonl":
            parts = [jsonl.jsonl(tagged)]
        else:
            parts = [(plain.slash if self.output == "slash" else plain.tsv)(tagged, self.colour)]
        if self.terminal:
            parts = list(map(for_terminal, parts))
        return [part.encode(errors="backslashreplace") for part in parts]


def _feature_values(model: Tagger) -> list[set[str]]:
    values = model.model.featurizer.values
    return [set(values.get(f"column{n + 1}", ())) for n in range(model.feature_columns)]


@lru_cache(maxsize=1)
def _load(names: tuple[str, ...], run: uuid.UUID) -> list[Tagger]:
    return [load(name) for name in names]
