"""A check or a catalogue entry in words, for `explain` and for docs/checks.md alike."""

import inspect
import textwrap

from pca_conformance.checks import CHECKS, Check
from pca_conformance.core import bounds
from pca_conformance.core.errors import CannotRun, suggestion

SYMBOLS = inspect.cleandoc(bounds.Bounds.__doc__ or "")
RULE = (
    f"A check fails where error / bound exceeds {bounds.THRESHOLD:g}, and is undecided where "
    f"{bounds.THRESHOLD:g} bounds reach half the size of the quantity."
)
_ENTRY_FIELDS = ("kind", "versions", "seen", "right", "cause", "workaround", "report")


def check_paragraphs(check: Check) -> list[str]:
    formula = textwrap.indent(check.formula, "    ")
    return [check.statement, formula, textwrap.fill(f"Usual causes: {check.usual_causes}", 100)]


def explain(id: str) -> str:
    if check := CHECKS.get(id):
        rule = [textwrap.fill(RULE, 100), SYMBOLS] if check.numerical else []
        return "\n\n".join([id, *check_paragraphs(check), *rule])
    from pca_conformance.targets.libraries import discrepancies

    entries = {entry["id"]: entry for entry in discrepancies()}
    if not (entry := entries.get(id)):
        raise CannotRun(
            f"There is no check or discrepancy '{id}'. {suggestion(id, [*CHECKS, *entries])}"
        )
    fields = [f"{key.capitalize()}: {entry[key]}" for key in _ENTRY_FIELDS if entry.get(key)]
    lines = "\n".join(textwrap.fill(field, 100, subsequent_indent="  ") for field in fields)
    reproducer = textwrap.indent(entry["reproducer"].strip(), "    ")
    return "\n\n".join([f"{id}: {entry['title']}", lines, reproducer])
