"""The report for a CI job's summary page."""

import re
from collections.abc import Sequence

from pca_conformance.core.report import Results
from pca_conformance.render import phrases
from pca_conformance.render.sections import sections
from pca_conformance.render.terminal import table


def escaped(text: str) -> str:
    """Any ASCII punctuation may be escaped; a broken `:` or `@` also stops links and mentions."""
    return re.sub(r"[\\`*_{}\[\]<>()#!|~&$:@]|(?<=www)\.", r"\\\g<0>", text)


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {escaped(sentence)}" for sentence in sentences)


def _code(lines: list[str]) -> str:
    """Indented, since no text can end an indented block."""
    return "\n".join(f"    {line}" for line in lines)


def render(reports: Sequence[Results], errors: dict[str, str]) -> str:
    blocks = [block for report in reports for block in _blocks(report)]
    for name, reason in errors.items():
        blocks += [
            f"## PCA conformance of {escaped(name)}",
            f"**Could not run.** {escaped(reason)}",
        ]
    # Blank lines set it apart in a job summary that others write to as well.
    return "\n" + "\n\n".join(filter(None, blocks)) + "\n\n"


def _blocks(report: Results) -> list[str]:
    blocks = [
        f"## PCA conformance of {escaped(report.target)}",
        _bullets(phrases.introduction(report)),
    ]
    for title, _, findings, sentences in sections(report, verbose=False):
        blocks.append(f"### {title}")
        for finding in findings:
            blocks.append(
                f"#### Failed: {escaped(phrases.finding_title(finding, report.problems))}"
            )
            blocks += map(escaped, phrases.finding_sentences(finding))
            blocks.append(_code(phrases.example_lines(finding.example)))
            blocks += map(escaped, phrases.same_cause(finding))
            if finding.replay:
                blocks += ["To run it again:", _code(finding.replay.splitlines())]
        blocks.append(_bullets(sentences))
    verdict, *rest = map(escaped, phrases.closing(report, verbose=True))
    checks = [
        table(phrases.check_rows(report), 2, "pipe"),
        _bullets(phrases.skipped_sentences(report, True)),
    ]
    return [
        *blocks,
        f"**{verdict}**",
        *rest,
        "<details><summary>All checks</summary>",
        *checks,
        "</details>",
    ]
