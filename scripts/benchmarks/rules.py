"""What a long list of rules costs."""

import random
from pathlib import Path

from benchmarks.cases import Model, tagging_cost
from benchmarks.measure import Bench, isolated
from benchmarks.systems import MEMM, WithRules
from benchmarks.tables import speed_row, speed_table
from benchmarks.texts import Text, text_of

PHRASES, PHRASES_IN_TEXT = 100_000, 10_000


def rules(bench: Bench) -> None:
    """Tagging with 100,000 phrases, beside the same model with none."""
    brown = text_of(bench, "brown")
    speed_table(
        "Rules",
        f"Brown, with {PHRASES:,} phrases of two or three of its words. {PHRASES_IN_TEXT:,} are "
        "taken from the text, and the rest are its words joined at random.",
        "Model and call",
    )
    system = WithRules(_phrases(bench, brown))
    for name in ("en-ner", "en-pos"):
        for call in ("tag_sents", "tag_texts", "entity_table"):
            ours, plain = (tagging_cost(bench, Model(x, name), call, brown) for x in (system, MEMM))
            speed_row(f"`{name}` {call}", ours, "no rules", plain)


@isolated
def _phrases(bench: Bench, text: Text) -> Path:
    words = [word for sentence in text.sentences() for word in sentence if word.isalpha()]
    choose, phrases = random.Random(0), dict[str, None]()
    while len(phrases) < PHRASES:
        start, length = choose.randrange(len(words)), choose.randint(2, 3)
        in_text = len(phrases) < PHRASES_IN_TEXT
        chosen = words[start : start + length] if in_text else choose.choices(words, k=length)
        phrases[" ".join(chosen)] = None
    (path := bench.new_path()).write_text("".join(f"TERM\t{x}\n" for x in phrases), "utf-8")
    return path
