"""Any table, written in any dialect, reads as itself, and so do the rows written for it."""

import csv
import io

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coolfront.errors import InputError
from coolfront.tables import render_like

seeded = settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
UNITS = {"w": "mm", "T max": "°C", "N": "", "gap": "µm", "h": "W/(m^2*K)", "flow": "kg s^-1"}
numbers = st.one_of(
    st.integers(-5000, 5000).map(float),
    st.integers(-99_999, 99_999).map(lambda n: n / 1000),
    st.floats(allow_nan=False, allow_infinity=False),
)
texts = st.text("ab é=+-@'\",;#%([1", max_size=6).map(str.strip)


@st.composite
def files(draw):
    """The bytes of a file, and the numbers in each of its columns."""
    names = draw(st.lists(st.sampled_from(list(UNITS)), min_size=2, unique=True))
    row = st.tuples(*[st.none() | numbers] * len(names))
    # The first row shows the decimal mark, without which 1,234 is rightly refused.
    rows = [(0.5,) * len(names), *draw(st.lists(row, max_size=4))]
    delimiter, mark = draw(st.sampled_from(",;\t| ")), draw(st.sampled_from(".,"))
    units = [f"[{UNITS[name]}]" if UNITS[name] else "" for name in names]
    if draw(st.booleans()):
        lines = [["case", *names], [draw(st.sampled_from(["", "Units"])), *units]]
    else:
        lines = [["case", *(f"{n} {u}".strip() for n, u in zip(names, units, strict=True))]]
    for number, values in enumerate(rows):
        cells = ["" if value is None else repr(value).replace(".", mark) for value in values]
        lines += [[f"DP {number}", *cells]] + [[]] * draw(st.integers(0, 1))
    title = draw(st.sampled_from([[], [["Cold plate, series 2"], []]]))
    stream = io.StringIO()
    csv.writer(
        stream,
        delimiter=delimiter,
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
        quoting=csv.QUOTE_ALL if delimiter == " " or draw(st.booleans()) else csv.QUOTE_MINIMAL,
    ).writerows(title + lines)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    columns = {name: [row[place] for row in rows] for place, name in enumerate(names)}
    return stream.getvalue().encode(encoding), columns


@seeded
@given(files())
def test_any_dialect_reads_the_same(read, file):
    content, columns = file
    table = read(content)
    assert [(c.name, c.unit) for c in table.columns[1:]] == [(n, UNITS[n]) for n in columns]
    assert [table.numbers(column) for column in table.columns[1:]] == list(columns.values())


@seeded
@given(files(), st.lists(st.tuples(texts, numbers), min_size=1, max_size=3))
def test_written_rows_read_back(read, file, rows):
    table = read(file[0])
    first = table.columns[1]
    again = read(render_like(table, [{table.label: text, first: value} for text, value in rows]))
    assert again.columns == table.columns
    assert [row.cells[0] for row in again.rows] == [text for text, _ in rows]
    assert again.numbers(first) == [value for _, value in rows]


@settings(seeded, max_examples=300)
@given(st.lists(st.sampled_from([*',;\t \n\n\n"#%()[]-', "1", "2,5", "T", "mm", "max", "P1 - "])))
def test_any_text_is_read_or_refused_by_name(read, pieces):
    try:
        table = read("".join(pieces))
    except InputError:
        return
    assert all(len(row.cells) == len(table.columns) for row in table.rows)
    render_like(table, [dict.fromkeys(table.columns, 1.5)])
