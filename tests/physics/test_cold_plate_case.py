from typing import Any

import pint
import pytest
from pydantic import ValidationError

from coolfront.physics.cold_plate import MODEL, ColdPlate
from coolfront.physics.model import Unit


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"inlet_velocity": 0.1, "flow_rate": 1e-5}, r"0.1 m/s.*0.6 L/min.*only one"),
        ({"inlet_velocity": None}, "Nothing sets the flow"),
        ({"inlet_velocity": 0}, "inlet_velocity is 0.*no steady"),
        ({"flow_rate": 0}, "flow_rate is 0.*no steady"),
        ({"passes": 11, "channel_width": 0.01}, "11 passes.*plate_width 110 mm.*below 10 mm"),
        ({"channel_height": 0.008}, "channel_height 8 mm.*plate_thickness 8 mm"),
        ({"plate_length": 0.022}, "plate_length 22 mm.*above 22 mm"),
        ({"load": "module", "cell_rows": 6}, "cell_rows = 6.*132 mm.*plate_width is 110 mm"),
        ({"load": "module", "plate_length": 0.3}, "cells_per_row = 15.*330 mm.*300 mm"),
        ({"load": "module", "cell_pitch": 0.02}, "21 mm overlap at cell_pitch 20 mm"),
        ({"coolant": "glykol"}, "not a known coolant"),
        ({"coolant": {"density": 1000}}, "coolant.viscosity"),
        ({"layout": "parallel", "header_width": 0.16}, "headers of header_width 160 mm.*330 mm"),
        ({"plate_material": "aluminum"}, "Did you mean 'aluminium'"),
        ({"plate_material": {"conductivity": 160}}, "plate_material.density"),
        ({"c_rate": 1, "current_profile": [[0, 1], [9, 1]]}, "both set the current"),
        ({"c_rate": None}, "Give both c_rate and duration"),
        ({"current_profile": [[0, 1]]}, "two or more rows"),
        ({"current_profile": [[0, 1], [9, 1, 2]]}, "time in s, current in A"),
        ({"current_profile": [[5, 1], [5, 2]]}, "Every row of current_profile is at 5 s"),
        ({"current_profile": [[0, 1], [9, 1], [8, 1]]}, "Row 3.*back from 9 s to 8 s"),
        ({"current_profile": [[3, 1], [12, 1]], "duration": 10}, "10 s.*lasts 9 s"),
        ({"passes": 2.5}, "passes"),
        ({"power": float("nan")}, "power"),
    ],
)
def test_an_impossible_case_is_refused_by_name(inputs: dict[str, Any], message: str) -> None:
    with pytest.raises(ValidationError, match=message):
        ColdPlate(**inputs)


def test_the_module_need_not_fit_under_a_flux() -> None:
    assert ColdPlate(plate_length=0.1).load == "flux"


def test_a_serpentine_accepts_any_header_width() -> None:
    assert ColdPlate(header_width=1.0).link_width == 0.006


def test_a_flow_rate_replaces_the_default_velocity_and_survives_a_round_trip() -> None:
    case = ColdPlate(flow_rate=6e-6)
    assert case.volume_flow == pytest.approx(ColdPlate(inlet_velocity=0.2).volume_flow)
    assert ColdPlate.model_validate(case.model_dump()) == case


def test_every_quantity_declares_a_unit_that_pint_knows() -> None:
    registry: Any = pint.UnitRegistry()
    units = dict(MODEL.outputs)
    for name, field in ColdPlate.model_fields.items():
        for note in field.metadata:
            if isinstance(note, Unit):
                units[name] = note
    for unit in units.values():
        assert registry.Unit(unit.solver).is_compatible_with(unit.bare or unit.solver)
    counts = {"passes", "cell_rows", "cells_per_row", "c_rate", "initial_soc", "pump_efficiency"}
    choices = {"layout", "plate_material", "coolant", "load", "cell_model"}
    choices |= {"port_position", "lid_material", "cell", "cell_shape"}
    tables = {"heat_sources", "current_profile", "path", "pump_curve"}
    assert ColdPlate.model_fields.keys() - units.keys() == counts | choices | tables
