"""Which columns of a file go into the matrix, and how messages name them."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pca_conformance.core.errors import CannotRun, suggestion


class Columns:
    """`names` has "" for an unnamed column. `unfit` says why a column is not data by default."""

    def __init__(
        self,
        names: Sequence[str],
        unfit: dict[int, str],
        choice: str | None,
        *,
        lettered: bool = False,
    ) -> None:
        self.names = [re.sub(r"[\udc80-\udcff]", "\ufffd", name) for name in names]
        self.lettered = lettered
        self.unfit = unfit if choice is None else {}
        if choice is None:
            self.used = [j for j in range(len(names)) if j not in unfit]
        else:
            self.used = _chosen(choice, names)
        if not self.used:
            raise CannotRun("it has no numeric column.")

    def cite(self, j: int) -> str:
        place = _letters(j) if self.lettered else str(j + 1)
        return f"{place} {self.names[j]!r}" if self.names[j] else place

    def bad_cell(
        self, row: int, j: int, problem: str, fix: str = "Correct it", is_gap: bool = False
    ) -> CannotRun:
        fix += ", leave out incomplete rows with --drop-missing" * is_gap
        return CannotRun(
            f"row {row}, column {self.cite(j)} {problem}. "
            f"{fix}, or leave the column out with --columns."
        )

    def left_out(self) -> list[str]:
        unused = sorted(set(range(len(self.names))) - set(self.used))
        by_reason: dict[str, list[str]] = {}
        for _, group in groupby(enumerate(unused), lambda at: (at[1] - at[0], self._why(at[1]))):
            run = [j for _, j in group]
            span = [f"{self.cite(run[0])} to {self.cite(run[-1])}"]
            cited = span if len(run) > 3 else map(self.cite, run)
            by_reason.setdefault(self._why(run[0]), []).extend(cited)
        return [f"column {', '.join(cited)} ({why})" for why, cited in by_reason.items()]

    def _why(self, j: int) -> str:
        return self.unfit.get(j, "not chosen")


def listing(items: Iterable[object]) -> str:
    words = [str(item) for item in items]
    return ", ".join(words if len(words) <= 8 else [*words[:6], "...", words[-1]])


def _letters(j: int) -> str:
    return (_letters(j // 26 - 1) if j >= 26 else "") + chr(ord("A") + j % 26)


def _chosen(choice: str, names: Sequence[str]) -> list[int]:
    items = [item.strip() for item in next(csv.reader([choice], skipinitialspace=True))]
    used = [j for item in items if item for j in _positions(item, names)]
    if not used or len(set(used)) < len(used):
        raise CannotRun(f"--columns {choice!r} must name at least one column, and none twice.")
    return used


def _positions(item: str, names: Sequence[str]) -> list[int]:
    named = [j for j, name in enumerate(names) if name == item]
    span = re.fullmatch(r"(\d+)(?:\s*-\s*(\d+))?", item)
    first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
    numbered = list(range(first - 1, last)) if 1 <= first <= last <= len(names) else []
    if len(named) > 1 or (named and numbered and named != numbered):
        meanings = " or ".join(str(j + 1) for j in sorted({*named, *numbered}))
        raise CannotRun(
            f"--columns {item!r} could mean column {meanings}. "
            f"Give its position as a range, such as {named[0] + 1}-{named[0] + 1}."
        )
    if named or numbered:
        return named or numbered
    hint = f"The columns are numbered 1 to {len(names)}."
    if any(names) and not span:
        hint = suggestion(item, filter(None, names))
    raise CannotRun(f"--columns {item!r} is not in the file. {hint}")
