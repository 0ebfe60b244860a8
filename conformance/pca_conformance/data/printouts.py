"""Find the tables of a PCA in a file or sheet, as R, SPSS and Excel export them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.cells import Cell, Notation, as_text, is_blank, is_figure, is_word
from pca_conformance.data.dataset import require_size

# The labels of a row or column that is an output by itself. No name means that it repeats one.
_SUMMARIES = {
    r"cum.*|h2|u2|com|communalit.*|uniqueness.*|proportion explained|difference": "",
    r"standard deviations?|sdev": "sdev",
    r"(proportion|percent(age)?|%)( of)?( var(iance)?)?( explained)?|variance.percent": "explained",
    r"eigenvalues?|ss loadings|variances?|total": "eigenvalues",
}
# What SPSS prints beside the PCA itself.
_OTHER_TABLES = re.compile(
    r"communalit|correlation|covariance|descriptive|kmo|transformation|score coefficient", re.I
)


@dataclass
class _Block:
    """Rows of numbers that follow each other, with the words above them."""

    title: str
    header: dict[int, str]
    labels: list[str] = field(default_factory=list)
    rows: list[dict[int, Cell]] = field(default_factory=list)

    @property
    def is_of_the_pca(self) -> bool:
        return sum(map(len, self.rows)) > 1 and not _OTHER_TABLES.search(self.title)

    def goes_on(self, label: str, figures: dict[int, Cell], variables: Sequence[str]) -> bool:
        """Whether a row after an empty one has the same columns, and a new label of like kind."""
        is_alike = (label in variables) == (self.labels[-1] in variables)
        is_new = bool(label and self.labels[-1]) and label not in self.labels
        return is_alike and is_new and figures.keys() == self.rows[-1].keys()


def tables(
    pages: Iterable[tuple[str, Iterable[list[Cell]]]], variables: Sequence[str]
) -> dict[str, NDArray[Any]]:
    """By title, or else by the name of the sheet or file."""
    found: dict[str, NDArray[Any]] = {}
    for page, rows in pages:
        for block in _blocks(page, rows, variables):
            for name, values in _arrays(block, variables):
                # SPSS repeats the eigenvalues that it kept, further to the right.
                if name not in found or name not in _SUMMARIES.values():
                    found[f"{name} ({len(found) + 1})" if name in found else name] = values
    return found


def _blocks(page: str, rows: Iterable[list[Cell]], variables: Sequence[str]) -> Iterator[_Block]:
    block, cells_read, after_gap = _Block(page, {}), 0, False
    for cells in rows:
        if all(map(is_blank, cells)):
            after_gap = True
            continue
        figures = {j: cell for j, cell in enumerate(cells) if is_figure(cell)}
        words = {j: as_text(cell) for j, cell in enumerate(cells) if is_word(cell)}
        require_size(cells_read := cells_read + len(figures))
        label = next(
            (word for word in words.values() if word in variables), " ".join(words.values())
        )
        if block.rows and (
            (words and not figures) or (after_gap and not block.goes_on(label, figures, variables))
        ):
            yield from [block] * block.is_of_the_pca
            block = _Block(page, {})
        after_gap = False
        if figures and (block.rows or len(figures) < 2 or not _counts(list(figures.values()))):
            block.labels.append(label)
            block.rows.append(figures)
        if words and not figures:
            # A lone word over the numbers names their column; one at the margin is a title.
            if list(words) == [0]:
                block.title = words[0]
            else:
                block.header = words
    yield from [block] * block.is_of_the_pca


def _counts(cells: Sequence[Cell]) -> bool:
    """Whether they number the components or the rows, from 0 or from 1."""
    texts = list(map(as_text, cells))
    return any(texts == [str(i + first) for i in range(len(texts))] for first in (0, 1))


def _summary(label: str) -> str | None:
    return next(
        (name for each, name in _SUMMARIES.items() if re.fullmatch(each, label, re.I)), None
    )


def _arrays(block: _Block, variables: Sequence[str]) -> Iterator[tuple[str, NDArray[Any]]]:
    sample = (cell for row in islice(block.rows, 1000) for cell in row.values())
    notation = Notation.of(sample, None, semicolons=False)

    def numbers(cells: Iterable[Cell]) -> list[float]:
        read = [(cell, notation.read(cell)) for cell in cells]
        if unread := [cell for cell, number in read if number is None]:
            raise CannotRun(f"{block.title!r} holds {unread[0]!r}, which is not a plain number.")
        return [number for _, number in read if number is not None]

    labels: list[str] = []
    rows: list[dict[int, Cell]] = []

    def is_sum(row: dict[int, Cell]) -> bool:
        """A sheet's own total of the rows above, unlike SPSS's "Total", holds no eigenvalues."""
        above = [numbers(each.values()) for each in rows if each.keys() == row.keys()]
        return len(above) > 1 and np.allclose(np.sum(above, axis=0), numbers(row.values()))

    for label, row in zip(block.labels, block.rows, strict=True):
        name = None if label in variables else _summary(label)
        if name is None:
            labels.append(label)
            rows.append(row)
        elif name and not is_sum(row):
            yield name, np.array(numbers(row.values()))
    columns = sorted({j for row in rows for j in row})
    if len(columns) > 1 and len(rows) > 1 and _counts([row.get(columns[0], "") for row in rows]):
        del columns[0]
    for j in list(columns):
        header = block.header.get(j, "")
        if header not in variables and (name := _summary(header)) is not None:
            columns.remove(j)
            if name:
                yield name, np.array(numbers(row[j] for row in rows if j in row))
    if not columns:
        return
    if any(j not in row for row in rows for j in columns):
        raise CannotRun(
            f"{block.title!r} has empty cells. If small loadings were suppressed, export the "
            "table again with all of them."
        )
    if sorted(labels) == sorted(variables) and len(set(labels)) == len(labels):
        rows = [rows[labels.index(variable)] for variable in variables]
    yield block.title, np.array([numbers(row[j] for j in columns) for row in rows])
