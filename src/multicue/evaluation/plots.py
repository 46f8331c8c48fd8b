"""Evaluation plots. Each function returns its Matplotlib figure, and saves it if `out` is a path."""

from collections.abc import Mapping
from itertools import cycle
from math import ceil
from pathlib import Path

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from multicue.errors import ArgumentError, MissingExtraError
from multicue.utils.atomic import STANDARD_STREAM, Output, OutputKind
from multicue.utils.paths import StrPath
lazy from multicue.evaluation.metrics import Evaluation

_MAX_BARS = 100
_MAX_POINTS = 100
_CREATOR = "multicue, with Matplotlib"
_CREATOR_FIELDS = {"png": "Software", "svg": "Creator", "pdf": "Creator", "ps": "Creator", "eps": "Creator"}
_MAX_PLOT_BYTES = 1 << 24


def _is_plot(path: Path) -> bool:
    return path.stat().st_size < _MAX_PLOT_BYTES and _CREATOR.encode() in path.read_bytes()


PLOT_FILE = OutputKind("a plot by multicue", _is_plot)


def plot_precision(
    evaluations: Mapping[str, Evaluation], out: StrPath | None = None, *, lenient: bool = False, force: bool = False
) -> Figure:
    """Plot precision against n, with one line and one 95% confidence band per evaluation.

    >>> import multicue
    >>> evaluation = multicue.evaluate(multicue.load(), [("honey", ("bee", "sweet"))])
    >>> figure = plot_precision({"English": evaluation}, "precision.svg")
    """
    figure = create_figure(out)
    axes = _add_axes(figure, "n (suggestions considered)", f"{'Lenient' if lenient else 'Strict'} precision at n (%)")
    for (name, evaluation), marker in zip(evaluations.items(), cycle("os^Dv")):
        cutoffs = sorted({*range(1, evaluation.depth, ceil(evaluation.depth / _MAX_POINTS)), *evaluation.n})
        estimates = [[100 * fraction for fraction in evaluation.precision(n, lenient=lenient)] for n in cutoffs]
        values, lower_bounds, upper_bounds = zip(*estimates, strict=True)
        (line,) = axes.plot(cutoffs, values, marker=marker, markersize=4, label=name)
        axes.fill_between(cutoffs, lower_bounds, upper_bounds, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.locator_params(axis="x", integer=True)
    axes.legend()
    return _save_figure(figure, out, force)


def plot_histogram(evaluations: Mapping[str, Evaluation], out: StrPath | None = None, *, force: bool = False) -> Figure:
    """Plot a histogram of top-1 scores. Each evaluation has a separate panel, because score scales differ by method.

    >>> import multicue
    >>> evaluation = multicue.evaluate(multicue.load(), [("honey", ("bee", "sweet"))])
    >>> figure = plot_histogram({"English": evaluation}, "scores.svg")
    """
    figure = create_figure(out)
    figure.set_figheight(1.5 + 2.5 * len(evaluations))
    for panel_number, (name, evaluation) in enumerate(evaluations.items(), 1):
        axes = _add_axes(figure, "Score of the first answer", "Items", panel_number, len(evaluations))
        scores = [result.score for result in evaluation.results if result.score is not None]
        axes.hist(scores, bins=_compute_bins(scores), edgecolor="white", linewidth=0.5)
        axes.locator_params(axis="y", integer=True)
        axes.set_title(name)
    return _save_figure(figure, out, force)


def create_figure(out: StrPath | None) -> Figure:
    """Return an empty figure. Raises if the format of `out` is unsupported, so that callers can fail early."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise MissingExtraError("plot") from error
    figure = Figure(figsize=(7, 4.5), dpi=150, layout="constrained")
    if out is not None and _get_image_format(out) not in figure.canvas.get_supported_filetypes():
        raise ArgumentError(f"the plot path must have an image extension such as .png, .svg or .pdf, not {out}")
    return figure


def _add_axes(figure: Figure, x_label: str, y_label: str, panel_number: int = 1, panel_count: int = 1) -> Axes:
    axes = figure.add_subplot(panel_count, 1, panel_number, xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _compute_bins(scores: list[float]) -> list[float] | int:
    """Return bin edges, or a bin count. Integer `scores` get one bin per value, which preserves narrow peaks."""
    if scores and all(score % 1 == 0 for score in scores) and max(scores) - min(scores) < _MAX_BARS:
        return [edge - 0.5 for edge in range(int(min(scores)), int(max(scores)) + 2)]
    return 40


def _get_image_format(out: StrPath) -> str:
    return "svg" if out == STANDARD_STREAM else Path(out).suffix.removeprefix(".").lower()


def _save_figure(figure: Figure, out: StrPath | None, force: bool) -> Figure:
    if out is not None:
        field = _CREATOR_FIELDS.get(_get_image_format(out))
        with Output(out, PLOT_FILE, force=force).open() as file:
            figure.savefig(file, format=_get_image_format(out), metadata={field: _CREATOR} if field else None)
    return figure
