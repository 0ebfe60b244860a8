"""A report or a comparison as one page that needs no network and no script."""

import math
from collections.abc import Sequence

import jinja2

from pca_conformance.core.comparison import Compared
from pca_conformance.core.report import CheckResult, Results
from pca_conformance.render import comparison, phrases, plots
from pca_conformance.render.sections import sections

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("pca_conformance.render"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_FULL_BAR_DIGITS = 4


def render(reports: Sequence[Results], errors: dict[str, str]) -> str:
    return _TEMPLATES.get_template("report.html").render(
        reports=reports,
        errors=errors,
        words=phrases,
        sections=sections,
        plots_of=plots.report_plots,
        bar=_bar,
    )


def render_comparison(result: Compared) -> str:
    return _TEMPLATES.get_template("comparison.html").render(
        comparison=result,
        words=comparison,
        plots=list(plots.comparison_plots(result)),
        marks=plots.marks(result),
    )


def _bar(check: CheckResult, threshold: float) -> int:
    """The headroom as a percentage of a bar: log10(threshold / ratio) / 4."""
    ratio = check.worst_passing_ratio
    if check.status == "failed" or ratio is None:
        return 0
    digits = math.log10(threshold / ratio) if ratio else _FULL_BAR_DIGITS
    return round(100 * min(digits / _FULL_BAR_DIGITS, 1))
