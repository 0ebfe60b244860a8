"""CSV, TSV and text in columns, such as MATLAB's `save -ascii` writes."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import msgspec
import numpy as np

from pca_conformance.core.errors import CannotRun
from pca_conformance.data.cells import Cell, is_figure
from pca_conformance.data.dataset import Request, Table, require_size
from pca_conformance.data.mat import refuse_octave_formats
from pca_conformance.data.rows import read_rows

MAX_BYTES = 3_000_000_000
_CHUNK = 4_000_000  # Characters; also the longest row.
_LABEL = re.compile(r' *"[^"]*"|[^"]*')
_NUMBERS = msgspec.json.Decoder(list[float])  # Exact, and far faster than np.loadtxt.


def read(request: Request) -> Table:
    with _opened(request.path) as file:
        lines = _first_lines(file)
        body = lines[len(lines) // 2 :]
        separator = _separator(body)
        if separator == "," and _may_be_one_column(lines):
            separator = _by_decimal_mark(body[0], request.decimal)
        width = len(_split(body[-1], separator)) if body else 0
        require_size(width * _count_lines(request.path, "\r" if file.newlines == "\r" else "\n"))
        file.seek(0)
        read_on = partial(_rows, enumerate(file, 1), separator)
        return read_rows(read_on, request, semicolons=separator == ";")


def pages(path: Path) -> Iterator[tuple[str, Iterator[list[Cell]]]]:
    """All rows as they are, under the file's name."""
    with _opened(path) as file:
        lines = [line for line in _first_lines(file) if re.search(r"\d[.,]\d|\d\W*$", line)]
        file.seek(0)
        yield path.stem, _rows(enumerate(file, 1), _separator(lines), None)


def _opened(path: Path) -> TextIO:
    if path.stat().st_size > MAX_BYTES:
        raise CannotRun(f"it is over the limit of {MAX_BYTES:,} bytes for text. Save it as .npy.")
    with path.open("rb") as binary:
        start = binary.read(1024)
    refuse_octave_formats(start)
    # Numbers are ASCII, so bytes of another code page can only garble names and labels.
    # Escaping the bytes keeps different names different.
    return path.open(encoding=json.detect_encoding(start), errors="surrogateescape")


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


def _count_lines(path: Path, end: str) -> int:
    """On the bytes, since decoding would cost a third as much as parsing."""
    with path.open("rb") as file:
        chunks = (np.frombuffer(chunk, "u1") for chunk in iter(lambda: file.read(2**18), b""))
        return sum(int(np.count_nonzero(chunk == ord(end))) for chunk in chunks)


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


def _rows(
    lines: Iterator[tuple[int, str]], separator: str, mark: str | None
) -> Iterator[list[Any]]:
    """Given the decimal mark, a line of plain numbers is parsed whole, as a JSON array."""
    # Any other point or comma is made unreadable, which leaves its line to the csv module.
    as_json = str.maketrans({".": "?", ",": "?", mark or ".": ".", separator: ","})
    for number, line in lines:
        if separator == " ":
            line = line.strip().replace("\t", " ")
        if mark:
            plain = " ".join(filter(None, line.split(" "))) if separator == " " else line
            plain = plain if (separator, mark) == (",", ".") else plain.translate(as_json)
            with suppress(msgspec.DecodeError, UnicodeEncodeError):
                yield _NUMBERS.decode(f"[{plain}]")
                continue
            # So is the rest of a line that starts with a label.
            label, _, rest = line.partition(separator)
            if separator != " " and _LABEL.fullmatch(label) and rest.strip():
                rest = rest if (separator, mark) == (",", ".") else rest.translate(as_json)
                with suppress(msgspec.DecodeError, UnicodeEncodeError):
                    yield [label.lstrip(" ").strip('"'), *_NUMBERS.decode(f"[{rest}]")]
                    continue
        if separator == " ":  # A comment stays one cell at its mark, as it does before a comma.
            line = re.sub(r"^([#%]+) +(\S+)", r'"\1 \2"', line)
        record = chain([line], (more for _, more in lines))  # A quoted cell can span lines.
        try:
            yield next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise CannotRun(f"the quotes from line {number} on do not pair up ({error}).") from None
