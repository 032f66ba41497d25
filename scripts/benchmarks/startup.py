"""From a new process to one tagged sentence."""

from pathlib import Path

from benchmarks.cases import Model, trained
from benchmarks.datasets import TREEBANK
from benchmarks.measure import (
    TAGGER,
    Bench,
    Cost,
    command_cost,
    isolated,
    measure,
    measure_command,
    run_python,
)
from benchmarks.systems import BUNDLED, MEMM, PA
from benchmarks.tables import peak, row, seconds, table, times

SENTENCE = "Time flies like an arrow."
POS_TAG = "import {0}; {0}.pos_tag({0}.word_tokenize({1!r}, preserve_line=True))"


def compile_everything(bench: Bench) -> None:
    """Fill the cache of compiled code, so that only the first run's row pays for compiling."""
    run_python(*TAGGER, "compare", "sample", "--kinds", "all")
    run_python(*TAGGER, "tag", _sentence_file(bench), "-m", "en-ner", "--confidence", "--nbest=2")


def startup(bench: Bench) -> None:
    """A new process, the first run after installation, and loading a model."""
    path = _sentence_file(bench)
    commands = {
        "`tagger tag`": (*TAGGER, "tag", path),
        "`tagger.load().tag_text`": ("-c", f"import tagger; tagger.load().tag_text({SENTENCE!r})"),
        "`tagger --help`": (*TAGGER, "--help"),
        "NLTK": ("-c", POS_TAG.format("nltk", SENTENCE)),
        "fastnltk": ("-c", POS_TAG.format("fastnltk", SENTENCE)),
        "spaCy": ("-c", f"import spacy; spacy.load('en_core_web_sm')({SENTENCE!r})"),
    }
    costs = {}
    for name, command in commands.items():
        run_python(*command)
        costs[name] = measure_command(bench, *command)
    first = command_cost(bench, (*TAGGER, "tag", path), False)
    costs["`tagger tag`, first run: nothing compiled"] = first

    table(
        "Start-up",
        "From a new process to one tagged sentence, with `en-pos`.",
        *("Program", "Seconds", "Peak MB", "Of NLTK's time", "Of spaCy's time"),
    )
    for name, cost in costs.items():
        shares = (times(cost.seconds / costs[peer].seconds) for peer in ("NLTK", "spaCy"))
        row(name, seconds(cost), peak(cost), *shares)

    table("Loading", "`load` and one sentence, after the imports.", "Model", "Seconds")
    for name in BUNDLED:
        row(f"`{name}`", seconds(_loading(bench, Model(MEMM, name))))
    for system in MEMM, PA:
        result = trained(bench, system, TREEBANK)
        row(f"{system.name}, treebank", seconds(_loading(bench, result.model)))


def _sentence_file(bench: Bench) -> Path:
    path = bench.new_path()
    path.write_text(SENTENCE, encoding="utf-8")
    return path


@isolated
def _loading(bench: Bench, model: Model) -> Cost:
    def load_and_tag() -> None:
        model.load().tag(SENTENCE.split())

    load_and_tag()
    return measure(bench, load_and_tag)[0]
