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


@dataclass(frozen=True)
class Request:
    """The file, its sheet or variable, and the user's options."""

    path: Path
    part: str | None
    columns: str | None
    header: bool | None
    decimal: str | None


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

    def checked(self, file_name: str) -> Dataset:
        """Refuse what a PCA cannot take, and describe the rest."""
        n, p = self.X.shape
        if n < 2:
            raise CannotRun(f"the data is {n} x {p}. PCA needs at least 2 rows, one a sample.")
        self._require_finite()
        name = f"{file_name}:{self.part}" if self.part else file_name
        used = self.columns.used
        names = tuple(self.columns.names[j] or str(j + 1) for j in used)
        read = f"read {n:,} x {p:,} ({self.X.dtype})"
        if any(self.columns.names[j] for j in used):
            read += f", columns {listing(map(repr, names))}"
        left_out = ", ".join([*self.left_out, *self.columns.left_out()]) or "nothing"
        summary = "; ".join([f"{name}: {read}", f"left out {left_out}", *self.remarks])
        return Dataset(self.X, name, names, summary)

    def _require_finite(self) -> None:
        # The extremes show any NaN or infinity, and need no mask as large as the matrix.
        if np.isfinite(self.X.min()) and np.isfinite(self.X.max()):
            return
        finite = np.isfinite(self.X)
        i, j = divmod(int(finite.argmin()), self.X.shape[1])
        row = self.row_numbers[i] if self.row_numbers else i + 1
        problem = "is missing (NaN)" if np.isnan(self.X[i, j]) else "is infinite"
        raise self.columns.bad_cell(row, self.columns.used[j], problem)


def require_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise CannotRun(f"it has more than the limit of {MAX_CELLS:,} cells. Save fewer rows.")


def working_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Integers, float32 and float64 stay as saved, in this machine's byte order."""
    kept = dtype.kind in "iu" or dtype.char in "fd"
    return dtype.newbyteorder("=") if kept else np.dtype(np.float64)
