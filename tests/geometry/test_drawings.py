import ezdxf
import numpy as np
import pytest

from coolfront.errors import InputError
from coolfront.geometry.bezier import area, flatten
from coolfront.geometry.drawings import read_outlines, write_outlines
from coolfront.geometry.family import outlines_of, random_shape
from coolfront.geometry.validity import fault


def svg(folder, body):
    path = folder / "fin.svg"
    size = 'width="40mm" height="40mm" viewBox="-20 -20 40 40"'
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>')
    return path


@pytest.mark.parametrize("name", ["fins.svg", "fins.DXF"])
@pytest.mark.parametrize("fins", [1, 5])
def test_control_points_survive_a_round_trip(tmp_path, name, fins):
    outlines = outlines_of(random_shape(np.random.default_rng(3), fins))
    write_outlines(tmp_path / name, outlines)
    for read, written in zip(read_outlines(tmp_path / name), outlines, strict=True):
        np.testing.assert_allclose(read, written, atol=1e-9)


@pytest.mark.parametrize(
    ("body", "areas"),
    [
        ('<circle cx="1" cy="2" r="1.5"/>', [np.pi * 2.25]),
        ('<rect x="1" y="1" width="3" height="2"/><text>fin</text>', [6]),
        ('<rect width="3" height="2" rx="0.5"/>', [6 - 0.25 * (4 - np.pi)]),
        ('<g transform="scale(2) skewX(30)"><ellipse rx="2" ry="1"/></g>', [8 * np.pi]),
        ('<path d="M0 0 h2 v1 z m5 0 q1 3 2 0 z"/>', [1, 2]),
        ('<polyline points="0,0 2,0 2,2"/><line x1="0" y1="0" x2="2" y2="2"/>', [2]),
        ('<defs><circle id="pin" r="1"/></defs><use href="#pin" x="4"/>', [np.pi]),
        ('<circle r="1"/><circle r="1" fill="none" stroke="red"/>', [np.pi]),
        ('<rect width="100%" height="100%" fill="white"/><circle r="1"/>', [np.pi]),
        ('<path d="M-20 -20 h40 v40 h-40 z" fill="white"/><circle r="1"/>', [np.pi]),
        ('<rect x="-20" y="-20" width="40" height="40"/>', [1600]),
    ],
)
def test_svg_shapes_are_read_in_user_units(tmp_path, body, areas):
    outlines = read_outlines(svg(tmp_path, body))
    assert [area(outline) for outline in outlines] == pytest.approx(areas, rel=2e-5)
    assert fault(outlines) is None


def test_up_in_an_svg_is_up_in_the_channel(tmp_path):
    (outline,) = read_outlines(svg(tmp_path, '<polygon points="0,0 2,0 1,-3"/>'))
    np.testing.assert_allclose(outline[:, 0], [(0, 0), (2, 0), (1, 3)])


def test_cad_entities_are_joined_and_blocks_placed(tmp_path):
    document = ezdxf.new()
    space = document.modelspace()
    space.add_arc((0, 0), 1, -90, 90)
    space.add_line((-2, 1), (-2, -1))
    space.add_line((0, -1), (-2, -1))
    space.add_line((0, 1), (-2, 1))
    space.add_lwpolyline([(5, 0, 1), (7, 0, 0)], format="xyb", close=True)
    space.add_text("fin")
    document.blocks.new("pin").add_circle((0, 0), 1)
    space.add_blockref("pin", (0, 8), dxfattribs={"xscale": 2, "yscale": 2})
    document.saveas(tmp_path / "fins.dxf")
    outlines = read_outlines(tmp_path / "fins.dxf")
    expected = [4 + np.pi / 2, np.pi / 2, 4 * np.pi]
    assert [area(outline) for outline in outlines] == pytest.approx(expected, rel=1e-3)
    np.testing.assert_allclose(flatten(outlines[2]).mean(axis=0), (0, 8), atol=1e-9)
    assert fault(outlines) is None


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<path d="M0 0 h2 v1"/>', r"open at \(2, -1\)"),
        ("<text>fin</text>", "no lines or curves"),
        ("<path", "not valid SVG"),
        ('<path d="M0 0 C 1 z"/>', "not valid SVG"),
    ],
)
def test_a_bad_svg_is_refused_by_name(tmp_path, body, message):
    with pytest.raises(InputError, match=f"fin.svg.*{message}"):
        read_outlines(svg(tmp_path, body))


@pytest.mark.parametrize("name", ["fin.svg", "fin.dxf"])
def test_missing_empty_and_cut_files_are_refused(tmp_path, name):
    path = tmp_path / name
    with pytest.raises(InputError, match=f"cannot read .*{name}"):
        read_outlines(path)
    write_outlines(path, outlines_of([np.ones((4, 3))]))
    whole = path.read_bytes()
    for share in (0, 0.01, 0.3, 0.9):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match=name):
            read_outlines(path)


def test_other_suffixes_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"ends in \.svg or \.dxf"):
        read_outlines(tmp_path / "fin.png")
