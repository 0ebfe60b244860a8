import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pca_conformance.core.errors import CannotRun
from pca_conformance.data import read_matrix

X = [[1.5, -20.25, 31], [1.75, 8.5, 45], [0.5, 1054.5, 28]]
BARE = "1.5,-20.25,31\n1.75,8.5,45\n0.5,1054.5,28\n"
NAMED = "a,b,c\n" + BARE
LABELLED = "name,a,b,c\nAnn,1.5,-20.25,31\nBob,1.75,8.5,45\nCy,0.5,1054.5,28\n"
SPACED = BARE.replace(",", " ")
GERMAN = LABELLED.replace(",", ";").replace(".", ",")


def with_first_column(header, *cells, separator=","):
    rows = [f"{cell},{row}" for cell, row in zip(cells, BARE.split(), strict=True)]
    return "\n".join([header, *rows]).replace(",", separator)


WAYS_TO_SAVE = {
    "bare": (BARE, "nothing"),
    "header": (NAMED, "nothing"),
    "sodium": ("Na,K,Mg\n" + BARE, "nothing"),
    "labels": (LABELLED, "column 1 'name' (labels)"),
    "labels, no header": (LABELLED.partition("\n")[2], "column 1 (labels)"),
    "labels with a gap": (LABELLED.replace("Bob", "NA"), "column 1 'name' (labels)"),
    "labels with separators": (LABELLED.replace("Bob", '"B;o,b\t\n2"'), "'name' (labels)"),
    "labels with spaces": (with_first_column("n,a,b,c", "Run 1 a", "Run 2 a", "Run 3 a"), "'n'"),
    "labels with underscores": (with_first_column("n,a,b,c", "1_1", "1_2", "2_1"), "'n' (labels)"),
    "dates": (with_first_column("d,a,b,c", "01.02.2024", "2024-02-02", "3/2/24"), "'d' (labels)"),
    "crlf": (LABELLED.replace("\n", "\r\n"), "'name'"),
    "cr": (LABELLED.replace("\n", "\r"), "'name'"),
    "tabs": (LABELLED.replace(",", "\t"), "'name'"),
    "bars": (LABELLED.replace(",", "|"), "'name'"),
    "semicolons": (LABELLED.replace(",", ";"), "'name'"),
    "space after comma": (LABELLED.replace(",", ", "), "'name'"),
    "all quoted": ('"' + NAMED.strip().replace(",", '","').replace("\n", '"\n"') + '"', "nothing"),
    "decimal commas": (GERMAN, "decimal commas"),
    "decimal commas, bare": (BARE.replace(",", ";").replace(".", ","), "decimal commas"),
    "decimal commas, tabs": (GERMAN.replace(";", "\t"), "decimal commas"),
    "decimal commas, spaces": (SPACED.replace(".", ","), "decimal commas"),
    "decimal commas, quoted": ('"1,5","-20,25",31\n"1,75","8,5",45\n"0,5","1054,5",28', "commas"),
    "other spellings": ("+1.5,\u221220.25,31.\n175E-2 ,8.5,045\n.5,1054.5,28", "nothing"),
    "full-width digits": (BARE.replace("31", "\uff131").replace("45", "\uff145"), "nothing"),
    "aligned": ("   1.5e+00  -2.025e+01\t3.1e+01 \n 1.75 8.5 45\n 0.5   1054.5 28\n", "nothing"),
    "blank rows": ("\n" + NAMED.replace("45\n", "45\n \n,,\n") + ",,\n\n", "blank row 5, 6"),
    "trailing separator": (NAMED.replace("\n", ",\n"), "column 4 (empty)"),
    "trailing separator in data": ("a,b,c\n" + BARE.replace("\n", ",\n"), "column 4 (empty)"),
    "title": ("Survey\n\n" + LABELLED, "title row 1,"),
    "padded title": ("Survey,,,\n,,,\n" + LABELLED, "title row 1,"),
    "title, no header": ("Survey,,\n" + BARE, "title row 1"),
    "export details": ("Exported,2024-01-02\nRows,3\n" + LABELLED, "title row 1, 2,"),
    "group names": (",size,,other\n" + LABELLED, "title row 1,"),
    "sep line": ("sep=;\n" + GERMAN, "title row 1,"),
    "comments": ("# 3 by 3\n#\n% a b c\n" + SPACED, "title row 1, 2"),
    "comment of numbers": ("# 3 3\n" + SPACED, "title row 1"),
    "pandas index": (with_first_column(",a,b,c", 7, 3, 9), "column 1 (index)"),
    "pandas defaults": (with_first_column(",0,1,2", 0, 1, 2), "column 1 (index)"),
    "pandas twice": (with_first_column("Unnamed: 0,a,b,c", 0, 1, 2), "(index)"),
    "write.csv": (with_first_column('"","a","b","c"', '"1"', '"2"', '"3"'), "(index)"),
    "write.table": (with_first_column('"a","b","c"', '"1"', '"2"', '"3"', separator=" "), "index"),
    "write.table, names": (with_first_column("a,b,c", "x", "y", "z", separator="\t"), "(index)"),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_ways_to_save_give_the_same_matrix(saved, way):
    text, said = WAYS_TO_SAVE[way]
    data = read_matrix(saved(text))
    assert data.X.tolist() == X
    assert "read 3 x 3" in data.summary
    assert said in data.summary.partition("left out")[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [BARE, LABELLED.replace("Ann", "Zoë").replace(",", "\t")])
def test_encodings(saved, encoding, text):
    assert read_matrix(saved(text, "DATA.TXT", encoding)).X.tolist() == X


CODE_PAGES = {
    "gbk": "身高 体重 年龄 台",
    "big5": "身高 體重 年齡 甲",
    "cp932": "身長 ソ 年齢 表",
    "cp949": "키 체중 나이 가",
    "cp1251": "рост вес возраст Я",
    "cp866": "рост вес возраст Я",
    "koi8-r": "рост вес возраст Я",
    "cp1253": "ύψος βάρος ηλικία Ω",
    "cp1256": "طول وزن عمر ب",
    "cp874": "สูง หนัก อายุ ก",
    "mac-roman": "é à ü Ø",
}


@pytest.mark.parametrize("encoding", CODE_PAGES)
@pytest.mark.parametrize("label", ["{word}", "{word}{i}", "{i}{word}", "{i}{word}{i}"])
@pytest.mark.parametrize("separator", ",;\t ")
def test_names_and_labels_in_a_legacy_code_page(saved, encoding, label, separator):
    *names, word = CODE_PAGES[encoding].split()
    labels = [label.format(word=word, i=i) for i in range(3)]
    text = with_first_column(",".join([word, *names]), *labels, separator=separator)
    data = read_matrix(saved(text, encoding=encoding))
    assert data.X.tolist() == X
    assert data.summary.endswith("(labels)")
    assert "".join(data.columns).encode("utf-8")  # Reports can hold the names.


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("amount", ["5,00 €", "£5.25"])
def test_amounts_of_money_are_not_taken_for_labels(saved, encoding, amount):
    with pytest.raises(CannotRun, match="row 2, column 2 'b'"):
        read_matrix(saved(f"a;b\n1;{amount}\n2;{amount}\n", encoding=encoding))


def test_a_thousands_separator_in_a_legacy_code_page(saved):
    path = saved(GERMAN.replace("1054", "1\xa0054"), encoding="cp1252")
    assert read_matrix(path, decimal=",").X.tolist() == X


def test_a_no_break_space_does_not_separate_columns(saved):
    path = saved("a\n" + "1\xa0054,5\n2\xa0000,5\n" * 600)
    assert read_matrix(path, decimal=",").X.tolist() == [[1054.5], [2000.5]] * 600


def test_dataset_describes_itself(saved):
    data = read_matrix(saved("Survey\n" + LABELLED))
    assert (data.name, data.columns) == ("data.csv", ("a", "b", "c"))
    assert data.summary == (
        "data.csv: read 3 x 3 (float64), columns 'a', 'b', 'c'; "
        "left out title row 1, column 1 'name' (labels)"
    )


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("index", [True, False])
def test_files_from_pandas_and_numpy(tmp_path, separator, index):
    values = np.random.default_rng(0).normal(size=(30, 3))
    path = tmp_path / "data.txt"
    pd.DataFrame(values, columns=["a", "b c", "d"]).to_csv(path, sep=separator, index=index)
    assert np.array_equal(read_matrix(str(path)).X, values)
    np.savetxt(path, values, delimiter=separator, header=separator.join("abc") if index else "")
    data = read_matrix(str(path))
    assert np.array_equal(data.X, values)
    assert data.columns == tuple("abc" if index else "123")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(
    st.floats(-1e300, 1e300).flatmap(lambda x: st.sampled_from([repr(x), f"{x:.18e}", f"{x:f}"]))
    | st.integers(-(10**30), 10**30).map(str)
)
def test_numbers_are_rounded_correctly(saved, number):
    assert read_matrix(saved(f"a,b\n{number},1.5\n2,3\n")).X[0, 0] == float(number)


@pytest.mark.parametrize("cell", ["", "NA", "NaN", "-inf", "1e999", "8.5x", "#DIV/0!", "?", "8_5"])
@pytest.mark.parametrize(("old", "row"), [("-20.25", 3), ("8.5", 4), ("1054.5", 5)])
def test_a_bad_cell_is_named(saved, cell, old, row):
    with pytest.raises(CannotRun, match=f"row {row}, column 3 'b' "):
        read_matrix(saved("Survey\n" + LABELLED.replace(old, cell)))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("separator", "mark"), [",.", ";.", ";,", "\t,", " .", " ,", "|."])
def test_rows_far_down_are_read_exactly(saved, separator, mark, end):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1200, 3)) * 10.0 ** rng.integers(-300, 300, size=(1200, 3))
    lines = ["a b c", *(" ".join(map(repr, row)) for row in values.tolist())]
    lines += ['+1 .5 "3"', "", "9007199254740993 2 123456789012345678901234567890"]
    text = end.join(lines).replace(".", mark).replace(" ", separator)
    data = read_matrix(saved(text))
    assert data.X.tolist() == [*values.tolist(), [1, 0.5, 3], [2**53, 2, 1.2345678901234568e29]]
    assert "blank row 1203" in data.summary


@pytest.mark.parametrize(
    ("usual", "last", "cause"),
    [
        *(("1.5,2", f"1,{cell}", "column 2") for cell in ["", "true", "null", "[2]", "1e999"]),
        ("1.5,2", "1", "column 2 is missing"),
        ("1.5,2", "1,2,3", "has 3 cells"),
        ("1.5;2", "1,2", "column 2 is missing"),
        ("1.5;2", "1;2,5", "holds '2,5'"),
        ("1,5;2", "1;2.5", "holds '2.5'"),
    ],
)
def test_a_bad_row_far_down_is_named(saved, usual, last, cause):
    with pytest.raises(CannotRun, match=f"row 1201.*{cause}"):
        read_matrix(saved(f"{usual}\n" * 1200 + last))


REFUSED = {
    "gap in the first row": (BARE.replace("-20.25", ""), "row 1, column 2 is empty"),
    "gap in the corner": (BARE.replace("1.5", ""), "row 1, column 1 is empty"),
    "typo in the first row": (BARE.replace("31", "3l"), "row 1, column 3 holds '3l'"),
    "first row all NA": ("NA,NA,NA\n" + BARE, "row 1, column 1 holds 'NA'"),
    "first sample empty": ("Al,,,\n" + LABELLED.partition("\n")[2], "row 1, column 2 is empty"),
    "column all NA": ("a,b\n1,NA\n2,NA\n", "row 2, column 2 'b' holds 'NA'"),
    "mostly words": ("a,b\n1,low\n2,low\n3,7\n", "row 2, column 2 'b' holds 'low'"),
    "number far down": ("a,b\n" + "1.5,\n" * 1500 + "2,3\n", "row 2, column 2 'b' is empty"),
    "typo far down": ("a,b\n" + "1,2\n" * 1500 + "2,x\n", "row 1502, column 2 'b'"),
    "percentages": ("a,b\n1,5%\n2,7%\n", "row 2, column 2 'b' holds '5%'"),
    "units row": (NAMED.replace("c\n", "c\nm,kg,s\n"), "row 2, column 1 'a' holds 'm'"),
    "short row": (NAMED.replace(",45", ""), "row 3, column 3 'c' is missing"),
    "long row": (NAMED.replace("-20.25", "-20,25"), "row 2 has 4 cells"),
    "unquoted decimal commas": ("a,b\n1,5,2,5\n3,5,4,5\n", "row 1 has 2 names"),
    "open quote": (LABELLED.replace("Bob", '"Bob'), "quotes from line 3"),
    "mixed marks": (GERMAN.replace("8,5", "8.5"), "row 3, column 3 'b' holds '8.5'"),
    "totals": (LABELLED + "Total,3.75,1042.75,104\n", r"row 5 \('Total'\)"),
    "one row": ("a,b\n1,2\n", "at least 2 rows"),
    "only a header": ("a,b\n", "no numeric column"),
    "only words": ("a,b\nx,y\nz,w\n", "no numeric column"),
    "only blanks": ("\n \n", "no data"),
    "empty": ("", "empty"),
    "binary": ("\x1f\x08\0\0\0\0\0\x03", "not text"),
    "octave": ("# Created by Octave\n# name: X\n# type: matrix\n 1 2\n 3 4\n", "-v7"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_cause(saved, case):
    text, cause = REFUSED[case]
    with pytest.raises(CannotRun, match=cause):
        read_matrix(saved(text))


def test_unlabelled_totals_are_pointed_out(saved):
    assert "row 5 is the sum" in read_matrix(saved(NAMED + "3.75,1042.75,104\n")).summary


@pytest.mark.parametrize("top", ["0,1,2", "1,2,3", "2019,2021,2020", "400.5,402.5,404.5", "1,5,24"])
def test_a_header_of_numbers_needs_an_option(saved, top):
    path = saved(f"{top}\n{BARE}")
    with pytest.raises(CannotRun, match="--header or --no-header"):
        read_matrix(path)
    assert read_matrix(path, header=True).X.tolist() == X
    assert read_matrix(path, header=False).X.tolist() == [[*map(float, top.split(","))], *X]


@pytest.mark.parametrize(
    "rows",
    [[[1, 2, 3], [4, 5, 6], [7, 8, 10]], [[0, 0], [1, 1], [2, 0]], [[-1, -1, 1], [-2, -1, 2]]],
)
def test_small_integer_matrices_need_no_option(saved, rows):
    text = "\n".join(",".join(map(str, row)) for row in rows)
    assert read_matrix(saved(text)).X.tolist() == rows


def test_a_short_first_row_is_a_title_or_names_without_the_index(saved):
    path = saved("My data\n7 1.5 2\n3 2.5 4\n")
    with pytest.raises(CannotRun, match="--no-header"):
        read_matrix(path)
    assert read_matrix(path, header=False).X.tolist() == [[7, 1.5, 2], [3, 2.5, 4]]
    assert read_matrix(path, header=True).X.tolist() == [[1.5, 2], [2.5, 4]]


@pytest.mark.parametrize(
    ("text", "with_point", "with_comma"),
    [
        ("a;b\n1,234;5\n2,500;7\n", [[1234, 5], [2500, 7]], [[1.234, 5], [2.5, 7]]),
        ("a;b\n1.234;5\n2.500;7\n", [[1.234, 5], [2.5, 7]], [[1234, 5], [2500, 7]]),
        ('a,b\n"1,234",5\n987,7\n', [[1234, 5], [987, 7]], [[1.234, 5], [987, 7]]),
        ("1,234\n5,678\n", [[1, 234], [5, 678]], [[1.234], [5.678]]),
    ],
)
def test_an_unclear_decimal_mark_needs_an_option(saved, text, with_point, with_comma):
    path = saved(text)
    with pytest.raises(CannotRun, match="--decimal"):
        read_matrix(path)
    assert read_matrix(path, decimal=".").X.tolist() == with_point
    assert read_matrix(path, decimal=",").X.tolist() == with_comma


@pytest.mark.parametrize("number", ["1.054,5", "1\xa0054,5", "1 054,5"])
def test_thousands_are_read_once_the_mark_is_declared(saved, number):
    path = saved(GERMAN.replace("1054,5", number))
    with pytest.raises(CannotRun, match=r"row 4, column 3 'b' .* --decimal ','"):
        read_matrix(path)
    assert read_matrix(path, decimal=",").X.tolist() == X


@pytest.mark.parametrize("choice", ["c,a", "4, 2", "c,2-2"])
def test_chosen_columns_come_in_the_order_given(saved, choice):
    data = read_matrix(saved(LABELLED.replace("8.5", "NA")), choice)
    assert data.X.tolist() == [[31, 1.5], [45, 1.75], [28, 0.5]]
    assert data.summary.endswith("left out column 1 'name', 3 'b' (not chosen)")


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("nme", "Did you mean 'name'"),
        ("2-9", "numbered 1 to 4"),
        ("0", "numbered 1 to 4"),
        ("a,2", "none twice"),
        ("", "at least one"),
        ("name,a", "row 2, column 1 'name' holds 'Ann'"),
    ],
)
def test_bad_choices(saved, choice, cause):
    with pytest.raises(CannotRun, match=cause):
        read_matrix(saved(LABELLED), choice)


def test_a_number_that_is_also_a_name_is_not_guessed(saved):
    path = saved("0,1,2019\n" + BARE)
    with pytest.raises(CannotRun, match="column 1 or 2"):
        read_matrix(path, "1", header=True)
    assert read_matrix(path, "2019,1-1", header=True).columns == ("2019", "0")


def test_control_characters_never_reach_the_terminal(saved):
    path = saved(LABELLED.replace("name", '"\x1b[2J\nname"'))
    assert read_matrix(path).summary.isprintable()
    with pytest.raises(CannotRun) as refusal:
        read_matrix(path, "other")
    assert str(refusal.value).isprintable()


def test_paths(saved, tmp_path):
    assert read_matrix(saved(BARE, "run.1:2.csv")).X.tolist() == X
    for source, cause in [
        (tmp_path / "absent.csv", "No such file"),
        (tmp_path, "folder"),
        (saved(BARE) + ":Sheet1", "no sheets"),
    ]:
        with pytest.raises(CannotRun, match=cause):
            read_matrix(str(source))


@pytest.mark.parametrize("header", [",a", '"","a"', "Survey\n,a"])
def test_one_column_beside_an_index(saved, header):
    assert read_matrix(saved(f"{header}\n0,1.5\n1,2.5\n")).X.tolist() == [[1.5], [2.5]]


def test_numbers_as_names_above_row_names(saved):
    path = saved('"1951" "1956"\n"Europe" 21 29\n"Asia" 2 4\n')
    with pytest.raises(CannotRun, match=r"row 1 has 2 of 3 cells.*--header"):
        read_matrix(path)
    assert read_matrix(path, header=True).X.tolist() == [[21, 29], [2, 4]]


def test_a_named_row_counter_is_kept_and_pointed_out(saved):
    data = read_matrix(saved("Id,a\n1,0.5\n2,7\n3,2\n4,1\n"))
    assert data.columns == ("Id", "a")
    assert "column 1 'Id' counts the rows" in data.summary
