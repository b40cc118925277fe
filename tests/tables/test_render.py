import pytest

from coolfront.tables import render_csv, render_like


def test_plain_csv():
    rows = [[5.0, -0.25, True, None], [7, 1e-7, "a,b", "-3"]]
    assert render_csv(["n", "T [°C]", "ok", "x"], rows).decode() == (
        'n,T [°C],ok,x\n5,-0.25,true,\n7,1e-07,"a,b",-3\n'
    )


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+A1", "'=1"])
def test_text_cannot_become_a_formula(text, read):
    written = render_csv(["w", text], [[1, text]])
    assert written.decode() == f"w,'{text}\n1,'{text}\n"
    table = read(written)
    assert table.columns[1].header == table.rows[0].cells[1] == text.strip()


def test_the_users_own_header_cannot_become_a_formula(read):
    assert render_like(read("w,=A1\n1,2\n"), []) == b"w,'=A1\n"


def test_rows_come_in_the_users_dialect(read):
    table = read("sep=;\r\nTitle\r\ncase;;w;T\r\n;;µm;°C\r\nA;;4,5;50\r\n".encode("cp1252"))
    written = render_like(table, [{table.label: "B", table.find("w"): 1.125}])
    assert written == "sep=;\r\ncase;;w;T\r\n;;µm;°C\r\nB;;1,1250;\r\n".encode("cp1252")


@pytest.mark.parametrize(("old", "new"), [("4", b"4,5"), ("1.234", b"4.5")])
def test_semicolons_imply_decimal_commas_unless_there_are_points(old, new, read):
    table = read(f"w;T\n{old};50\n")
    assert render_like(table, [{table.find("w"): 4.5}]) == b"w;T\n" + new + b";\n"


def test_text_outside_the_code_page_is_not_lost(read):
    table = read("mode,T [°C]\na,1\n".encode("cp1252"))
    written = render_like(table, [{table.columns[0]: "Δ", table.columns[1]: 2}])
    assert read(written).rows[0].cells == ("Δ", "2")
