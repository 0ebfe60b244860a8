"""The report for a terminal: findings first, the verdict and the next step last."""

import textwrap
from collections.abc import Iterable, Sequence

from tabulate import tabulate
from termcolor import colored

from pca_conformance.core.report import Finding, Results
from pca_conformance.core.text import printable
from pca_conformance.render import phrases
from pca_conformance.render.sections import sections

WIDTH = 100
_COLOURS = {"failed": "red", "known": "yellow", "passed": "green"}


def table(rows: list[dict[str, str]], text_columns: int = 1, style: str = "simple") -> str:
    if not rows:
        return ""
    align = ["left"] * text_columns + ["right"] * (len(rows[0]) - text_columns)
    return tabulate(rows, "keys", style, colalign=align, disable_numparse=True)


def wrapped(sentences: Iterable[str], indent: str = "  ") -> list[str]:
    return [
        textwrap.fill(
            each,
            WIDTH,
            initial_indent=indent,
            subsequent_indent="    ",
            break_on_hyphens=False,
            break_long_words=False,
        )
        for each in sentences
    ]


def _painted(text: str, tone: str, colour: bool) -> str:
    """termcolor itself leaves text plain in a pipe, and under NO_COLOR."""
    return colored(text, _COLOURS.get(tone), attrs=["bold"]) if colour else text


def render(report: Results, verbose: bool = False, colour: bool = False) -> str:
    blocks = [wrapped(phrases.introduction(report), "")]
    for title, tone, findings, sentences in sections(report, verbose):
        items = [finding_block(each, report.problems, colour) for each in findings]
        first, *others = [*items, *filter(None, [wrapped(sentences)])]
        blocks += [[_painted(title.upper(), tone, colour), *first], *others]
    if verbose:
        rule = f"A check fails where error / bound exceeds {report.threshold:g}."
        blocks.append([table(phrases.check_rows(report), 2), rule])
    verdict, *rest = wrapped(phrases.closing(report, verbose), "")
    blocks.append([_painted(verdict, phrases.tone(report), colour), *rest])
    return "\n\n".join("\n".join(filter(None, block)) for block in blocks)


def render_several(
    reports: Sequence[Results], errors: dict[str, str], verbose: bool = False, colour: bool = False
) -> str:
    """A passing target gets only its line, unless `verbose`."""
    shown = [
        render(each, verbose, colour)
        for each in reports
        if verbose or not each.ok or each.improvements or each.data
    ]
    lines = [
        _painted(f"{each.target}: {phrases.conclusion(each)}", phrases.tone(each), colour)
        for each in reports
    ]
    lines += [
        _painted(f"{name}: COULD NOT RUN. {errors[name]}", "failed", colour) for name in errors
    ]
    summary = "\n".join([*lines, phrases.summary(reports, errors)])
    return f"\n\n{'=' * WIDTH}\n".join([*shown, summary])


def finding_block(finding: Finding, problems: int, colour: bool = False) -> list[str]:
    return [
        f"{_painted('FAILED', 'failed', colour)} {phrases.finding_title(finding, problems)}",
        *wrapped(phrases.finding_sentences(finding)),
        *(f"    {line}" for line in phrases.example_lines(finding.example)),
        *wrapped(phrases.same_cause(finding)),
        *([f"  {printable(finding.replay)}"] if finding.replay else []),
    ]
