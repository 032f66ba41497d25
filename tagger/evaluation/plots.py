"""The plots of a comparison, as SVG."""

import io
import warnings
from collections.abc import Callable
from itertools import cycle, groupby

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from tagger.core.display import clip, figure, percent
from tagger.evaluation.metrics import Cost
from tagger.evaluation.ranking import Comparison
from tagger.kinds import KINDS

Plot = Callable[[Axes, Comparison], None]

_INK, _FAINT, _GRID = "#1d2433", "#5d6679", "#e6e9ef"
_PALETTE = "#8a93a5 #e08a00 #0f9d7a #2b5fd9 #c2408f #7a4fd0 #d1503a #2a9cc4 #7d8a1e"
_KIND_COLOURS = dict(zip(KINDS, _PALETTE.split(), strict=False))
_OTHER_COLOURS = [_INK, "#8c5a3c", "#3c6e71"]
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": _GRID,
    "axes.grid": True,
    "axes.labelcolor": _FAINT,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "grid.color": _GRID,
    "legend.edgecolor": "#cfd5e1",
    "legend.facecolor": "#f6f7fa",
    "svg.fonttype": "none",
    "svg.hashsalt": "tagger",
    "text.color": _INK,
    "text.parse_math": False,
    "xtick.color": _FAINT,
    "xtick.major.size": 0,
    "xtick.minor.size": 0,
    "ytick.color": _FAINT,
    "ytick.major.size": 0,
}


def draw(comparison: Comparison, *plots: Plot) -> str:
    """An SVG image of these plots, side by side."""
    size = 4.5 * len(plots), max(2.7, 0.7 + 0.34 * len(comparison.results))
    image = io.StringIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser sets the text, in fonts that have more scripts than ours.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = Figure(size, layout="constrained")
        for plot, axes in zip(plots, canvas.subplots(1, len(plots), squeeze=False)[0], strict=True):
            plot(axes, comparison)
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        canvas.savefig(image, format="svg", metadata=blank)
    svg = image.getvalue()
    return svg[svg.index("<svg") :]


def colours(comparison: Comparison) -> dict[str, str]:
    """A kind has the same colour in every report."""
    spare = cycle(_OTHER_COLOURS)
    return {r.name: _KIND_COLOURS.get(r.kind) or next(spare) for r in comparison.results}


def scores(axes: Axes, comparison: Comparison) -> None:
    """Each score with its interval."""
    for row, result in enumerate(comparison.ranked):
        colour = colours(comparison)[result.name]
        bounds = [100 * bound for bound in result.interval]
        axes.plot(bounds, [row, row], color=colour, lw=7, alpha=0.3, solid_capstyle="butt")
        axes.plot(100 * result.score, row, "o", color=colour, ms=7)
        _label(axes, percent(result.score), (100 * result.score, row), (0, 7), "center")
    _name_rows(axes, comparison, f"{comparison.best.metric} (%), with its 95% interval")


def familiarity(axes: Axes, comparison: Comparison) -> None:
    """Each score on known words, joined to that on unknown words."""
    for row, result in enumerate(comparison.ranked):
        colour = colours(comparison)[result.name]
        ends = [(result.known_score, colour), (result.unknown_score, "white")]
        points = sorted((100 * score, face) for score, face in ends if score is not None)
        axes.plot([x for x, _ in points], [row] * len(points), color=colour, lw=2, alpha=0.4)
        for (x, face), side in zip(points, ["right", "left"], strict=False):
            axes.plot(x, row, "o", color=colour, mfc=face, mew=1.8, ms=7)
            _label(axes, f"{x:.1f}", (x, row), (7 if side == "left" else -7, -3), side)
    _name_rows(axes, comparison, f"{comparison.best.metric} (%): ○ unknown words, ● known words")
    axes.margins(x=0.16)
    low, high = axes.get_xlim()
    axes.set_xticks([x for x in axes.get_xticks() if max(low, 0) <= x <= min(high, 100)])


def speed(axes: Axes, comparison: Comparison) -> None:
    """Each score against tagging speed."""
    _scatter(axes, comparison, lambda cost: cost.tokens_per_second, "tokens a second, on one core")


def training_time(axes: Axes, comparison: Comparison) -> None:
    """Each score against the time that training took."""
    _scatter(axes, comparison, lambda cost: cost.train_seconds, "seconds of training, on one core")


def curves(axes: Axes, comparison: Comparison) -> None:
    """Each kind's score against the size of its training data."""
    series = {kind: list(points) for kind, points in groupby(comparison.curve, lambda p: p.kind)}
    for name in (result.name for result in comparison.ranked if result.name in series):
        sizes = [point.train_tokens for point in series[name]]
        heights = [100 * point.score for point in series[name]]
        axes.plot(sizes, heights, "o-", color=colours(comparison)[name], ms=4, label=name)
    axes.set(xscale="log", xlabel="tokens of training data")
    _name_series(axes, comparison)
    axes.set_xticks(sizes, [figure(size) if size > 99 else str(size) for size in sizes])


def _scatter(
    axes: Axes, comparison: Comparison, figure_of: Callable[[Cost], float | None], quantity: str
) -> None:
    for result in comparison.ranked:
        if x := figure_of(result.cost):
            colour = colours(comparison)[result.name]
            axes.plot(
                x, 100 * result.score, "o", color=colour, ms=8, mec="white", label=result.name
            )
    axes.set(xscale="log", xlabel=quantity)
    low, high = axes.get_xlim()
    axes.set_xlim(low / 1.6, high * 1.6)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 20 * low else (1,)))
    _name_series(axes, comparison)


def _name_rows(axes: Axes, comparison: Comparison, quantity: str) -> None:
    names = [clip(result.name, 20) for result in comparison.ranked]
    axes.set_yticks(range(len(names)), names, color=_INK)
    axes.set(ylim=(len(names) - 0.5, -0.75), xlabel=quantity)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.grid(False, axis="y")
    axes.margins(x=0.08)


def _name_series(axes: Axes, comparison: Comparison) -> None:
    axes.set_ylabel(f"{comparison.best.metric} (%)")
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:g}" if x < 1 else EngFormatter(sep="")(x))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.margins(y=0.1)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1.02), handlelength=1, fontsize=9)


def _label(
    axes: Axes, text: str, point: tuple[float, float], shift: tuple[float, float], side: str
) -> None:
    axes.annotate(text, point, shift, textcoords="offset points", ha=side, size=9)
