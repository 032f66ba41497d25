"""The options of every command that trains."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.cli.options import gathered
from tagger.limits import MAX_WINDOW

if TYPE_CHECKING:
    from tagger.api.model import Tagger


def _gazetteers(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> Any:
    names = [Path(path).stem for path in paths]
    return dict(zip(names if len(set(names)) == len(names) else paths, paths, strict=True)) or None


def files_named(settings: dict[str, Any]) -> list[str | None]:
    """The files that training with these settings reads, beside its corpus."""
    return [
        settings.get("vectors"),
        settings.get("lexicon"),
        *settings.get("gazetteers", {}).values(),
    ]


def reading_for(model: "Tagger", reading: dict[str, Any]) -> dict[str, Any]:
    """The options for reading a corpus, with the columns of the model's training as defaults."""
    defaults = {"conllu_label": model.column}
    if model.feature_columns:
        defaults["feature_columns"] = model.model.data.get("feature_columns")
    return defaults | reading


training_options = gathered(
    "settings",
    {
        "order": {
            "type": click.IntRange(1, 2),
            "help": "Previous tags to see.  [default: 1; hmm 2]",
        },
        "smoothing": {
            "flag": "--smoothing/--no-smoothing",
            "default": None,
            "help": "Without it, an HMM has plain relative frequencies.  [default: on]",
        },
        "window": {
            "type": click.IntRange(0, MAX_WINDOW),
            "help": "Words to see on each side.  [default: 2]",
        },
        "vectors": {
            "metavar": "SOURCE",
            "help": "Word vectors: a file, or a transformer's folder or Hugging Face name.",
        },
        "encoder": {
            "metavar": "NAME",
            "help": "A frozen transformer, by its folder or Hugging Face name: better, and slower.",
        },
        "gazetteers": {
            "flag": "--gazetteer",
            "metavar": "FILE",
            "multiple": True,
            "callback": _gazetteers,
            "help": "A list of names, one on each line. May be repeated.",
        },
        "lexicon": {
            "metavar": "FILE",
            "help": "A dictionary of the tags that words may take: word, tab, tag on each line.",
        },
        "optimizer": {"type": click.Choice(["adagrad", "lbfgs"]), "help": "[default: adagrad]"},
        "epochs": {"type": click.IntRange(1), "help": "Passes over the data, at most."},
        "l1": {"type": click.FloatRange(0), "help": "The L1 penalty, for a sparser model."},
        "l2": {"type": click.FloatRange(0), "help": "The L2 penalty."},
        "dropout": {
            "type": click.FloatRange(0, 1, max_open=True),
            "help": "The share of features hidden at each step.",
        },
        "seed": {"type": click.IntRange(0), "help": "[default: 0]"},
        "keep_copies": {
            "is_flag": True,
            "default": None,
            "help": "Train on copied sentences again, to give them more weight.",
        },
    },
)
