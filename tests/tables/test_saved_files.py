"""Files as people save them: the same table, or a message that names the cause."""

import pytest

from coolfront.errors import InputError
from coolfront.tables import read_table

HEADER = "case,w [µm],T [°C]\n"
ROWS = "A,4,48.5\nB,4.5,-3.25\n"
CLEAN = HEADER + ROWS
SAME = {
    "cp1252": CLEAN.encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": HEADER + 'A,4,"48,5"\nB,"4,5","-3,25"\n',
    "blanks": CLEAN.replace(",", "   "),
    "blanks and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "blanks under a title": "Series 2 of the cold plate\n" + CLEAN.replace(",", " "),
    "blanks above a note": CLEAN.replace(",", " ") + "Ran on 4 cores, at night\n",
    "title": "Cold plate, rev B, final\n\n" + CLEAN,
    "settings above": "Cold plate,rev B\nInlet,25\nLoad,100\n\n" + CLEAN,
    "groups above": ",Inputs,Results\n" + CLEAN,
    "comment below the header": HEADER + "# coarse, medium, fine\n" + ROWS,
    "units row": "case,w,T\n-,µm,°C\n" + ROWS,
    "commented units row": "case,w,T\n#,[µm],[°C]\n" + ROWS,
    "empty rows and columns": "\n,,,,\n,case,,w [µm],T [°C]\n,A,,4,48.5\n,,,,\n,B,,4.5,-3.25\n",
    "stray spaces": " " + CLEAN.replace(",", " ,\u00a0"),
    "trailing commas": HEADER + ROWS.replace("\n", ",,\n"),
    "caption between rows": HEADER + "Coarse mesh\nA,4,48.5\nFine mesh\nB,4.5,-3.25\n",
    "note below": CLEAN + "Ran at night, see log\n",
    "totals below": CLEAN + "Total,8.5,45.25\nMin,4,-3.25\nMax,4.5,48.5\n",
    "row commented out": CLEAN + "# C,5,50\n",
    "repeated header": HEADER + "A,4,48.5\n\ufeffCASE,w [µm],T [°C]\nB,4.5,-3.25\n",
    "typeset minus": CLEAN.replace("-", "−"),
    "full-width forms": CLEAN.replace("[°C]", "\uff08\u2103\uff09"),
    "units in cells": HEADER + "A,4 µm,48.5 [°C]\nB,4.5µm,-3.25\n",
}
REFUSED = {
    "is empty": " \n,,\n",
    "is not text": b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
    "no header above the numbers on line 1": "1,2,3\n4,5,6\n",
    "no header above the numbers on line 2": "\n1,2,3\n4,5,6\nThat is all\n",
    "line 3 has 4 cells.*decimal comma": HEADER + "A,4,48\nB,4,5,47\n",
    "line 3 has 2 cells.*missing value": "a b c\n1 2 3\n4 6\n7 8 9\n",
    "line 2: a quote opens": 'a,b,note\n1,2,"5 inch\n3,4,fine\n5,6,fine\n',
    "two tables": "a,b\n1,2\n3,4\n\nx,y,z\n1,2,3\n4,5,6\n",
    "line 3: this header differs": "% a,b,c\n1,2,3\n% a,c,b\n1,3,2\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_same_as_the_clean_file(content, read):
    table = read(content)
    assert [(c.name, c.unit) for c in table.columns] == [("case", ""), ("w", "µm"), ("T", "°C")]
    assert [row.cells[0] for row in table.rows] == ["A", "B"]
    assert [table.numbers(column) for column in table.columns[1:]] == [[4, 4.5], [48.5, -3.25]]


@pytest.mark.parametrize(("cause", "content"), REFUSED.items(), ids=REFUSED)
def test_refusal_names_the_cause(cause, content, read):
    with pytest.raises(InputError, match=f"runs.csv.*{cause}"):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("header", ["°C", "µm", "T [°C]", "Fläche [m²];Höhe", "débit;É"])
def test_short_files_decode(header, encoding, read):
    table = read(f"{header}\n".encode(encoding))
    assert ";".join(column.header for column in table.columns) == header


def test_utf8_that_scores_badly_as_prose_is_still_utf8(read):
    table = read("Fläche [m²];Höhe;ΔT\n1;2;3\n")
    assert [column.name for column in table.columns] == ["Fläche", "Höhe", "ΔT"]


def test_names_that_are_also_units_are_not_a_units_row(read):
    table = read("Cold plate,rev B,final\nN,h,T\n3,4,50\n")
    assert [column.name for column in table.columns] == ["N", "h", "T"]


@pytest.mark.parametrize(
    "last", ["max,9,40", "C,5,oops", "C,failed,failed", "C,,#N/A", "C 3,,", "C,5", "C,5 mm,6 K"]
)
def test_a_last_row_that_is_a_run_is_not_taken_for_a_note(last, read):
    assert len(read(f"{CLEAN}{last}\n").rows) == 3


def test_hash_before_a_number_is_a_label_or_a_row_commented_out(read):
    assert len(read("run,w\n#1,4\n#2,5\n").rows) == 2
    assert read("run,w\n1,4\n#2,5\n3,6\n").skipped == (3,)


def test_lines_are_counted_through_a_note_of_several_lines(read):
    table = read('w,note\n4,"one\ntwo"\n\n5,\n')
    assert [(row.line, row.cells) for row in table.rows] == [(2, ("4", "one\ntwo")), (5, ("5", ""))]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("T max\n1\n2\n", [("1",), ("2",)]),
        ("picture\na.png\nb c.png\n", [("a.png",), ("b c.png",)]),
        ("picture,coolant\na.png,water\n", [("a.png", "water")]),
    ],
)
def test_one_column_or_no_numbers(content, rows, read):
    assert [row.cells for row in read(content).rows] == rows


def test_missing_file_folder_and_sheet_of_a_csv(tmp_path, read):
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="not a workbook"):
        read(CLEAN, sheet="DOE")


@pytest.mark.parametrize(
    ("limit", "line", "count"),
    [
        ("50,000 rows", "1,2\n", 50_001),
        ("50,000 rows", "1\n", 1_000_000),
        ("1,000 columns", "1," * 1001 + "\n", 1),
        ("2,000,000 cells", "1" + "," * 999 + "\n", 2_001),
    ],
    ids=["rows", "lines", "columns", "cells"],
)
def test_limits(limit, line, count, read):
    with pytest.raises(InputError, match=f"more than {limit}"):
        read("a,b\n" + line * count)


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "field.csv"
    with path.open("wb") as stream:
        stream.truncate(51_000_000)
    with pytest.raises(InputError, match="more than 50 MB"):
        read_table(path)


def test_a_choice_named_average_is_not_a_total(read):
    assert len(read("load,T\npeak,50\naverage,40\npeak,49\naverage,39\n").rows) == 4
    assert read("case,T\nA,50\nMean,50\nB,40\nMean,40\n").skipped == (3, 5)


def test_decimal_commas_between_blanks_are_not_the_delimiter(read):
    table = read("a b c\n1 0,5 7\n2 3 0,25\n")
    assert table.numbers(table.find("b")) == [0.5, 3]
