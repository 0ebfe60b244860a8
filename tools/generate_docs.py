"""Write the pages that come from the source: checks.md, features.md and the JSON Schemas."""

import json
import textwrap
from collections.abc import Iterable
from pathlib import Path

from pca_conformance.checks import CHECKS
from pca_conformance.cli.schema import FORMATS, schema
from pca_conformance.core.difference import DIFFERENCES
from pca_conformance.diagnosis.causes import CAUSES
from pca_conformance.features import CONVENTIONS, OPTIONS, OUTPUTS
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


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def listed(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def features_page() -> str:
    outputs = (
        [
            f"`{name}`",
            " x ".join(each.axes) or "scalar",
            each.description,
            listed(
                [
                    *each.aliases,
                    *([f"{each.call.method}()"] if each.call and each.call.method else []),
                ]
            ),
        ]
        for name, each in OUTPUTS.items()
    )
    options = (
        [f"`{name}`", listed(each.aliases), listed(each.probes), each.description]
        for name, each in OPTIONS.items()
    )
    conventions = (
        [
            f"`{name}`",
            listed(map(json.dumps, each.values)),
            listed([json.dumps(each.matlab)] if each.matlab else []),
            each.description,
        ]
        for name, each in CONVENTIONS.items()
    )
    classes = (
        [each.kind, each.description] for each in sorted(DIFFERENCES, key=lambda each: each.step)
    )
    blocks = [
        "# Outputs, options and conventions",
        "<!-- Written by `python -m tools.generate_docs` from the declarations in features/. -->",
        "## Outputs",
        "The data has n rows and p columns, k components are kept, and `held` rows are unseen.",
        table(["output", "shape", "meaning", "usual names and method"], outputs),
        "## Options",
        "The gate varies each option that a target takes. `expects`, `without` and the\n"
        "[protocol](protocol.md) go by the names of its features.",
        table(["option", "other names", "features", "value"], options),
        "## Conventions",
        "The first value is the default, and scikit-learn's.",
        table(["convention", "values", "default for `.m`", "meaning"], conventions),
        "## Classes of difference",
        "[`compare`](compare.md) explains them in this order.",
        table(["class", "what differs"], classes),
    ]
    return "\n\n".join(blocks) + "\n"


def pages() -> dict[Path, str]:
    schemas = {DOCS / "schemas" / f"{name}.json": schema(name) for name in FORMATS}
    return {DOCS / "checks.md": checks_page(), DOCS / "features.md": features_page(), **schemas}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
