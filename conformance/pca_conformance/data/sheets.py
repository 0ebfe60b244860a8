"""Sheets of Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum

from pca_conformance.core.errors import CannotRun, suggestion
from pca_conformance.data.cells import Cell, extent, is_figure
from pca_conformance.data.columns import listing
from pca_conformance.data.dataset import Request, Table
from pca_conformance.data.rows import read_rows

MAX_UNPACKED_BYTES = 400_000_000


def _opened(path: Path) -> CalamineWorkbook:
    if _unpacked_size(path) > MAX_UNPACKED_BYTES:
        raise CannotRun(
            f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES:,} bytes for a workbook. "
            "Save the sheet as CSV."
        )
    return CalamineWorkbook.from_path(path)


def _sheet_names(book: CalamineWorkbook) -> list[str]:
    return [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]


def pages(path: Path) -> Iterator[tuple[str, Iterator[list[Cell]]]]:
    """The rows of each sheet as they are, under its name."""
    with _opened(path) as book:
        yield from ((name, _rows(book, name)) for name in _sheet_names(book))


def read(request: Request) -> Table:
    with _opened(request.path) as book:
        names = _sheet_names(book)
        name = request.part or _only_table(book, names, request.path)
        if name not in names:
            raise CannotRun(f"it has no sheet {name!r}. {suggestion(name, names)}")
        rows = _rows(book, name)
        table = read_rows(lambda _: rows, request, lettered=True)
    table.part = name if len(names) > 1 else None
    table.leave_out("sheet", [repr(other) for other in names if other != name])
    return table


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _only_table(book: CalamineWorkbook, names: list[str], path: Path) -> str:
    if len(names) > 1:
        names = [name for name in names if _has_numbers(_rows(book, name))] or names[:1]
    if len(names) > 1:
        raise CannotRun(
            f"several sheets hold numbers: {listing(map(repr, names))}. "
            f"Choose one, as in {path.name}:{names[0]}."
        )
    return names[0]


def _has_numbers(rows: Iterator[list[Cell]]) -> bool:
    return sum(any(map(is_figure, cells)) for cells in islice(filter(extent, rows), 100)) > 1


def _rows(book: CalamineWorkbook, name: str) -> Iterator[list[Cell]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    # iter_rows starts at the first row of the sheet, but at its first used column.
    margin: list[Cell] = [""] * (sheet.start[1] if sheet.start else 0)
    for values in sheet.iter_rows(preserve_errors=True):
        yield margin + [_cell(value) for value in values]


def _cell(value: object) -> Cell:
    """Dates, times and truth values become words, as they are in a CSV export."""
    if isinstance(value, str | float):
        return value
    if isinstance(value, CellError):
        return value.value
    return float(value) if type(value) is int else str(value)
