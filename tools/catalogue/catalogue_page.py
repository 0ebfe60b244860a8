"""docs/catalogue.md, from the stored results."""

from collections.abc import Iterable

from pca_cases.stored import stored_cases
from pca_conformance.checks import CHECKS

from .markdown import entry_link, page, table
from .results import Result

Results = dict[str, Result]
NAMES_A_TABLE = 7
CELLS = {"passed": "pass", "known": "**known**", "failed": "**FAILED**"}

INTRODUCTION = """# Catalogue of implementations

## Which library can I trust, and where not?

Each row is a built-in name, run for real by `pca-conformance check NAME`.

- **Grade** says how well small variances are resolved. [Data grade](bounds.md#two-grades) is the
  better one. A dash marks an approximate solver, or a run that could not tell.
- **Signs** is the [rule](regressions.md#sign-rules) that the name is held to.
- **Ordinary data** is a float64 matrix with more rows than columns, in everyday units and near
  zero, without ties or redundant columns. The fault may need an option, such as whitening.

Each link leads to a short program that shows the fault, and to a way around it. A row speaks only
of the problems that were run, so [discrepancies.md](discrepancies.md) has further entries."""

RUNS = """## Runs

All runs use seed 0. A name with known deviations exits 0, but it does not conform.
`tox -m catalogue` measures each library in an environment of its own, stores the results in
[catalogue/](catalogue/), and writes this page and [discrepancies.md](discrepancies.md).
`tox -e catalogue-faiss,catalogue` does so for one library."""

CONVENTIONS = """## Conventions

These differences are no faults. Each name declares them, and the gate holds it to them. A dash
marks an output that the library lacks. "Of 3 x 6" counts the components that come back when all
are asked for from three rows and six columns; a dash there means a refusal."""

CHECKS_TEXT = """## Checks

"known" is a failure that an entry of [discrepancies.md](discrepancies.md) explains; the check
passes on the other problems. A dash marks a check whose output or option the library lacks,
or that no problem decided."""

DIGITS = """## Correct digits

As NIST scores statistical software: -log10 of the relative error against the certified value, from
0 to 15. Each cell is the worst over the nonzero variances of a [graded case](cases.md), in float64,
with conventions undone. A library that reports only ratios is scored on those, and names that
standardise or do not centre are left out. A dash is a refusal or a declared limit.

This is stricter than the gate, whose bounds are relative to the largest variance and grow with the
offset. A low score on an ill-conditioned case shows what a method costs, and need not be a fault.
The last digit varies with the BLAS."""


def catalogue_page(results: Results) -> str:
    return page(
        INTRODUCTION,
        _overview(results),
        RUNS,
        _runs(results),
        CONVENTIONS,
        _conventions(results),
        CHECKS_TEXT,
        *_checks(results),
        DIGITS,
        *_digits(results),
    )


def _overview(results: Results) -> str:
    def links(ids: Iterable[str]) -> str:
        return ", ".join(entry_link(id, "discrepancies.md") for id in ids) or "nothing"

    rows = [
        [
            f"`{name}`",
            result.grade,
            result.conventions.signs,
            links(result.ordinary),
            links(id for id in result.entries if id not in result.ordinary),
        ]
        for name, result in results.items()
    ]
    return table(["name", "grade", "signs", "wrong on ordinary data", "wrong at the edges"], rows)


def _runs(results: Results) -> str:
    rows = [
        [
            f"`{name}`",
            ", ".join(f"{part} {version}" for part, version in result.versions.items()),
            f"{result.problems:,} ({result.profile})",
            result.verdict,
        ]
        for name, result in results.items()
    ]
    return table(["name", "versions", "problems", "verdict"], rows)


def _conventions(results: Results) -> str:
    def row(name: str, result: Result) -> list[object]:
        declared, outputs = result.conventions, set(result.outputs)
        notes = {
            "ascending order": declared.order == "ascending",
            f"standardises with divisor {declared.standardize}": declared.standardize != "no",
            "standard deviations": "deviations" in outputs,
            "all variances, whatever k": declared.variances == "all",
            "drops null components": declared.null_components == "dropped",
            "always float32": declared.precision == "float32",
            f"missing values: {declared.missing}": declared.missing != "refuse",
            "uncentred": declared.centre == "no",
            "kernel PCA": declared.decomposes == "kernel",
            f"loadings scaled by the {declared.loadings}": declared.loadings != "unit",
            f"{declared.score_scale} scores": declared.score_scale != "natural",
            f"accuracy {declared.accuracy:g}": declared.accuracy,
        }
        return [
            f"`{name}`",
            declared.divisor if outputs & {"variances", "deviations"} else None,
            declared.vectors if "components" in outputs else None,
            declared.ratios if "ratios" in outputs else None,
            declared.scores if "scores" in outputs else None,
            result.wide_components,
            "; ".join(note for note, applies in notes.items() if applies),
        ]

    headers = ["name", "divisor", "components", "ratios", "scores", "of 3 x 6", "other"]
    return table(headers, [row(name, result) for name, result in results.items()])


def _checks(results: Results) -> list[str]:
    names, tables = list(results), []
    for start in range(0, len(names), NAMES_A_TABLE):
        shown = names[start : start + NAMES_A_TABLE]
        rows = [
            [f"`{id}`", *(CELLS.get(results[name].checks.get(id, "")) for name in shown)]
            for id in CHECKS
        ]
        tables.append(table(["check", *shown], [row for row in rows if any(row[1:])]))
    return tables


def _digits(results: Results) -> list[str]:
    blocks = []
    for difficulty in ("lower", "average", "higher"):
        ids = [
            case.id
            for case in stored_cases()
            if case.group == "graded" and case.difficulty == difficulty
        ]
        rows = [
            [f"`{name}`", *(result.digits[id] for id in ids)]
            for name, result in results.items()
            if result.digits
        ]
        headers = ["name", *(id.removeprefix("graded.") for id in ids)]
        blocks += [f"### {difficulty.capitalize()} difficulty", table(headers, rows)]
    return blocks
