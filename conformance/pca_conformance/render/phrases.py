"""The sentences that every format shares."""

from collections import Counter, defaultdict

from pca_conformance.core.conditions import ALWAYS
from pca_conformance.core.report import (
    UNBOUNDED,
    CheckResult,
    Example,
    Finding,
    KnownResult,
    Results,
)
from pca_conformance.core.text import counted


def number(value: float | None) -> str:
    if value is None:
        return "-"
    return "inf" if value >= UNBOUNDED else f"{value:.3g}".replace("e+0", "e").replace("e+", "e")


def headroom(check: CheckResult, threshold: float) -> str:
    """How many times larger the worst passing error could be and still pass."""
    ratio = check.worst_passing_ratio
    if check.status == "failed" or ratio is None:
        return "-"
    return f"{min(threshold / ratio, 9999):,.0f}x" if ratio else "exact"


def heading(report: Results) -> str:
    shard = "" if report.shard == "1/1" else f", shard {report.shard}"
    run = f"profile {report.profile}, seed {report.seed}{shard}"
    return f"{report.target}: {counted(report.problems, 'problem')}, {run}, {report.seconds:.1f} s"


def versions(named: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in named.items())


def conclusion(report: Results) -> str:
    statuses = Counter(check.status for check in report.checks)
    counts = ", ".join(
        f"{statuses[s]} {s}" for s in ("failed", "known", "passed", "skipped") if statuses[s]
    )
    verdict = {
        "conforming": "CONFORMING",
        "known deviations": "NO NEW DEVIATION, but known ones remain",
        "failed": "FAILED",
    }[report.verdict]
    grade = f" {report.grade.capitalize()} grade." if report.grade else ""
    unjudged = [each.name for each in report.data if each.verdict == "not judged"]
    if limited := sum(each.problems for each in report.limits):
        unjudged.append(f"{counted(limited, 'problem')} beyond the limits")
    rest = f" Not judged: {', '.join(unjudged)}." if unjudged else ""
    return f"{verdict}.{grade} Checks: {counts}.{rest}"


def data_sentences(report: Results) -> list[str]:
    return [f"{each.name}: {each.verdict.upper()}, {each.detail}." for each in report.data]


def provenance(report: Results) -> str:
    """The file that ran, and the versions around it."""
    return "; ".join(filter(None, [report.source, versions(report.target_versions)]))


def size_of_error(ratio: float) -> str:
    return f"worst error is {number(ratio)} x its bound   " if ratio < UNBOUNDED else ""


def finding_title(finding: Finding, report: Results) -> str:
    share = f"{finding.problems:,} of {counted(report.problems, 'problem')}"
    return f"{finding.check}   {size_of_error(finding.worst_ratio)}{share}"


def finding_sentences(finding: Finding, report: Results) -> list[str]:
    confined = [] if finding.condition == ALWAYS else [f"Fails only when {finding.condition}."]
    return [f"Required: {report[finding.check].statement}", *confined, finding.advice]


def example_lines(example: Example | None) -> list[str]:
    """For a fixed-width font: code that builds the matrix, then what came out, as comments."""
    if not example:
        return []
    lines = example.code.splitlines() or [f"# X: {example.origin}, {example.n} x {example.p}"]
    lines.append(f"# With {example.options}: {example.subject}")
    if example.got:
        lines += [f"#   got      {example.got}", f"#   expected {example.expected}"]
    return lines


def finding_lines(finding: Finding, report: Results) -> list[str]:
    lines = finding_sentences(finding, report) + example_lines(finding.example)
    if finding.same_cause:
        lines.append(f"Same cause: {', '.join(finding.same_cause)}")
    return lines + ([finding.replay] if finding.replay else [])


def stale_sentence(known: KnownResult) -> str:
    """Why a known deviation fails."""
    if known.state == "spread":
        return (
            f"{known.check} now fails on {known.problems:,} of {known.problems + known.passes:,} "
            f"problems where {known.when}, more than the share of this deviation: {known.reason}"
        )
    return (
        f"{known.check} no longer fails when {known.when}. "
        f"Remove this known deviation from the configuration: {known.reason}"
    )


def known_sentences(report: Results) -> list[tuple[str, list[str]]]:
    """Each reason, with a line for each condition under which it excuses checks."""
    grouped: dict[str, dict[str, list[KnownResult]]] = defaultdict(lambda: defaultdict(list))
    for each in report.known:
        if not each.fails:
            grouped[each.reason + (f" [{each.entry}]" if each.entry else "")][each.when].append(
                each
            )

    def lines(by_condition: dict[str, list[KnownResult]]) -> list[str]:
        seen = {
            when: [each for each in known if each.problems] for when, known in by_condition.items()
        }
        return [
            f"{when if when == ALWAYS else f'when {when}'}: "
            + ", ".join(f"{each.check} ({each.problems})" for each in known)
            for when, known in seen.items()
            if known
        ] or ["not seen in this run"]

    return [(reason, lines(by)) for reason, by in grouped.items()]


def limit_sentences(report: Results) -> list[str]:
    return [
        f"{counted(each.problems, 'problem')} not run, where {each.when}: {each.reason}"
        for each in report.limits
    ]


def check_details(check: CheckResult, report: Results) -> str:
    """Why one check is not simply passed."""
    if check.blocked and report.findings:
        return "\n".join([check.note, *finding_lines(report.findings[0], report)])
    lines = [
        "\n".join([finding_title(finding, report), *finding_lines(finding, report)])
        for finding in report.findings
        if check.id in (finding.check, *finding.same_cause)
    ]
    for each in report.known:
        if each.check == check.id and each.state != "unseen":
            seen = f"Known when {each.when}: {each.reason}"
            lines.append(stale_sentence(each) if each.fails else seen)
    return "\n".join(lines) or check.note


def check_rows(report: Results) -> list[dict[str, str]]:
    """The table of the checks that were made."""
    return [
        {
            "check": check.id,
            "status": check.status,
            "decided": f"{check.decided:,}",
            "undecided": f"{check.undecided:,}" if check.undecided else "",
            "worst ratio": number(check.worst_ratio),
            "headroom": headroom(check, report.threshold),
        }
        for check in report.checks
        if check.status != "skipped"
    ]


def skipped_sentences(report: Results) -> list[str]:
    by_reason = defaultdict(list)
    for check in report.checks:
        if check.status == "skipped" or (check.status == "passed" and check.note):
            by_reason[check.note].append(check.id)
    return [f"{', '.join(ids)}: {reason}" for reason, ids in by_reason.items()]
