"""A comparison for a terminal, and the sentences that the page shares with it."""

import textwrap
from itertools import groupby, zip_longest
from typing import Any

from tabulate import tabulate

from pca_conformance.core.comparison import Compared, Difference, Fault, Side
from pca_conformance.render.phrases import versions
from pca_conformance.render.terminal import WIDTH, wrapped

_SHOWN = 6
_SIDE_BY_SIDE_COLUMNS = 4


def conclusion(comparison: Compared) -> str:
    wrong = [side.name for side in comparison.sides if side.fault]
    if wrong:
        return f"FAULT in {' and '.join(wrong)}."
    if comparison.unwanted:
        return (
            f"FAILED: no result has a fault, but they differ in {', '.join(comparison.unwanted)}."
        )
    if left := [f"of {side.name}, {each}" for side in comparison.sides for each in side.unjudged]:
        return f"NO FAULT in what was judged. Not judged: {'; '.join(left)}."
    return "NO FAULT: every result is right, and they differ only as listed."


def fault_sentences(fault: Fault) -> list[str]:
    sentences = [fault.sentence]
    if fault.digits is not None:
        sentences.append(
            f"Right digits: {fault.digits:g}, where {fault.attainable:g} or more are attainable."
        )
    same_cause = [f"Also fails: {', '.join(fault.same_cause)}"] if fault.same_cause else []
    return [*sentences, fault.advice, *same_cause]


def introduction(side: Side) -> str:
    return ". ".join(filter(None, [versions(side.versions), " ".join(side.notes)]))


def variance_table(comparison: Compared) -> tuple[list[str], list[list[str]]]:
    """The header and the rows. Each target's variances keep its own divisor."""
    columns: list[Any] = [comparison.true_variances, *(side.variances for side in comparison.sides)]
    texts = [["nan" if v is None else f"{v:.12g}" for v in each[:_SHOWN]] for each in columns]
    rows = [[str(place), *row] for place, row in enumerate(zip_longest(*texts, fillvalue="-"), 1)]
    return ["variance", "true (n - 1)", *(side.name for side in comparison.sides)], rows


def pairs(comparison: Compared) -> dict[str, list[Difference]]:
    """Under a title for each pair: what differs, in the order of its steps, then what does not."""
    grouped = groupby(comparison.differences, lambda each: f"From {each.first} to {each.second}")
    return {title: sorted(found, key=lambda each: not each.differs) for title, found in grouped}


def render(comparison: Compared) -> str:
    sides = comparison.sides
    introductions = wrapped((f"{side.name}: {introduction(side)}" for side in sides), "")
    header, rows = variance_table(comparison)
    blocks = [
        "\n".join([comparison.data, *introductions]),
        tabulate(rows, header, disable_numparse=True),
    ]
    if comparison.p <= _SIDE_BY_SIDE_COLUMNS:
        blocks += [_matrices(sides, "components"), _matrices(sides, "scores")]
    for title, found in pairs(comparison).items():
        blocks.append("\n".join([f"{title}:", *map(_difference, found)]))
    for side in sides:
        if side.fault:
            title = f"FAULT in {side.name}: {side.fault.check}"
            blocks.append("\n".join([title, *wrapped(fault_sentences(side.fault))]))
    return "\n\n".join([*filter(None, blocks), conclusion(comparison)])


def _matrices(sides: list[Side], output: str) -> str:
    shown = {
        f"{output} of {side.name}": [
            tabulate(values, tablefmt="plain", floatfmt=" #.5g", missingval="nan")
        ]
        for side in sides
        if (values := getattr(side, output))
    }
    return tabulate(shown, "keys", disable_numparse=True, preserve_whitespace=True)


def _difference(each: Difference) -> str:
    label = f"  {'DIFFERS' if each.differs else 'same':8}{each.kind:14}"
    margin = " " * len(label)
    sentence = textwrap.fill(
        each.sentence,
        WIDTH,
        initial_indent=label,
        subsequent_indent=margin,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return "\n".join([sentence, *(f"{margin}>>> {line}" for line in each.expression.splitlines())])
