"""The plots of the page. They hold no text from a target: the page sets its names as a legend."""

import base64
import io
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pca_conformance.core.comparison import Compared, Side
from pca_conformance.core.problem import Array
from pca_conformance.core.report import UNBOUNDED, Results

# Okabe and Ito's colours, which stay apart under colour blindness; the shapes differ too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_SHAPES = (("o", "○"), ("x", "\N{MULTIPLICATION SIGN}"), ("+", "+"), ("s", "□"), ("^", "△"))
_STYLE = {
    "svg.hashsalt": "pca",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 4),
}
_RATIO_RANGE = (1e-3, 1e18)
_LEAST_OFFSET = 1e-2
_LEAST_SHARE = 1e-18
_MEANINGS = {
    "offset": "the length of the mean, in largest standard deviations",
    "scale": "the largest standard deviation",
    "condition": "the largest standard deviation over the smallest, at most 1e16",
}


class Plot(NamedTuple):
    title: str
    caption: str
    source: str
    """An SVG image as a data URL."""


class Mark(NamedTuple):
    side: Side
    colour: str
    marker: str
    symbol: str


def marks(comparison: Compared) -> list[Mark]:
    styles = zip(comparison.sides, cycle(_COLOURS), cycle(_SHAPES))
    return [Mark(side, colour, *shape) for side, colour, shape in styles]


def report_plots(report: Results) -> Iterator[Plot]:
    if not report.points:
        return
    ratios = np.array([point.ratio for point in report.points])
    for fact, least in (("offset", _LEAST_OFFSET), ("scale", 1 / UNBOUNDED), ("condition", 1)):
        values = np.maximum([getattr(point, fact) for point in report.points], least)
        source = _image(_errors, fact, values, ratios, report.threshold)
        yield Plot(f"Error against {fact}", f"The {fact} is {_MEANINGS[fact]}.", source)


def comparison_plots(comparison: Compared) -> Iterator[Plot]:
    scree = "Variances with divisor n - 1. The grey line is the truth about the data as given."
    yield Plot("Scree", scree, _image(_scree, comparison))
    cumulative = "The share of the total variance in the first components."
    yield Plot("Cumulative variance", cumulative, _image(_cumulative, comparison))
    if any(any(side.aligned_scores) for side in comparison.sides):
        scores = "The first rows, centred, unwhitened and with equal signs."
        yield Plot("Scores", scores, _image(_scores, comparison))


def _image(draw: Callable[..., None], *arguments: object) -> str:
    # The user's own matplotlibrc must not reach the page.
    with matplotlib.style.context(["default", _STYLE]), np.errstate(all="ignore"):
        figure = Figure(figsize=(3.9, 3.0), layout="constrained")
        draw(figure.add_subplot(), *arguments)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def _powers_of_ten(axes: Axes, which: str) -> None:
    """For an axis that holds logarithms. Matplotlib's own log scale overflows near 1e300."""
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    getattr(axes, f"set_{which}lim")(np.floor(low), np.ceil(high))
    axis.set_major_locator(MaxNLocator(5, integer=True))
    axis.set_major_formatter(lambda v, _: f"{10**v:g}" if abs(v) < 3 else f"1e{v:.0f}")


def _errors(axes: Axes, fact: str, values: Array, ratios: Array, threshold: float) -> None:
    x, y, over = np.log10(values), np.log10(np.clip(ratios, *_RATIO_RANGE)), ratios > threshold
    axes.plot(x[~over], y[~over], ".", color=_COLOURS[0], markersize=4, alpha=0.4, mew=0)
    axes.plot(x[over], y[over], "x", color=_COLOURS[1], markersize=4)
    axes.axhline(0, color="grey", linestyle=":", linewidth=1, label="bound")
    axes.axhline(np.log10(threshold), color="black", linewidth=1, label=f"{threshold:g} x bound")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, borderpad=0)
    axes.set(xlabel=fact, ylabel="error / bound")
    _powers_of_ten(axes, "x")
    _powers_of_ten(axes, "y")


def _mark(axes: Axes, x: Array, y: Array, mark: Mark) -> None:
    size = 7 if len(x) < 20 else 4
    axes.plot(x, y, mark.marker, color=mark.colour, fillstyle="none", markersize=size, mew=1)


def _spectra(axes: Axes, comparison: Compared, shown: Callable[[Array, float], Array]) -> None:
    """`shown` maps variances and their total to heights."""
    true = np.array(comparison.true_variances)
    places = np.arange(1, len(true) + 1)
    axes.plot(places, shown(true, comparison.total_variance), color="#aaaaaa")
    for mark in marks(comparison):
        variances = np.array(mark.side.canonical_variances[: len(true)], float)
        _mark(axes, places[: len(variances)], shown(variances, mark.side.total_variance), mark)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set_xlabel("component")


def _scree(axes: Axes, comparison: Compared) -> None:
    _spectra(axes, comparison, lambda each, total: np.log10(np.maximum(each, total * _LEAST_SHARE)))
    axes.set_ylabel("variance")
    _powers_of_ten(axes, "y")


def _cumulative(axes: Axes, comparison: Compared) -> None:
    _spectra(axes, comparison, lambda each, total: np.clip(each.cumsum() / total, -10, 10))
    axes.set_ylabel("cumulative share")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _scores(axes: Axes, comparison: Compared) -> None:
    """The second score against the first; or the first against the row, where one has no second."""
    scores = [(np.array(mark.side.aligned_scores, float), mark) for mark in marks(comparison)]
    scores = [(np.clip(each, -UNBOUNDED, UNBOUNDED), mark) for each, mark in scores if each.size]
    plane = all(each.shape[1] > 1 for each, _ in scores)
    for each, mark in scores:
        _mark(axes, each[:, 0] if plane else np.arange(1, len(each) + 1), each[:, int(plane)], mark)
    axes.set(xlabel="score 1" if plane else "row", ylabel="score 2" if plane else "score 1")
