"""Write the pages that come from the source: docs/checks.md and the JSON Schemas."""

import textwrap
from pathlib import Path

from pca_conformance.checks import CHECKS
from pca_conformance.cli.schema import FORMATS, schema
from pca_conformance.diagnosis.causes import CAUSES
from pca_conformance.render.explanations import SYMBOLS, check_paragraphs

DOCS = Path(__file__).parent.parent / "docs"


def checks_page() -> str:
    blocks = [
        "# Checks",
        "<!-- Written by `python -m tools.generate_docs` from the checks' docstrings. -->",
        "`pca-conformance explain ID` prints the same text. [Bounds](bounds.md) says where the\n"
        "bounds come from and what is left open. `<=` means within the threshold's factor.",
        textwrap.indent(SYMBOLS, "    "),
    ]
    for check in CHECKS.values():
        blocks += [f"## {check.id}", *check_paragraphs(check)]
    rows = "\n".join(
        f"| `{cause.id}` | {cause.advice[0].upper()}{cause.advice[1:]} |" for cause in CAUSES
    )
    return "\n\n".join(
        [*blocks, "## Causes that are named", f"| cause | advice |\n|---|---|\n{rows}\n"]
    )


def pages() -> dict[Path, str]:
    schemas = {DOCS / "schemas" / f"{name}.json": schema(name) for name in FORMATS}
    return {DOCS / "checks.md": checks_page(), **schemas}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
