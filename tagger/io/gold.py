"""The running text of a CoNLL-U file, with the true places of its words and sentences."""

from dataclasses import dataclass

from tagger.io.files import PathLike
from tagger.io.formats.conllu import blocks
from tagger.io.sources import open_lines


@dataclass(frozen=True)
class GoldText:
    text: str
    sentences: list[tuple[int, int]]
    words: dict[tuple[int, int], list[str]]
    """The row of each word, by its start and end."""


def read_gold_text(path: PathLike) -> GoldText:
    """Join the `# text` comments with a space, or with a blank line between paragraphs.

    A word that is not spelled out in the text, as `de` is not in `del`, gets a span outside it.
    """
    parts, sentences, size = [], [], 0
    words: dict[tuple[int, int], list[str]] = {}
    with open_lines(path) as lines:
        for block in blocks(lines):
            text = next((x[9:] for x in block.lines if x.startswith("# text = ")), None)
            if text is None:
                raise lines.error(block.line, "the sentence has no `# text = ` comment")
            opens = any(line.startswith(("# newpar", "# newdoc")) for line in block.lines)
            gap = "\n\n" if opens else " "
            parts += [gap, text]
            start, at = size + len(gap), 0
            size = start + len(text)
            sentences.append((start, size))
            for row in block.rows:
                found = text.find(row[1], at, at + len(row[1]) + 20)
                if found < 0:
                    words[-len(words) - 1, -len(words) - 1] = row
                else:
                    at = found + len(row[1])
                    words[start + found, start + at] = row
    return GoldText("".join(parts), sentences, words)
