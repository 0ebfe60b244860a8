"""Find where the data of a text file or sheet starts: titles, then column names, then rows."""

import re
from dataclasses import dataclass
from itertools import dropwhile
from statistics import mode

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.cells import Cell, Row, as_text, extent, is_blank, is_figure, is_word
from pca_conformance.data.columns import listing
from pca_conformance.data.levels import with_levels
from pca_conformance.data.names import stands_out

_RULE = re.compile(r"[#%]+$|[-=*`]{3}")


@dataclass(frozen=True)
class Heading:
    """Counts of leading rows, and a name for each column ("" where there is none)."""

    titles: int
    header_rows: int
    names: list[str]


def find_heading(sample: list[Row], header: bool | None) -> Heading:
    """Judge the first rows of a file, blank ones removed, by the later ones among them."""
    body = [cells for _, cells in sample[len(sample) // 2 :]]
    width = mode(len(cells) for cells in reversed(body))
    by_column = zip(*(padded(cells, width) for cells in body), strict=True)
    numeric = [j for j, cells in enumerate(by_column) if any(map(is_figure, cells))]
    if not numeric:
        raise CannotRun("it has no numeric column.")
    start = _count_titles(sample, numeric)
    number, top = sample[start]
    below = [padded(cells, width) for _, cells in sample[start + 1 :]]
    commented = _is_comment(top)
    top = _uncommented(top)
    all_words = any(map(is_word, top)) and not any(map(is_figure, top))
    filled, usual = extent(top), max(map(extent, body))

    if header is False:
        return Heading(start + (commented or (all_words and filled != usual)), 0, [""] * width)
    if len(top) < usual and filled == usual - 1 and (header or _has_row_names(top, below)):
        top = ["", *top]  # R's write.table gives its row names no heading.
    elif (all_words or commented) and (len(top) < usual or filled > width):
        if commented:
            return Heading(start + 1, 0, [""] * width)
        raise CannotRun(
            f"row {number} has {filled} names but the rows below have {usual} cells. Pass "
            "--no-header to leave that row out, or --header if the first column holds row names."
        )
    elif len(top) == usual - 1:
        raise CannotRun(
            f"row {number} has {len(top)} of {usual} cells. Complete it, or pass --header if it "
            "names the columns and the first column holds row names."
        )
    elif not (header or commented or _is_header(number, padded(top, width), below, numeric)):
        return Heading(start, 0, [""] * width)
    rows = [(i, padded(cells, width)) for i, cells in [(number, top), *sample[start + 1 :]]]
    return Heading(start, *with_levels(rows, numeric))


def padded(cells: list[Cell], width: int) -> list[Cell]:
    return [*cells[:width], *[""] * (width - len(cells))]


def _is_comment(cells: list[Cell]) -> bool:
    return bool(re.match(r"[#%]+ +\S", str(cells[0])))


def _uncommented(cells: list[Cell]) -> list[Cell]:
    return [str(cells[0]).lstrip("#% "), *cells[1:]] if _is_comment(cells) else cells


def _count_titles(sample: list[Row], numeric: list[int]) -> int:
    rows = [cells for _, cells in sample]
    start = 0
    while start + 1 < len(rows) and _is_title(rows[start], rows[start + 1], numeric):
        start += 1
    # Above a complete row of names anything shorter is a title, even if it holds a number.
    named = numeric[1:] or numeric
    for i, cells in enumerate(rows[start:], start):
        if len(cells) > named[-1] and not any(is_blank(cells[j]) for j in named):
            return i if all(is_word(cells[j]) for j in named) else start
    return start


def _is_title(cells: list[Cell], following: list[Cell], numeric: list[int]) -> bool:
    if _is_comment(cells):
        return _is_comment(following) or len(cells) == 1 or not any(map(is_figure, following))
    filled = [j for j, cell in enumerate(cells) if not is_blank(cell)]
    if len(filled) > 1 or not (is_word(cells[filled[0]]) or _RULE.match(str(cells[0]))):
        return False
    if filled in (numeric, numeric[1:]):  # The only column's name, unless a name follows.
        return not any(map(is_figure, following)) or len(cells) < extent(following)
    # A lone word above labels may be a label whose numbers are missing.
    return len(cells) == 1 or filled[0] in numeric or not any(map(is_figure, following))


def _has_row_names(top: list[Cell], below: list[list[Cell]]) -> bool:
    first = [as_text(cells[0]) for cells in below]
    counted = any(first == [str(i + base) for i in range(len(first))] for base in (0, 1))
    return any(map(is_word, top)) and (counted or all(map(is_word, first)))


def _is_header(number: int, top: list[Cell], below: list[list[Cell]], numeric: list[int]) -> bool:
    cells = [top[j] for j in numeric]
    if not any(map(is_figure, cells)):
        return any(map(is_word, cells))
    texts = [as_text(cell) for cell in top]
    if texts[:3] == ["", "0", "1"] and texts[1:] == [str(j) for j in range(len(top) - 1)]:
        return True  # pandas' default names, after the unnamed index.
    if words := [j for j in numeric if is_word(top[j])]:
        raise CannotRun(
            f"row {number}, column {words[0] + 1} holds {texts[words[0]]!r} among numbers. "
            "Correct it, or pass --header if that row names the columns."
        )
    index = list(dropwhile(is_blank, (cells[0] for cells in [top, *below])))
    if not texts[0] and index and not any(map(is_blank, index)):
        raise CannotRun(
            f"row {number}, column 1 is empty. Fill it in, or pass --header if that row names "
            "the columns."
        )
    if stands_out([[row[j] for j in numeric] for row in [top, *below]]):
        raise CannotRun(
            f"row {number} ({listing(map(as_text, cells))}) could be column names or data. "
            "Pass --header or --no-header."
        )
    return False
