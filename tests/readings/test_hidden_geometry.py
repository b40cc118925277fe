"""What a drawing does not show is no outline."""

import ezdxf
import pytest

from coolfront.geometry.bezier import flatten
from coolfront.geometry.drawings import read_outlines

DOT = '<circle cx="9" r="1" {}/>'


def centres(path):
    return sorted(round(flatten(outline)[:, 0].mean()) for outline in read_outlines(path))


def test_hidden_layers_and_entities_of_a_dxf(tmp_path):
    document = ezdxf.new()
    document.layers.add("Off").off()
    document.layers.add("Frozen").freeze()
    document.layers.add("Locked").lock()
    space = document.modelspace()
    for x, layer in enumerate(["0", "OFF", "Frozen", "Locked", "Undeclared"]):
        space.add_circle((x, 0), 0.3, dxfattribs={"layer": layer})
    space.add_line((0, 5), (9, 9), dxfattribs={"invisible": 1})
    block = document.blocks.new("pins")
    for x, layer in enumerate(["0", "Locked", "Off"]):
        block.add_circle((x, 0), 0.3, dxfattribs={"layer": layer})
    for x, layer in [(10, "Locked"), (20, "Off"), (30, "Frozen")]:
        space.add_blockref("pins", (x, 0), dxfattribs={"layer": layer})
    space.add_blockref("pins", (40, 0), dxfattribs={"invisible": 1})
    space.add_blockref("pins", (50, 0), dxfattribs={"layer": "Off"}).grid((1, 2), (0, 10))
    document.saveas(tmp_path / "fins.dxf")
    assert centres(tmp_path / "fins.dxf") == [0, 3, 4, 10, 11, 21, 51, 61]


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (DOT.format('visibility="hidden"'), []),
        (DOT.format('style="display:none !important"'), []),
        (DOT.format('fill="none"'), []),
        (DOT.format('fill="none" stroke="red"'), [9]),
        (DOT.format('opacity="0.05"'), [9]),
        (DOT.format('class="a"') + "<defs><style>.a{display:none}</style></defs>", []),
        (f'<g style="display:none">{DOT.format("")}</g>', []),
        (f'<g style="visibility:hidden">{DOT.format("")}</g>', []),
        ('<g visibility="hidden">' + DOT.format('visibility="visible"') + "</g>", [9]),
        ('<g opacity="0">' + DOT.format('opacity="1"') + "</g>", []),
        (f"<mask>{DOT.format('')}</mask><marker>{DOT.format('')}</marker>", []),
        (f'<symbol id="pin">{DOT.format("")}</symbol><use href="#pin" x="3"/>', [12]),
    ],
)
def test_hidden_elements_of_an_svg(tmp_path, body, shown):
    path = tmp_path / "fins.svg"
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><circle r="1"/>{body}</svg>')
    assert centres(path) == [0, *shown]
