"""Text to tag, of any length and in any input format."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import tagger
from benchmarks.measure import Bench, isolated


@dataclass(frozen=True)
class Text:
    path: Path
    """A file with a tokenized sentence on each line."""
    tokens: int

    def sized(self, tokens: int) -> "Text":
        """The text cut short, or repeated, to exactly this length."""
        return replace(self, tokens=tokens)

    def sentences(self) -> Iterator[list[str]]:
        """The strings are new each time, so none comes with its hash already known."""
        left = self.tokens
        while True:
            with self.path.open(encoding="utf-8") as lines:
                for words in map(str.split, lines):
                    yield words[:left]
                    left -= len(words)
                    if left <= 0:
                        return

    def raw(self) -> str:
        """As people write it, a sentence a line."""
        text = "".join(map(_tokens, self.sentences()))
        text = re.sub("`` ?| ?''", '"', text)
        return re.sub(r" (?=[.,;:?!)]|n't|'s\b)|(?<=\() ", "", text)


@isolated
def text_of(bench: Bench, *corpora: str) -> Text:
    warnings.simplefilter("ignore", tagger.TaggerWarning)  # MASC has a few untagged tokens.
    lines = [_tokens([token[0] for token in tokens]) for tokens in tagger.read_corpus(corpora)]
    path = bench.new_path()
    path.write_text("".join(lines), encoding="utf-8")
    return Text(path, sum(len(line.split()) for line in lines))


@isolated
def saved(bench: Bench, text: Text, format: str) -> Path:
    """A file for `tagger tag --input FORMAT`."""
    spell = {"tokens": _tokens, "columns": _columns, "conllu": _conllu}.get(format)
    path = bench.new_path()
    path.write_text("".join(map(spell, text.sentences())) if spell else text.raw(), "utf-8")
    return path


@isolated
def saved_with_new_words(bench: Bench, text: Text, copies: int) -> Path:
    """Raw text many times over. In each copy, every word of seven letters or more is a new one."""
    raw, path = text.raw(), bench.new_path()
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            ending = "".join(chr(ord("a") + int(digit)) for digit in str(copy))
            file.write(re.sub(r"(?<=[a-z]{7})\b", ending, raw))
    return path


def _tokens(words: list[str]) -> str:
    return " ".join(words) + "\n"


def _columns(words: list[str]) -> str:
    return "\n".join(words) + "\n\n"


def _conllu(words: list[str]) -> str:
    return _columns([f"{i}\t{word}" + "\t_" * 8 for i, word in enumerate(words, 1)])
