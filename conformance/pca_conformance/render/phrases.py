"""The sentences that every format shares."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pca_conformance.checks import CHECKS
from pca_conformance.core.conditions import ALWAYS
from pca_conformance.core.report import (
    UNBOUNDED,
    CheckResult,
    Example,
    Finding,
    KnownResult,
    Results,
)
from pca_conformance.core.text import command_line, counted

_LISTED = 4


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


def introduction(report: Results) -> list[str]:
    shard = "" if report.shard == "1/1" else f", shard {report.shard}"
    run = f"profile {report.profile}, seed {report.seed}{shard}, {report.seconds:.1f} s"
    lines = [
        f"{report.target}: {counted(report.problems, 'problem')}, {run}",
        "; ".join(filter(None, [report.source, versions(report.target_versions)])),
        report.reading,
    ]
    return [*filter(None, lines), *report.notes]


def versions(named: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in named.items())


def tone(report: Results) -> str:
    return {"conforming": "passed", "known deviations": "known", "failed": "failed"}[report.verdict]


def conclusion(report: Results) -> str:
    statuses = Counter(check.status for check in report.checks)
    faults = (
        counted(len(report.findings), "finding")
        if report.findings
        else "the known deviations are out of date"
    )
    verdict = {
        "conforming": "CONFORMING",
        "known deviations": "NO NEW DEVIATION, but known ones remain",
        "failed": f"FAILED: {faults}",
    }[report.verdict]
    grade = f" {report.grade.capitalize()} grade." if report.grade else ""
    unjudged = [each.name for each in report.data if each.verdict == "not judged"]
    if limited := sum(each.problems for each in report.limits):
        unjudged.append(f"{counted(limited, 'problem')} beyond the limits")
    rest = f" Not judged: {', '.join(unjudged)}." if unjudged else ""
    counts = f"{counted(statuses['passed'], 'check')} passed, {statuses['skipped']} do not apply"
    return f"{verdict}.{grade} {counts}.{rest}"


def closing(report: Results, verbose: bool) -> list[str]:
    """The verdict, then the next step."""
    hint = "." if verbose else " (--verbose lists all checks)."
    step = _next_step(report)
    return [conclusion(report).removesuffix(".") + hint, *([f"Next: {step}."] if step else [])]


def _next_step(report: Results) -> str:
    accept = f"`{report.accept or 'pca-conformance accept'}`"
    if report.ok:
        return f"record the improvement with {accept}" if report.improvements else ""
    if not report.findings:
        return f"bring them up to date, by hand or with {accept}"
    if any(each.verdict == "wrong" for each in report.data):
        return "follow the advice above before you rely on these results for your data"
    if report.accept:
        return f"mend the first finding; or, if the change is meant, run {accept}"
    if any(each.ordinary for each in report.findings):
        return "mend the first finding, and run this again"
    adopt = command_line(["pca-conformance", "init", report.target, "--known"])
    return f"mend these, or record them as known with `{adopt}`"


def summary(reports: Sequence[Results], errors: dict[str, str]) -> str:
    failed, total = sum(not each.ok for each in reports), len(reports) + len(errors)
    if not failed and not errors:
        return f"All {total} targets pass."
    return (
        f"FAILED: {failed} of {total} targets"
        + f", and {len(errors)} could not run" * bool(errors)
        + "."
    )


def data_sentences(report: Results) -> list[str]:
    return [f"{each.name}: {each.verdict.upper()}, {each.detail}." for each in report.data]


def improvement_sentences(report: Results) -> list[str]:
    text = "; ".join(report.improvements)
    return [f"{text[0].upper()}{text[1:]}."] if text else []


def size_of_error(ratio: float) -> str:
    return f"worst error is {number(ratio)} x its bound" if ratio < UNBOUNDED else ""


def finding_title(finding: Finding, problems: int) -> str:
    share = f"{finding.problems:,} of {counted(problems, 'problem')}"
    counted_on_problems = finding.example or finding.problems > 1
    details = [share if counted_on_problems else "", size_of_error(finding.worst_ratio)]
    return f"{finding.check}   {', '.join(filter(None, details))}".rstrip()


def finding_sentences(finding: Finding) -> list[str]:
    check = CHECKS.get(finding.check)
    required = [f"Required: {check.statement}"] if check and not finding.regression else []
    confined = [] if finding.condition == ALWAYS else [f"Fails only when {finding.condition}."]
    return [*required, *confined, finding.advice]


def same_cause(finding: Finding) -> list[str]:
    shown, more = finding.same_cause[:_LISTED], len(finding.same_cause) - _LISTED
    return [f"Same cause: {', '.join(shown)}" + f" and {more} more" * (more > 0)] if shown else []


def example_lines(example: Example | None) -> list[str]:
    """For a fixed-width font: code that builds the matrix and calls the target, then comments."""
    if not example:
        return []
    comment = "%" if example.language == "octave" else "#"
    lines = example.code.splitlines() or [
        f"{comment} X: {example.origin}, {example.n} x {example.p}"
    ]
    lines += example.call.splitlines()
    lines.append(
        f"{comment} {'' if example.call else f'With {example.options}: '}{example.subject}"
    )
    if example.got:
        lines += [f"{comment}   got      {example.got}", f"{comment}   expected {example.expected}"]
    return lines


def finding_lines(finding: Finding) -> list[str]:
    lines = finding_sentences(finding) + example_lines(finding.example) + same_cause(finding)
    return lines + ([finding.replay] if finding.replay else [])


def spread_sentence(known: KnownResult) -> str:
    return (
        f"{known.check} now fails on {known.problems:,} of {known.problems + known.passes:,} "
        f"problems where {known.when}, more than the share of this deviation: {known.reason}"
    )


def known_sentences(report: Results, verbose: bool) -> list[str]:
    """One for each reason that showed; if `verbose`, for all, with conditions and counts."""
    grouped: dict[str, list[KnownResult]] = defaultdict(list)
    for each in report.known:
        if each.state == "seen" or (verbose and each.state == "unseen"):
            grouped[each.reason + (f" [{each.entry}]" if each.entry else "")].append(each)

    def details(known: list[KnownResult]) -> str:
        by_condition = defaultdict(list)
        for each in filter(lambda each: each.problems, known):
            by_condition[each.when].append(f"{each.check} ({each.problems})")
        seen = [f"When {when}: {', '.join(checks)}." for when, checks in by_condition.items()]
        return " ".join(seen) or "Not seen in this run."

    return [
        f"{reason} {details(known)}" if verbose else reason for reason, known in grouped.items()
    ]


def limit_sentences(report: Results) -> list[str]:
    return [
        f"{counted(each.problems, 'problem')} not run, where {each.when}: {each.reason}"
        for each in report.limits
    ]


def check_details(check: CheckResult, report: Results) -> str:
    """Why one check is not simply passed."""
    if check.blocked and report.findings:
        return "\n".join([check.note, *finding_lines(report.findings[0])])
    lines = [
        "\n".join([finding_title(finding, report.problems), *finding_lines(finding)])
        for finding in report.findings
        if check.id in (finding.check, *finding.same_cause)
    ]
    for each in (each for each in report.known if each.check == check.id):
        sentences = {
            "seen": f"Known when {each.when}: {each.reason}",
            "spread": spread_sentence(each),
            "stale": f"This no longer shows. Remove it, or run `accept`: {each.reason}",
        }
        lines += [sentences[each.state]] if each.state in sentences else []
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


def skipped_sentences(report: Results, verbose: bool) -> list[str]:
    """Without `verbose`, only what the target half offers, since that can surprise."""
    by_reason = defaultdict(list)
    for check in report.checks:
        in_part = check.note and check.decided and check.status in ("passed", "skipped")
        if in_part or (verbose and check.status == "skipped"):
            by_reason[check.note].append(check.id)
    return [f"{', '.join(ids)}: {reason}" for reason, ids in by_reason.items()]
