import io
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from coolfront.errors import InputError
from coolfront.tables import render_like

RUNS = [
    ["Cold plate"],
    [],
    [None, "case", "w", "T", "made"],
    [None, None, "mm", "°C"],
    [None, 1, 1.234, "48,5", date(2025, 3, 5)],
    [None, 2, 4.0, "#N/A", date(2025, 3, 6)],
]


def xlsx(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in rows.items() if isinstance(rows, dict) else ():
            sheet[place] = value
        for row in rows if isinstance(rows, list) else ():
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def zipped(parts):
    stream = io.BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def ods(rows_repeated=1, columns_repeated=1):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        '<table:table table:name="DOE">'
        f"<table:table-row>{text.format('case')}{text.format('w [mm]')}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="{rows_repeated}">{text.format("A")}'
        '<table:table-cell office:value-type="float" office:value="4.5" '
        f'table:number-columns-repeated="{columns_repeated}"/></table:table-row>'
        '<table:table-row table:number-rows-repeated="1000000">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def test_xlsx(read):
    table = read(xlsx(Notes=[["Read me"]], DOE=RUNS), "runs.xlsx")
    case, w, t, made = table.columns
    assert (table.label, w.unit, t.unit) == (case, "mm", "°C")
    assert [(row.line, row.cells[0]) for row in table.rows] == [(5, "1"), (6, "2")]
    assert table.numbers(w) == [1.234, 4]
    assert str(table.numbers(t)) == "[48.5, nan]"
    assert table.is_bookkeeping(made)


def test_ods(read):
    table = read(ods(rows_repeated=2), "runs.ods")
    assert table.numbers(table.find("w")) == [4.5, 4.5]


def test_text_with_a_doubtful_point_is_named(read):
    table = read(xlsx(DOE=[["w", "dp"], [1, "2.148,2"], [2, "12.313"]]), "runs.xlsx")
    with pytest.raises(InputError, match=r"row 3.*ambiguous"):
        table.numbers(table.find("dp"))


def test_choice_of_sheet(read):
    book = xlsx(DOE=RUNS, Checks=[["w", "T"], [5, 50]])
    assert len(read(book, "runs.xlsx", sheet="checks").rows) == 1
    with pytest.raises(InputError, match=r"several sheets.*DOE, Checks"):
        read(book, "runs.xlsx")
    with pytest.raises(InputError, match="Did you mean 'Checks'"):
        read(book, "runs.xlsx", sheet="Cheks")


def test_next_rows_are_a_csv_that_excel_opens(read):
    table = read(xlsx(DOE=RUNS), "runs.xlsx")
    written = render_like(table, [{table.label: "3", table.find("w"): 4.5}])
    assert written == "\ufeff,case,w,T,made\r\n,,mm,°C,\r\n,3,4.5,,\r\n".encode()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: xlsx(DOE=[]), "is empty"),
        (lambda: xlsx(DOE=RUNS)[:-100], "cannot be opened as a workbook"),
        (lambda: zipped({"letter.xml": "<a/>"}), "cannot be opened as a workbook"),
        (lambda: xlsx(DOE={"A1": "w", "XFD1048576": 1}), "too large"),
        (lambda: xlsx(DOE={"A1": "w", "XFD2": 1}), "1,000 columns"),
        (lambda: ods(rows_repeated=1_000_000, columns_repeated=16_000), "too large"),
        (lambda: zipped({"xl/sharedStrings.xml": bytes(101_000_000)}), "once unpacked"),
    ],
)
def test_refusal_names_the_cause(make, cause, read):
    with pytest.raises(InputError, match=cause):
        read(make(), "runs.xlsx")
