"""The pictures, the VTK files and the DXF of a cold plate."""

import math
from pathlib import Path
from typing import Any

import ezdxf
import meshio
import numpy as np
import pytest
import shapely

from coolfront.physics.cold_plate import ColdPlate, solve
from coolfront.physics.cold_plate.export.drawing import write_dxf
from coolfront.physics.cold_plate.export.vtk import write_vtk

SOURCE = {"x": "40 mm", "y": "30 mm", "length": "20 mm", "width": "10 mm", "power": 5}
MODULE: dict[str, Any] = {"load": "module", "cell_rows": 2, "cells_per_row": 3, "passes": 3}


@pytest.mark.parametrize(
    ("inputs", "names"),
    [
        ({"power": 0, "passes": 1}, "plate.png plate.vtu channel.dxf"),
        (
            {"layout": "parallel", "heat_sources": [SOURCE]},
            "plate.png flow.png plate.vtu channel.dxf",
        ),
        (
            MODULE | {"current_profile": [[0, 5], [20, 6]]},
            "plate.png cells.png history.png plate.vtu cells.vtu channel.dxf",
        ),
    ],
)
def test_draw_writes_each_file(inputs: dict[str, Any], names: str, tmp_path: Path) -> None:
    paths = solve(ColdPlate(**inputs)).draw(tmp_path)
    assert paths == [tmp_path / name for name in names.split()]
    assert set(paths) == set(tmp_path.iterdir())
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in tmp_path.glob("*.png"))


def volumes(mesh: meshio.Mesh) -> np.ndarray:
    """Of upright hexahedra; negative if their corners are not in VTK's order."""
    corners = mesh.points[mesh.cells_dict["hexahedron"]]
    diagonals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    return np.einsum("ij,ij->i", diagonals / 2, corners[:, 4] - corners[:, 0])


@pytest.mark.parametrize("cell_model", ["bars", "cells"])
def test_vtk_holds_the_solved_volumes_and_temperatures(cell_model: str, tmp_path: Path) -> None:
    solution = solve(ColdPlate(**MODULE, cell_model=cell_model, duration=100))
    write_vtk(solution, tmp_path)
    plate, cells = (meshio.read(tmp_path / f"{name}.vtu") for name in ("plate", "cells"))
    wet, temperature = plate.cell_data["coolant"][0] == 1, plate.cell_data["temperature"][0]
    assert volumes(plate).sum() == pytest.approx(0.33 * 0.11 * 0.008)
    assert volumes(plate) @ np.where(wet, 997.05, 2719) == pytest.approx(solution.outputs["mass"])
    x, y, _ = plate.points[plate.cells_dict["hexahedron"]].mean(axis=1).T
    at_outlet = wet & (x > 0.325) & (y > 0.08)
    assert temperature[at_outlet] == pytest.approx(solution.outputs["t_outlet"])

    temperature = cells.cell_data["temperature"][0]
    assert volumes(cells).sum() == pytest.approx(6 * math.pi * 0.0105**2 * 0.07)
    mean = np.average(temperature, weights=volumes(cells))
    assert mean == pytest.approx(solution.outputs["t_mean"])
    hottest = cells.points[cells.cells_dict["hexahedron"][temperature.argmax()]]
    assert hottest[:, 2].max() == pytest.approx(0.079)


def exported(folder: Path, **inputs: Any) -> Any:
    assert write_dxf(ColdPlate(**inputs), folder) == [folder / "channel.dxf"]
    document = ezdxf.readfile(folder / "channel.dxf")
    assert document.units == ezdxf.units.MM
    assert not document.audit().has_errors
    return document.modelspace()


def outlines(plan: Any, layer: str) -> list[list[tuple[float, float]]]:
    polylines = plan.query(f'LWPOLYLINE[layer=="{layer}"]')
    assert all(polyline.closed for polyline in polylines)
    return [polyline.get_points("xy") for polyline in polylines]


def test_the_dxf_of_a_serpentine_is_its_centreline_widened(tmp_path: Path) -> None:
    plan = exported(tmp_path, passes=2, heat_sources=[SOURCE])
    centreline = shapely.LineString([(0, 27.5), (322, 27.5), (322, 82.5), (0, 82.5)])
    (wall,) = outlines(plan, "CHANNEL")
    assert len(wall) == 8
    assert shapely.Polygon(wall).equals(centreline.buffer(3, cap_style="flat", join_style="mitre"))
    assert shapely.Polygon(*outlines(plan, "PLATE")).equals(shapely.box(0, 0, 330, 110))
    assert shapely.Polygon(*outlines(plan, "HEAT_SOURCES")).equals(shapely.box(30, 25, 50, 35))


def test_the_dxf_of_a_parallel_plate_has_its_ribs_as_islands(tmp_path: Path) -> None:
    plan = exported(tmp_path, layout="parallel", load="module")
    wall, *ribs = outlines(plan, "CHANNEL")
    parts = [(0, 8, 5, 14), (5, 8, 15, 102), (315, 8, 325, 102), (325, 96, 330, 102)]
    parts += [(15, y - 3, 315, y + 3) for y in (11, 33, 55, 77, 99)]
    assert shapely.Polygon(wall, ribs).equals(shapely.union_all([shapely.box(*p) for p in parts]))
    assert [len(rib) for rib in ribs] == [4] * 4
    cells = plan.query('CIRCLE[layer=="CELLS"]')
    assert len(cells) == 75
    assert (*cells[0].dxf.center.vec2, cells[0].dxf.radius) == pytest.approx((11, 11, 10.5))
