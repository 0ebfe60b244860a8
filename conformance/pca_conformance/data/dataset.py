"""What every format's reader takes and gives, and the rules that hold for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.columns import Columns, listing

MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class Dataset:
    """A user's matrix, all finite, with one line that says what was read and what was not."""

    X: NDArray[Any]
    name: str
    columns: tuple[str, ...]
    summary: str
    with_gaps: NDArray[Any] | None = None
    """The matrix before its incomplete rows were dropped, if it had any."""


@dataclass(frozen=True)
class Request:
    """The file, its sheet or variable, and the user's options."""

    path: Path
    part: str | None
    columns: str | None
    header: bool | None
    decimal: str | None
    takes_gaps: bool = False
    """Whether a missing cell is read as NaN."""


@dataclass
class Table:
    """A matrix as a reader found it, with the place in the file of each row and column."""

    X: NDArray[Any]
    columns: Columns
    row_numbers: Sequence[int] | None = None
    part: str | None = None
    left_out: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def leave_out(self, what: str, items: Sequence[object]) -> None:
        if items:
            self.left_out.append(f"{what} {listing(items)}")

    def checked(self, file_name: str, transpose: bool, drop_missing: bool) -> Dataset:
        """Refuse what a PCA cannot take, and describe the rest."""
        has_gaps = self._has_gaps(allowed=drop_missing)
        X = whole = np.ascontiguousarray(self.X.T) if transpose else self.X
        if has_gaps:
            incomplete = np.isnan(whole).any(axis=1)
            X, dropped = whole[~incomplete], np.flatnonzero(incomplete).tolist()
            self.leave_out(
                "incomplete column" if transpose else "incomplete row",
                [
                    self.columns.cite(self.columns.used[i]) if transpose else self._row(i)
                    for i in dropped
                ],
            )
        n, p = X.shape
        if n < 2:
            rows = "complete rows" if has_gaps else "rows"
            raise CannotRun(f"the data is {n} x {p}. PCA needs at least 2 {rows}, one a sample.")
        name = f"{file_name}:{self.part}" if self.part else file_name
        labels = [""] * p if transpose else [self.columns.names[j] for j in self.columns.used]
        places = range(p) if transpose else self.columns.used
        names = tuple(label or str(j + 1) for label, j in zip(labels, places, strict=True))
        read = f"read {n:,} x {p:,} ({X.dtype})" + ", one sample a column of the file" * transpose
        if any(labels):
            read += f", columns {listing(map(repr, names))}"
        left_out = ", ".join([*self.left_out, *self.columns.left_out()]) or "nothing"
        summary = "; ".join([f"{name}: {read}", f"left out {left_out}", *self.remarks])
        return Dataset(X, name, names, summary, whole if has_gaps else None)

    def _row(self, i: int) -> int:
        return self.row_numbers[i] if self.row_numbers else i + 1

    def _has_gaps(self, allowed: bool) -> bool:
        # The extremes show any NaN or infinity, and need no mask as large as the matrix.
        if not self.X.size or (np.isfinite(self.X.min()) and np.isfinite(self.X.max())):
            return False
        bad = np.isinf(self.X) if allowed else ~np.isfinite(self.X)
        if not bad.any():
            return True
        i, j = divmod(int(bad.argmax()), self.X.shape[1])
        is_gap = bool(np.isnan(self.X[i, j]))
        problem = "is missing (NaN)" if is_gap else "is infinite"
        raise self.columns.bad_cell(self._row(i), self.columns.used[j], problem, is_gap=is_gap)


def require_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise CannotRun(f"it has more than the limit of {MAX_CELLS:,} cells. Save fewer rows.")


def working_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Integers, float32 and float64 stay as saved, in this machine's byte order."""
    kept = dtype.kind in "iu" or dtype.char in "fd"
    return dtype.newbyteorder("=") if kept else np.dtype(np.float64)
