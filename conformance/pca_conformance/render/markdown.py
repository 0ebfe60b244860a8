"""The report for a CI job's summary page."""

import re

from pca_conformance.core.report import Results
from pca_conformance.render import phrases
from pca_conformance.render.terminal import table


def escaped(text: str) -> str:
    """Any ASCII punctuation may be escaped; a broken `:` or `@` also stops links and mentions."""
    return re.sub(r"[\\`*_{}\[\]<>()#!|~&$:@]|(?<=www)\.", r"\\\g<0>", text)


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {escaped(sentence)}" for sentence in sentences)


def _code(lines: list[str]) -> str:
    """Indented, since no text can end an indented block."""
    return "\n".join(f"    {line}" for line in lines)


def render(report: Results) -> str:
    blocks = [
        f"## PCA conformance of {escaped(report.target)}",
        f"**{escaped(phrases.conclusion(report))}**",
        _bullets([phrases.heading(report), phrases.provenance(report), *report.notes]),
    ]
    for finding in report.findings:
        blocks.append(f"### Failed: {escaped(phrases.finding_title(finding, report))}")
        blocks += map(escaped, phrases.finding_sentences(finding, report))
        blocks.append(_code(phrases.example_lines(finding.example)))
        if finding.same_cause:
            blocks.append(escaped(f"Same cause: {', '.join(finding.same_cause)}"))
        if finding.replay:
            blocks += ["To run it again:", _code(finding.replay.splitlines())]
    known = [f"{reason} ({'; '.join(lines)})" for reason, lines in phrases.known_sentences(report)]
    for title, sentences in (
        (
            "Deviations that are stale or have spread",
            [phrases.stale_sentence(k) for k in report.known if k.fails],
        ),
        ("Your data", phrases.data_sentences(report)),
        ("Known deviations", known),
        ("Limits", phrases.limit_sentences(report)),
        ("Skipped", phrases.skipped_sentences(report)),
    ):
        if sentences:
            blocks += [f"### {title}", _bullets(sentences)]
    blocks += ["### Checks", table(phrases.check_rows(report), 2, "pipe")]
    # Blank lines set it apart in a job summary that others write to as well.
    return "\n" + "\n\n".join(filter(None, blocks)) + "\n\n"
