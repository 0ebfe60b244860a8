"""Reports as JUnit XML: a suite for each target, a test case for each check.

Known deviations count as skipped.
"""

from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from pca_conformance.core.report import Results
from pca_conformance.render import phrases

_ELEMENTS = {"failed": "failure", "known": "skipped", "skipped": "skipped"}


def render(reports: Sequence[Results], errors: dict[str, str]) -> bytes:
    root = ElementTree.Element("testsuites")
    root.extend(map(_suite, reports))
    for name, reason in errors.items():
        totals = {"tests": "1", "failures": "0", "errors": "1"}
        suite = ElementTree.SubElement(root, "testsuite", totals, name=f"pca-conformance {name}")
        case = ElementTree.SubElement(suite, "testcase", classname=name, name="run")
        ElementTree.SubElement(case, "error", message=reason)
    ElementTree.indent(root)
    content: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return content


def _suite(report: Results) -> ElementTree.Element:
    counts = Counter(_ELEMENTS.get(check.status) for check in report.checks)
    totals = {"tests": len(report.checks), "failures": counts["failure"], "errors": 0}
    totals |= {"skipped": counts["skipped"]}
    # Test viewers merge cases of one name, which would let a passing shard hide a failing one.
    title = report.target + ("" if report.shard == "1/1" else f" (shard {report.shard})")
    suite = ElementTree.Element(
        "testsuite",
        {name: str(count) for name, count in totals.items()},
        name=f"pca-conformance {title}",
        time=str(report.seconds),
    )
    properties = ElementTree.SubElement(suite, "properties")
    run = {"profile": report.profile, "seed": report.seed, "problems": report.problems}
    for name, value in (run | report.target_versions).items():
        ElementTree.SubElement(properties, "property", name=name, value=str(value))
    for check in report.checks:
        case = ElementTree.SubElement(suite, "testcase", classname=title, name=check.id)
        if check.status in _ELEMENTS:
            details = phrases.check_details(check, report)
            outcome = ElementTree.SubElement(case, _ELEMENTS[check.status], type=check.status)
            outcome.set("message", details.partition("\n")[0])
            outcome.text = details
    return suite
