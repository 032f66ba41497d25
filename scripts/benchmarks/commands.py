"""`tagger tag`, as a whole process."""

from functools import cache
from pathlib import Path

from benchmarks.cases import Model, tagging_cost
from benchmarks.measure import TAGGER, Bench, Cost, measure_command
from benchmarks.systems import NLTK
from benchmarks.tables import peak, row, speed_row, speed_table, table, times
from benchmarks.tagging import SLICE
from benchmarks.texts import Text, saved, saved_with_new_words, text_of

LARGE = 5_000_000
FORMATS = [
    ("text", "slash"),
    ("text", "tsv"),
    ("text", "conllu"),
    ("text", "jsonl"),
    ("text", "vertical"),
    ("lines", "slash"),
    ("tokens", "slash"),
    ("columns", "tsv"),
    ("conllu", "conllu"),
]


def commands(bench: Bench) -> None:
    """`tagger tag` in each format, on a large file, and on two cores."""
    brown, large = text_of(bench, "brown"), _large(bench)
    nltk = tagging_cost(bench, Model(NLTK), "tag_text", brown.sized(SLICE))
    speed_table(
        "The command line",
        "`tagger tag` with `en-pos`, start-up included. The text is Brown; the large file is Brown "
        "and MASC, repeated. Tokens are counted as those corpora divide them. NLTK runs "
        "`word_tokenize` and `pos_tag_sents`, and its start-up is left out.",
        "Options",
    )

    def run(text: Text, given: str, options: str) -> Cost:
        cost = _tag(bench, saved(bench, text, given), text.tokens, options)
        speed_row(f"`{options}`", cost, NLTK.name, nltk)
        return cost

    for given, wanted in FORMATS:
        run(brown, given, f"--input {given} --output {wanted}")
    run(brown, "text", "-m en-pos -m en-ner --output jsonl")
    one, two = (run(large, "text", f"--jobs {jobs}") for jobs in (1, 2))
    print(f"\nTwo jobs are {times(two.speed / one.speed)} as fast as one.")


def memory(bench: Bench) -> None:
    """Peak memory of `tagger tag` on 5M tokens, and on 50M with ever new words."""
    large = _large(bench)
    table(
        "Memory of `tagger tag`",
        "In each copy of the longer text, every word of seven letters or more is a new word.",
        *("Raw text", "Tokens", "Peak MB", "Growth"),
    )
    usual = _tag(bench, saved(bench, large, "text"), LARGE, "--jobs 1")
    endless = _tag(bench, saved_with_new_words(bench, large, 10), 10 * LARGE, "--jobs 1")
    for name, cost in ("Brown and MASC", usual), ("ten times that, with new words", endless):
        row(name, f"{cost.tokens:,}", peak(cost), times(cost.megabytes / usual.megabytes))


def _large(bench: Bench) -> Text:
    return text_of(bench, "brown", "masc").sized(LARGE)


@cache
def _tag(bench: Bench, path: Path, tokens: int, options: str) -> Cost:
    return measure_command(bench, *TAGGER, "tag", path, *options.split(), tokens=tokens)
