"""Turn the rows of a text file or sheet into a matrix, holding only the first ones as text."""

import re
import struct
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, takewhile

import numpy as np

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.cells import Cell, Notation, Row, as_text, is_blank, is_figure, is_word
from pca_conformance.data.columns import Columns, listing
from pca_conformance.data.dataset import Request, Table
from pca_conformance.data.heading import Heading, find_heading, padded
from pca_conformance.data.levels import doubt

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1|rownames")
_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def read_rows(
    all_rows: Iterable[list[Cell]],
    request: Request,
    *,
    semicolons: bool = False,
    lettered: bool = False,
) -> Table:
    rows = ((i, cells) for i, cells in enumerate(all_rows, 1) if not all(map(is_blank, cells)))
    sample = _first(rows)
    if not sample:
        raise CannotRun("it has no data.")
    heading = find_heading(sample, request.header)
    width = len(heading.names)
    data = sample[heading.titles + heading.header_rows :]
    if not data:
        raise CannotRun("it has no rows of data.")
    by_column = list(zip(*(padded(cells, width) for _, cells in data), strict=True))
    columns = Columns(heading.names, _unfit(heading, by_column), request.columns, lettered=lettered)
    in_use = chain.from_iterable(by_column[j] for j in columns.used)
    notation = Notation.of(in_use, request.decimal, semicolons)
    labels = [j for j, why in columns.unfit.items() if why != "index"]
    takes_all = columns.used == list(range(width))
    row_numbers = array("q")
    # A bytearray grows in place, so memory stays near the size of the matrix.
    values, pack = bytearray(), struct.Struct(f"{len(columns.used)}d").pack
    for number, cells in chain(data, rows):
        if len(cells) != width:
            cells = _fitted(number, cells, columns)
        for j in labels:
            if is_figure(cells[j]):  # Not labels after all, so the first cell is at fault.
                notation.require(by_column[j][0], data[0][0], j, columns)
        used = cells if takes_all else [cells[j] for j in columns.used]
        values += pack(*notation.read_row(used, number, columns))
        row_numbers.append(number)

    X = np.frombuffer(values).reshape(len(row_numbers), -1)
    table = Table(X, columns, row_numbers)
    if heading.titles:
        table.left_out.append(f"title row {listing(i for i, _ in sample[: heading.titles])}")
    if heading.header_rows > 1:
        levels = sample[heading.titles + 1 : heading.titles + heading.header_rows]
        table.left_out.append(f"header row {listing(i for i, _ in levels)}")
    elif heading.header_rows:
        first_rows = [(i, padded(cells, width)) for i, cells in data]
        table.remarks += doubt(heading.names, first_rows, columns.used, request.header)
    blank = [i for a, b in pairwise(row_numbers) for i in range(a + 1, b)]
    if blank:
        table.left_out.append(f"blank row {listing(blank)}")
    if notation.mark == ",":
        table.remarks.append("decimal commas")
    if request.columns is None and len(X) > 3 and X[0, 0] in (0, 1) and all(np.diff(X[:, 0]) == 1):
        first = columns.cite(columns.used[0])
        table.remarks.append(f"column {first} counts the rows: leave it out if an index")
    _check_for_totals(table, cells, by_column)
    return table


def _first(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to tell the layout from."""
    sample = []
    for row in rows:
        sample.append(row)
        if len(sample) >= max(20, min(1000, 50_000 // len(row[1]))):
            break
    return sample


def _unfit(heading: Heading, by_column: list[tuple[Cell, ...]]) -> dict[int, str]:
    unfit = {}
    if heading.header_rows:
        for j, _ in enumerate(takewhile(_INDEX_NAME.fullmatch, heading.names)):
            unfit[j] = "index"
    for j, cells in enumerate(by_column):
        if all(map(is_blank, cells)):
            unfit[j] = "empty"
        elif not any(map(is_figure, cells)) and any(map(is_word, cells)):
            unfit.setdefault(j, "labels")
    return unfit


def _fitted(number: int, cells: list[Cell], columns: Columns) -> list[Cell]:
    width = len(columns.names)
    lacking = [j for j in columns.used if j >= len(cells)]
    if lacking:
        problem = f"is missing: the row has {len(cells)} of {width} cells"
        raise columns.bad_cell(number, lacking[0], problem, "Complete or delete the row")
    if not all(map(is_blank, cells[width:])):
        raise CannotRun(
            f"row {number} has {len(cells)} cells where the table has {width}. "
            "Remove the extra ones, or put quotes round a cell that holds the separator."
        )
    return padded(cells, width)


def _check_for_totals(table: Table, last: list[Cell], by_column: list[tuple[Cell, ...]]) -> None:
    """A row of totals under the data would pass for one more sample, and take over the PCA."""
    assert table.row_numbers
    number = table.row_numbers[-1]
    for cell, column in zip(last, by_column, strict=True):
        if _TOTAL.fullmatch(as_text(cell)) and cell not in column[:-1]:
            raise CannotRun(f"row {number} ({cell!r}) sums up the other rows. Delete it.")
    X = table.X
    with np.errstate(all="ignore"):
        if len(X) > 3 and X[-1].any() and np.allclose(X[:-1].sum(axis=0), X[-1], atol=0):
            table.remarks.append(f"row {number} is the sum of the others: delete it if a total")
