"""The sections of a report, in the order that every format keeps."""

from typing import NamedTuple

from pca_conformance.core.report import Finding, Results
from pca_conformance.render import phrases


class Section(NamedTuple):
    title: str
    tone: str
    """failed, known, passed, or empty."""
    findings: list[Finding]
    sentences: list[str]


def sections(report: Results, verbose: bool) -> list[Section]:
    faults = [each for each in report.findings if not each.regression]
    losses = [each for each in report.findings if each.regression]
    spread = [phrases.spread_sentence(each) for each in report.known if each.state == "spread"]
    found = [
        Section("Wrong on ordinary data", "failed", [each for each in faults if each.ordinary], []),
        Section("At the edges", "failed", [each for each in faults if not each.ordinary], []),
        Section("Changed since adoption", "failed", losses, spread),
        Section("Your data", "", [], phrases.data_sentences(report)),
        Section("Known deviations", "known", [], phrases.known_sentences(report, verbose)),
        Section("Limits", "", [], phrases.limit_sentences(report)),
        Section("Not judged", "", [], phrases.skipped_sentences(report, verbose)),
        Section("Improved", "passed", [], phrases.improvement_sentences(report)),
    ]
    return [each for each in found if each.findings or each.sentences]
