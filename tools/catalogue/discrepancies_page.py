"""docs/discrepancies.md, from the libraries' TOML files."""

from typing import Any

from pca_conformance.targets.libraries import discrepancies

from .markdown import entry_link, page, table

INTRODUCTION = """# Discrepancies

Where a released library differs from the mathematics or from the usual conventions:

- a **fault** gives a wrong answer to valid input;
- a **convention** gives a right answer in another form;
- a **limit** is input or accuracy that the library does not provide for.

"Documented" means that the library's own documentation says so. Each reproducer runs without this
package and ends in an assertion that holds while the discrepancy exists; the tests run them all.
The entries live in [the libraries' TOML files](../conformance/pca_conformance/targets/libraries),
and are also the known deviations of the built-in names in the [catalogue](catalogue.md)."""


def discrepancies_page() -> str:
    entries = discrepancies()
    rows = [[entry_link(each["id"]), _kind(each), each["title"]] for each in entries]
    return page(INTRODUCTION, table(["entry", "kind", "what"], rows), *map(_section, entries))


def _kind(entry: dict[str, Any]) -> str:
    return f"{entry['kind']}, documented" if entry["documented"] else str(entry["kind"])


def _section(entry: dict[str, Any]) -> str:
    keys = ("versions", "seen", "right", "cause", "workaround", "report")
    facts = [("kind", _kind(entry)), *((key, entry[key]) for key in keys if key in entry)]
    facts += [("known deviation", _cover(cover)) for cover in entry.get("deviations", [])]
    lines = [f"- **{label.capitalize()}:** {' '.join(text.split())}" for label, text in facts]
    code = f"```{entry['language']}\n{entry['reproducer'].strip()}\n```"
    return "\n\n".join([f"## {entry['id']}", entry["title"], code, "\n".join(lines)])


def _cover(cover: dict[str, Any]) -> str:
    targets, checks = (", ".join(f"`{x}`" for x in cover[key]) for key in ("targets", "checks"))
    return f"{targets} may fail {checks} when `{cover['when']}`."
