"""What one cell of a table means: a number, a gap or a word."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.columns import Columns

Cell = str | float
Row = tuple[int, list[Cell]]  # With its number in the file.

# Signs are listed because all else is a letter, including whatever a legacy code page decodes to.
_SIGNS = r"[\s!-/:-@\[-^`{-~¢£¥฿°℃℉±∞≈≤≥\u2010-\u2030\u20a0-\u20c0\u2212\uff04\uff05\uffe5]*"
_GAP = re.compile(rf"(?i){_SIGNS}(n/?a|nan|null|none|missing|inf|infinity)?{_SIGNS}|#[A-Z/0]+[!?]")
# Wider than what can be read, so that a column of "12%" or "$1,200" is not taken for labels.
# U+DCxx is the undecoded byte xx: in cp1252, thousands separators and then € and £.
_FIGURE = re.compile(
    rf"{_SIGNS}\d([\d\s.,'\u2019]|[\udca0\udc92]\d{{3}})*([eEdD][-+\u2212]?\d+)?{_SIGNS}"
    r"|-?[\udc80\udca3] ?[\d.,]+[.,]\d\d|-?[\d.,]+[.,]\d\d\s?[\udc80\udca3]"
)
_DATE = re.compile(r"\d{1,4}\.\d\d?\.\d{1,4}")
_PLAIN = r"[-+]?(\d+{0}?\d*|{0}\d+)([eE][-+]?\d+)?"
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([{1} '\u2019\xa0\u202f\udca0\udc92]\d{{3}})+({0}\d*)?"
_PLAIN_FORM = {mark: re.compile(_PLAIN.format(re.escape(mark))) for mark in ".,"}
_GROUPED_FORM = {
    mark: re.compile(_GROUPED.format(re.escape(mark), other)) for mark, other in (".,", ",.")
}


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def is_gap(cell: Cell) -> bool:
    """Empty, or a marker such as NA, NaN, ? or #DIV/0!."""
    return isinstance(cell, str) and bool(_GAP.fullmatch(cell))


def is_figure(cell: Cell) -> bool:
    """Meant as a number, whether or not it can be read as one."""
    if not isinstance(cell, str):
        return True
    return bool(_FIGURE.fullmatch(cell)) and not _DATE.fullmatch(cell.strip())


def is_word(cell: Cell) -> bool:
    return not is_figure(cell) and not is_gap(cell)


def as_text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def extent(cells: Sequence[Cell]) -> int:
    """The length of a row without its trailing blanks."""
    length = len(cells)
    while length and is_blank(cells[length - 1]):
        length -= 1
    return length


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. Thousands separators are read only once the mark is declared."""

    mark: str
    declared: bool
    takes_gaps: bool = False

    @classmethod
    def of(
        cls, cells: Iterable[Cell], declared: str | None, semicolons: bool, takes_gaps: bool = False
    ) -> "Notation":
        """The declared decimal mark, or else the one that most of the telling cells use."""
        if declared:
            return cls(declared, True, takes_gaps)
        point, comma = cls(".", True), cls(",", True)
        marked = (c for c in cells if isinstance(c, str) and ("." in c or "," in c))
        readings = {cell: (point.read(cell), comma.read(cell)) for cell in marked}
        points = sum(a is not None and b is None for a, b in readings.values())
        commas = sum(a is None and b is not None for a, b in readings.values())
        either = [cell for cell, (a, b) in readings.items() if a != b]
        # Semicolons come from countries where 1.234 can be a thousand and more.
        if semicolons and either and not points and not commas and "." in either[0]:
            raise CannotRun(
                f"{either[0]!r} could have a decimal point or a thousands separator. "
                "Name the file's decimal mark with --decimal '.' or --decimal ','."
            )
        return cls("," if commas > points else ".", False, takes_gaps)

    def read(self, cell: Cell) -> float | None:
        if not isinstance(cell, str):
            return cell
        text = cell.strip().replace("\u2212", "-")
        if self.declared and _GROUPED_FORM[self.mark].fullmatch(text):
            text = re.sub(rf"[^-\d{self.mark}]", "", text)
        if _PLAIN_FORM[self.mark].fullmatch(text):
            return float(text.replace(",", "."))
        return None

    def read_row(self, cells: list[Cell], row: int, columns: Columns) -> list[float]:
        """Read the cells of the columns in use."""
        # msgspec reads the usual spellings several times faster than float(), and as exactly.
        with suppress(msgspec.ValidationError, UnicodeEncodeError):
            usual = cells if self.mark == "." else [_swap_marks(cell) for cell in cells]
            return msgspec.convert(usual, list[float], strict=False)
        return [self.require(c, row, j, columns) for c, j in zip(cells, columns.used, strict=True)]

    def require(self, cell: Cell, row: int, j: int, columns: Columns) -> float:
        number = self.read(cell)
        if number is not None:
            return number
        is_missing = is_gap(cell) and not re.search("(?i)inf|∞", str(cell))
        if is_missing and self.takes_gaps:
            return math.nan
        if is_blank(cell):
            raise columns.bad_cell(row, j, "is empty", "Fill it in", is_gap=True)
        shown = repr(as_text(cell)[:40])
        marks = [mark for mark in ".," if Notation(mark, True).read(cell) is not None]
        if marks and not self.declared:
            options = " or ".join(f"--decimal '{mark}'" for mark in marks)
            problem = f"holds {shown}, whose decimal mark or thousands separator is unclear"
            raise columns.bad_cell(row, j, problem, f"Name the file's decimal mark with {options}")
        raise columns.bad_cell(
            row, j, f"holds {shown}, which is not a finite number", is_gap=is_missing
        )


def _swap_marks(cell: Cell) -> Cell:
    """Turn the decimal comma into a point, and make any other point unreadable."""
    return cell.replace(".", "?").replace(",", ".") if isinstance(cell, str) else cell
