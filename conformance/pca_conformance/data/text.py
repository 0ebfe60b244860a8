"""CSV, TSV and text in columns, such as MATLAB's `save -ascii` writes."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.cells import Cell, is_figure
from pca_conformance.data.dataset import Request, Table, require_size
from pca_conformance.data.mat import refuse_octave_formats
from pca_conformance.data.rows import read_rows

MAX_BYTES = 3_000_000_000
_CHUNK = 4_000_000  # Characters; also the longest row.


def read(request: Request) -> Table:
    size = request.path.stat().st_size
    if size > MAX_BYTES:
        raise CannotRun(f"it is over the limit of {MAX_BYTES:,} bytes for text. Save it as .npy.")
    with request.path.open("rb") as binary:
        start = binary.read(1024)
    refuse_octave_formats(start)
    # Numbers are ASCII, so bytes of another code page can only garble names and labels.
    # Escaping the bytes keeps different names different.
    with request.path.open(encoding=json.detect_encoding(start), errors="surrogateescape") as file:
        lines = _first_lines(file)
        body = lines[len(lines) // 2 :]
        separator = _separator(body)
        if separator == "," and _may_be_one_column(lines):
            separator = _by_decimal_mark(body[0], request.decimal)
        _require_size(file, len(_split(body[-1], separator)) if body else 0)
        return read_rows(_rows(file, separator), request, semicolons=separator == ";")


def _first_lines(file: TextIO) -> list[str]:
    chunk = file.read(_CHUNK)
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", chunk[:1000])) > 5:
        raise CannotRun(
            "it is not text. The other formats read are .xlsx, .npy, .npz, .mat and .parquet."
        )
    if len(chunk) == _CHUNK and "\n" not in chunk:
        raise CannotRun(f"its first row is over the limit of {_CHUNK:,} characters.")
    whole_lines = chunk[: chunk.rindex("\n")] if len(chunk) == _CHUNK else chunk
    return [line for line in whole_lines.split("\n", 200)[:200] if line.strip(" \t,;")][:60]


def _require_size(file: TextIO, width: int) -> None:
    file.seek(0)
    rows = 0
    while chunk := file.read(_CHUNK):
        rows += chunk.count("\n")
        require_size(rows * width)
    file.seek(0)


def _separator(lines: list[str]) -> str:
    """The first candidate that splits most lines and sets a number apart.

    csv.Sniffer goes by the frequency of characters alone, so it splits 1,5;2,5 at the commas.
    """
    for separator in "\t;|,":
        split = [cells for line in lines if len(cells := _split(line, separator)) > 1]
        if 2 * len(split) >= len(lines) and any(is_figure(c) for cells in split for c in cells):
            spaced = separator == "," and all(map(_has_spaced_decimal_commas, lines))
            return " " if spaced else separator
    return " "


def _has_spaced_decimal_commas(line: str) -> bool:
    words = line.split()
    with_comma = (word for word in words if "," in word)
    return len(words) > 1 and all(re.fullmatch(r"[-+]?\d+,\d[-+\deE]*", w) for w in with_comma)


def _may_be_one_column(lines: list[str]) -> bool:
    """Whether lines such as 1,234 or 3,05 may each be one number, not two integers."""
    if not all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines[1:]):
        return False
    if "," not in lines[0]:
        return True
    tails = [line.partition(",")[2] for line in lines]
    odd = all(len(tail) == 3 for tail in tails) or any(re.match(r"0\d", tail) for tail in tails)
    return odd and is_figure(lines[0])


def _by_decimal_mark(line: str, decimal: str | None) -> str:
    if decimal is None:
        raise CannotRun(
            f"a line such as {line!r} could be one number or two. "
            "Pass --decimal ',' for one column, or --decimal '.' for two."
        )
    return " " if decimal == "," else ","


def _split(line: str, separator: str) -> list[str]:
    # Quoted cells count as numbers here only so that this trial split cannot fail.
    return line.split() if separator == " " else re.sub(r'"[^"]*"', "0", line).split(separator)


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[Cell]]:
    if separator == " ":
        # A comment stays one cell at its mark, as it does before a comma.
        lines = (re.sub(r"^([#%]+) +(\S+)", r'"\1 \2"', _spaced(line)) for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield cells  # type: ignore[misc]
            start = reader.line_num + 1
    except csv.Error as error:
        raise CannotRun(f"the quotes from line {start} on do not pair up ({error}).") from error


def _spaced(line: str) -> str:
    return line.strip().replace("\t", " ")
