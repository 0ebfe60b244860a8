import datetime

import openpyxl
import pandas as pd
import pytest

from pca_conformance.core.errors import CannotRun
from pca_conformance.data import read_matrix

X = [[1.5, 0.1], [-2, 1e-300], [7, 1054.5]]
TABLE = [["name", "a", "b"], ["Ann", *X[0]], ["Bob", *X[1]], ["Cy", *X[2]]]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "BOOK.XLSX")
        return str(tmp_path / "BOOK.XLSX")

    return save


def placed(table):
    """Under a title, and away from the corner."""
    return [[], [None, "Survey"], [], *([None, *row] for row in table)]


def test_a_table_under_a_title(workbook):
    data = read_matrix(workbook(data=placed(TABLE)))
    assert data.X.tolist() == X
    assert data.summary.endswith("title row 2, column A (empty), column B 'name' (labels)")


@pytest.mark.parametrize("cell", [None, "#DIV/0!", "n/a", True, datetime.date(2024, 5, 1)])
def test_a_bad_cell_is_named_as_the_spreadsheet_shows_it(workbook, cell):
    with pytest.raises(CannotRun, match="row 8, column D 'b'"):
        read_matrix(workbook(data=placed([*TABLE, ["Di", 3, cell]])))


def test_numbers_stored_as_text_and_dates(workbook):
    day = datetime.date(2024, 5, 1)
    rows = [["day", "a", "b"], [day, "1,5", 0.1], [day, "-2", 1e-300], [day, 7, "1054,5"]]
    assert read_matrix(workbook(data=rows)).X.tolist() == X


def test_years_as_names(workbook):
    path = workbook(data=[["name", 2019, 2020], *TABLE[1:]])
    with pytest.raises(CannotRun, match="--header"):
        read_matrix(path)
    assert read_matrix(path, header=True).columns == ("2019", "2020")


def test_the_only_sheet_with_numbers_is_taken(workbook):
    data = read_matrix(workbook(notes=[["Read me"]], blank=[], data=TABLE))
    assert (data.name, data.X.tolist()) == ("BOOK.XLSX:data", X)
    assert "sheet 'notes', 'blank'" in data.summary


def test_several_sheets_need_a_name(workbook):
    path = workbook(first=[[5, 1], [3, 9]], second=TABLE)
    with pytest.raises(CannotRun, match=r"'first', 'second'.*BOOK\.XLSX:first"):
        read_matrix(path)
    with pytest.raises(CannotRun, match="Did you mean 'second'"):
        read_matrix(path + ":secnd")
    assert read_matrix(path + ":second").X.tolist() == X


@pytest.mark.parametrize("names", [None, ["a", "b"]])
def test_pandas_index_is_left_out(tmp_path, names):
    pd.DataFrame(X, columns=names).to_excel(tmp_path / "frame.xlsx")
    assert read_matrix(str(tmp_path / "frame.xlsx")).X.tolist() == X
