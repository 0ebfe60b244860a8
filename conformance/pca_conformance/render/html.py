"""A report or a comparison as one page that needs no network and no script."""

import math

import jinja2

from pca_conformance.core.comparison import Compared
from pca_conformance.core.report import CheckResult, Results
from pca_conformance.render import comparison, phrases, plots

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("pca_conformance.render"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_FULL_BAR_DIGITS = 4


def render(result: Results | Compared) -> str:
    if isinstance(result, Compared):
        return _TEMPLATES.get_template("comparison.html").render(
            comparison=result,
            words=comparison,
            plots=list(plots.comparison_plots(result)),
            marks=plots.marks(result),
        )
    return _TEMPLATES.get_template("report.html").render(
        report=result,
        words=phrases,
        plots=list(plots.report_plots(result)),
        bars={check.id: _bar(check, result.threshold) for check in result.checks},
    )


def _bar(check: CheckResult, threshold: float) -> int:
    """The headroom as a percentage of a bar: log10(threshold / ratio) / 4."""
    ratio = check.worst_passing_ratio
    if check.status == "failed" or ratio is None:
        return 0
    digits = math.log10(threshold / ratio) if ratio else _FULL_BAR_DIGITS
    return round(100 * min(digits / _FULL_BAR_DIGITS, 1))
