"""A comparison as one HTML page that needs no network."""

from typing import Any

from tagger import __version__
from tagger.core import display
from tagger.errors import TaggerError
from tagger.evaluation.disagreements import disagreements
from tagger.evaluation.metrics import Evaluation
from tagger.evaluation.mistakes import NO_SPAN, OTHER_BOUNDS
from tagger.evaluation.ranking import Comparison
from tagger.evaluation.significance import ALPHA, ROUNDS
from tagger.io.files import PathLike, atomic_write

try:
    import jinja2

    from tagger.evaluation import plots
except ImportError as error:
    raise TaggerError(
        f'the HTML report needs {error.name}; in the checkout, run: pip install ".[report]"'
    ) from error

_SENTENCES = 1_000
_HEAT_MAP_LABELS = 14
_CONFUSIONS = 8


def write_report(result: Comparison | Evaluation, path: PathLike, command: str = "") -> None:
    """Write the page. `command` is what a reader would run to make it again."""
    if isinstance(result, Evaluation):
        result = Comparison(
            [result], f"Tested on {display.name_and_size(result.prediction.corpus)}."
        )
    page = _render(result, command)
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))


def _render(comparison: Comparison, command: str) -> str:
    ranked = comparison.ranked
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tagger.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=display.percent, clip=display.clip, number="{:,}".format)
    # Each tagger adds a cell to every row, so the page stays small by showing fewer sentences.
    limit = _SENTENCES * 4 // max(len(ranked), 4)
    shown, disputed = disagreements([result.prediction for result in ranked], limit)
    return environment.get_template("report.html").render(
        comparison=comparison,
        ranked=ranked,
        best=ranked[0],
        colours=plots.colours(comparison),
        plots=_plots(comparison),
        labels=_label_rows(ranked),
        heat_maps=list(map(_heat_map, ranked)),
        disagreements=shown,
        disputed=disputed,
        command=command,
        version=__version__,
        alpha=ALPHA,
        rounds=ROUNDS,
    )


def _plots(comparison: Comparison) -> dict[str, str]:
    """Those for which there are figures, by title."""
    results, metric = comparison.results, comparison.best.metric.capitalize()
    several, costs = len(results) > 1, [result.cost for result in results]
    wanted = [
        ("Scores", plots.scores, several),
        ("Known against unknown words", plots.familiarity, several and results[0].unknown_tokens),
        (f"{metric} against speed", plots.speed, any(c.tokens_per_second for c in costs)),
        (
            f"{metric} against training time",
            plots.training_time,
            any(c.train_seconds for c in costs),
        ),
        ("Learning curves", plots.curves, comparison.curve),
    ]
    return {title: plots.draw(comparison, plot) for title, plot, has in wanted if has}


def _label_rows(ranked: list[Evaluation]) -> list[dict[str, Any]]:
    """For each gold label, commonest first, every tagger's score."""
    scores = [{score.label: score for score in result.by_label} for result in ranked]
    return [
        {"label": s.label, "gold": s.gold, "scores": [of[s.label] for of in scores]}
        for s in ranked[0].by_label
        if s.gold
    ]


def _heat_map(result: Evaluation) -> dict[str, Any]:
    """The confusions among the labels that the commonest ones involve."""
    confusions = result.confusions(limit=None)
    involved = dict.fromkeys(label for c in confusions for label in (c.gold, c.predicted))
    labels = list(involved)[:_HEAT_MAP_LABELS]
    labels.sort(key=lambda label: label in (NO_SPAN, OTHER_BOUNDS))
    return {
        "rows": [label for label in labels if label != OTHER_BOUNDS],
        "columns": labels,
        "counts": {(c.gold, c.predicted): c.count for c in confusions},
        "commonest": confusions[:_CONFUSIONS],
    }
