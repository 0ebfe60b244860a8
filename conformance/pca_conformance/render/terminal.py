"""The report for a terminal: the table first, so that the findings end up in view."""

import textwrap
from collections.abc import Iterable

from tabulate import tabulate

from pca_conformance.core.report import Finding, Results
from pca_conformance.core.text import printable
from pca_conformance.render import phrases

WIDTH = 100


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


def render(report: Results) -> str:
    blocks = [
        [phrases.heading(report), phrases.provenance(report), *report.notes],
        [table(phrases.check_rows(report), 2)],
        [f"A check fails where error / bound exceeds {report.threshold:g}."],
    ]
    for title, sentences in (
        ("SKIPPED", phrases.skipped_sentences(report)),
        ("LIMITS", phrases.limit_sentences(report)),
    ):
        if sentences:
            blocks.append([title, *wrapped(sentences)])
    for reason, lines in phrases.known_sentences(report):
        blocks.append([*wrapped([f"KNOWN {reason}"], ""), *wrapped(lines)])
    for each in report.known:
        if each.fails:
            blocks.append(wrapped([f"{each.state.upper()} {phrases.stale_sentence(each)}"], ""))
    blocks += [finding_block(finding, report) for finding in report.findings]
    if report.data:
        blocks.append(["YOUR DATA", *wrapped(phrases.data_sentences(report))])
    blocks.append([phrases.conclusion(report)])
    return "\n\n".join("\n".join(filter(None, block)) for block in blocks)


def finding_block(finding: Finding, report: Results) -> list[str]:
    same_cause = [f"Same cause: {', '.join(finding.same_cause)}"] if finding.same_cause else []
    return [
        f"FAILED {phrases.finding_title(finding, report)}",
        *wrapped(phrases.finding_sentences(finding, report)),
        *(f"    {line}" for line in phrases.example_lines(finding.example)),
        *wrapped(same_cause),
        f"  {printable(finding.replay)}" if finding.replay else "",
    ]
