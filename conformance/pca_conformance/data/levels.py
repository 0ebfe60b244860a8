"""Further rows of names under the first, as pandas writes for MultiIndex columns.

kind,a,a,b
year,2019,2020,2019    a level, which starts with a stub: its name or nothing
id,,,                  the index's name, or in a sheet a blank row
0,1.5,2.5,3.5
"""

from itertools import accumulate, takewhile

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.cells import Cell, Row, as_text, extent, is_blank, is_figure, is_word
from pca_conformance.data.columns import listing
from pca_conformance.data.names import is_level, stands_out


def with_levels(rows: list[Row], numeric: list[int]) -> tuple[int, list[str]]:
    """How many rows are certain to be header, from the first on, and the names that they give."""
    numbers, (top, *below) = [i for i, _ in rows], [cells for _, cells in rows]
    names = [as_text(cell) for cell in top]
    if len(below) < 2:
        return 1, names
    lead = next((j for j, name in enumerate(names) if j and name), 1)  # Columns of the index.
    index = [as_text(cells[lead - 1]) for cells in below]

    def has_stub(cells: list[Cell]) -> bool:
        stub, last = cells[lead - 1], index[-1]
        unnamed = is_blank(stub) and not names[lead - 1] and bool(last)
        return extent(cells) > lead and (unnamed or (is_word(stub) and is_figure(last)))

    stubs = len(list(takewhile(has_stub, below[:-1])))
    if not names[0] and extent(below[0]) == lead and is_word(index[0]) and is_figure(index[-1]):
        return 2, names  # Merged cells made titles of the upper levels.
    depth = max(stubs, 1)
    level, following = below[depth - 1], below[depth]
    named = extent(following)
    closed = named < len(top) and not any(map(is_figure, [*following, *level[:named]]))
    closed = closed and is_word(following[named - 1])
    lead = max(lead, named * closed)
    data = [j for j in numeric if j >= lead]
    groups = _unmerged([names[j] for j in data])
    likely = is_level(
        groups, [[row[j] for j in data] for row in [level, *below[depth + closed : 20]]]
    )
    gap = numbers[depth + 1] - numbers[depth] > numbers[1] - numbers[0]
    if stubs:
        certain = likely or closed or len(set(groups)) < len(groups)
        certain = certain or (not index[0] and (gap or _counts(index[depth:])))
    else:
        certain = likely and (closed or gap) and not is_figure(index[0])
    if not certain:
        return 1, names
    upper = [_unmerged(list(map(as_text, cells[lead:]))) for cells in [top, *below[: depth - 1]]]
    joined = [
        " ".join(parts).strip() for parts in zip(*upper, map(as_text, level[lead:]), strict=True)
    ]
    return 1 + depth + closed, [""] * lead + joined


def doubt(names: list[str], rows: list[Row], used: list[int], header: bool | None) -> list[str]:
    """Stop at a first row of data that is likely to be a level, and remark on one that may be."""
    number, first = rows[0]
    numbers = [[cells[j] for j in used] for _, cells in rows[:20]]
    groups = _unmerged([names[j] for j in used])
    if not all(map(is_figure, numbers[0])):
        return []
    likely = is_level(groups, numbers)
    if likely and not header:
        raise CannotRun(
            f"row {number} ({listing(map(as_text, numbers[0]))}) could be a second row of column "
            "names. Delete it, or pass --header if it is data under a single row of names."
        )
    stub = not names[0] and is_blank(first[0]) and not is_blank(rows[-1][1][0])
    if likely or stub or stands_out(numbers) or len(set(groups)) < len(groups):
        return [f"row {number} is read as data: delete it if it holds names"]
    return []


def _unmerged(names: list[str]) -> list[str]:
    return [*accumulate(names, lambda left, name: name or left, initial="")][1:]


def _counts(index: list[str]) -> bool:
    return index == [str(i) for i in range(len(index))]
