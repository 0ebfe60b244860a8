"""Turn the rows of a text file or sheet into a matrix, holding only the first ones as text."""

import re
import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise, takewhile

import numpy as np

from pca_conformance.core.errors import CannotRun
from pca_conformance.data import levels
from pca_conformance.data.cells import Cell, Notation, Row, as_text, extent, is_figure, is_word
from pca_conformance.data.columns import Columns
from pca_conformance.data.dataset import Request, Table
from pca_conformance.data.heading import Heading, find_heading, padded

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1|rownames")
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def read_rows(
    read_on: Callable[[str | None], Iterable[list[Cell]]],
    request: Request,
    *,
    semicolons: bool = False,
    lettered: bool = False,
) -> Table:
    """`read_on` gives the rows not yet read, and may parse them once it has the decimal mark."""
    sample = _first(_filled(read_on(None), 1))
    heading = find_heading(sample, request.header)
    width = len(heading.names)
    data = sample[heading.titles + heading.header_rows :]
    if not data:
        raise CannotRun("it has no rows of data.")
    first = [(i, padded(cells, width)) for i, cells in data]
    by_column = list(zip(*(cells for _, cells in first), strict=True))
    columns = Columns(heading.names, _unfit(heading, by_column), request.columns, lettered=lettered)
    in_use = chain.from_iterable(by_column[j] for j in columns.used)
    notation = Notation.of(in_use, request.decimal, semicolons, request.takes_gaps)
    labels = [j for j, why in columns.unfit.items() if why != "index"]
    takes_all = columns.used == list(range(width))
    # A bytearray grows in place, so memory stays near the size of the matrix.
    numbers, values, pack = [], bytearray(), struct.Struct(f"{len(columns.used)}d").pack
    for number, cells in chain(data, _filled(read_on(notation.mark), data[-1][0] + 1)):
        if len(cells) != width:
            cells = _fitted(number, cells, columns)
        for j in labels:
            if is_figure(cells[j]):  # Not labels after all, so the first cell is at fault.
                notation.require(by_column[j][0], data[0][0], j, columns)
        used = cells if takes_all else [cells[j] for j in columns.used]
        try:
            values += pack(*used)
        except struct.error:  # Some cells are still text.
            values += pack(*notation.read_row(used, number, columns))
        numbers.append(number)

    X = np.frombuffer(values).reshape(len(numbers), -1)
    table = Table(X, columns, numbers)
    above = [i for i, _ in sample[: -len(data)]]
    table.leave_out("title row", above[: heading.titles])
    table.leave_out("header row", above[heading.titles + 1 :])
    table.leave_out("blank row", [i for a, b in pairwise(numbers) for i in range(a + 1, b)])
    if heading.header_rows == 1:
        table.remarks += levels.doubt(heading.names, first, columns.used, request.header)
    if notation.mark == ",":
        table.remarks.append("decimal commas")
    if request.columns is None and len(X) > 3 and X[0, 0] in (0, 1) and all(np.diff(X[:, 0]) == 1):
        counter = columns.cite(columns.used[0])
        table.remarks.append(f"column {counter} counts the rows: leave it out if an index")
    _check_for_totals(table, (number, cells), by_column)
    return table


def _filled(rows: Iterable[list[Cell]], start: int) -> Iterator[Row]:
    return ((number, cells) for number, cells in enumerate(rows, start) if extent(cells))


def _first(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to tell the layout from."""
    sample = []
    for row in rows:
        sample.append(row)
        if len(sample) >= max(20, min(1000, 50_000 // len(row[1]))):
            break
    if not sample:
        raise CannotRun("it has no data.")
    return sample


def _unfit(heading: Heading, by_column: list[tuple[Cell, ...]]) -> dict[int, str]:
    index = takewhile(_INDEX_NAME.fullmatch, heading.names if heading.header_rows else [])
    unfit = {j: "index" for j, _ in enumerate(index)}
    for j, cells in enumerate(by_column):
        if not extent(cells):
            unfit[j] = "empty"
        elif not any(map(is_figure, cells)) and any(map(is_word, cells)):
            unfit.setdefault(j, "labels")
    return unfit


def _fitted(number: int, cells: list[Cell], columns: Columns) -> list[Cell]:
    width = len(columns.names)
    if lacking := [j for j in columns.used if j >= len(cells)]:
        problem = f"is missing: the row has {len(cells)} of {width} cells"
        raise columns.bad_cell(number, lacking[0], problem, "Complete or delete the row")
    if extent(cells) > width:
        raise CannotRun(
            f"row {number} has {len(cells)} cells where the table has {width}. "
            "Remove the extra ones, or put quotes round a cell that holds the separator."
        )
    return padded(cells, width)


def _check_for_totals(table: Table, last: Row, by_column: list[tuple[Cell, ...]]) -> None:
    """A row of totals under the data would pass for one more sample, and take over the PCA."""
    (number, cells), X = last, table.X
    for cell, column in zip(cells, by_column, strict=True):
        if _TOTAL.fullmatch(as_text(cell)) and cell not in column[:-1]:
            raise CannotRun(f"row {number} ({cell!r}) sums up the other rows. Delete it.")
    with np.errstate(all="ignore"):
        if len(X) > 3 and X[-1].any() and np.allclose(X[:-1].sum(axis=0), X[-1], atol=0):
            table.remarks.append(f"row {number} is the sum of the others: delete it if a total")
