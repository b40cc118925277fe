"""The coolant, and what drives it through the plate."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from coolfront.physics.materials import ATMOSPHERE, FixedProperties, Liquid, known_coolant, liquid
from coolfront.physics.model import Case, Unit
from coolfront.physics.quantities import Temperature
from coolfront.physics.tabulated import Column, Rows, Tabulated, by_rising_flow

FLOW_RATE, PRESSURE = Unit("m^3/s", bare="L/min"), Unit("Pa", bare="kPa")
OUTLET_PRESSURES = (2e4, 2e6)  # Pa
PUMP_CURVE = Tabulated(
    (
        Column("flow", FLOW_RATE, "flow flowrate volumeflow volumeflowrate q capacity"),
        Column("pressure", PRESSURE, "pressure pressurerise dp δp p head h"),
    )
)


class CoolantInputs(Case):
    coolant: str | FixedProperties = "water"
    inlet_temperature: Temperature = 25.0
    inlet_velocity: Annotated[float | None, Unit("m/s"), Field(ge=0)] = 0.1
    flow_rate: Annotated[float | None, FLOW_RATE, Field(ge=0)] = None
    pump_curve: Annotated[Rows | None, PUMP_CURVE, PUMP_CURVE.reader, PUMP_CURVE.writer] = None
    pump_efficiency: Annotated[float, Field(gt=0, le=1)] = 1.0
    outlet_pressure: Annotated[float, PRESSURE] = ATMOSPHERE

    @property
    def liquid(self) -> Liquid:
        """At the outlet's pressure, which is the lowest."""
        return liquid(self.coolant, self.outlet_pressure)

    @field_validator("coolant", mode="before")
    @classmethod
    def _known_coolant(cls, coolant: Any) -> Any:
        return known_coolant(coolant)

    @field_validator("outlet_pressure")
    @classmethod
    def _absolute(cls, pressure: float) -> float:
        lowest, highest = OUTLET_PRESSURES
        if not lowest <= pressure <= highest:
            raise ValueError(
                f"outlet_pressure is {pressure / 1e3:g} kPa, and must be from {lowest / 1e3:g} to "
                f'{highest / 1e3:g} kPa. It is absolute: an open tank is at "1 atm".'
            )
        return pressure

    @field_validator("pump_curve")
    @classmethod
    def _by_rising_flow(cls, rows: Rows | None) -> Rows | None:
        if rows is None:
            return None
        rows = by_rising_flow(rows, "pump_curve", lambda flow: f"{flow * 60e3:g} L/min")
        if rows[0][1] < rows[-1][1] or not rows[0][1]:
            raise ValueError(
                "pump_curve must give more pressure at its least flow than at its greatest. "
                "Check that each row is [flow, pressure]."
            )
        return rows

    @model_validator(mode="after")
    def _one_flow(self) -> Self:
        given = {
            f"inlet_velocity ({self.inlet_velocity or 0:g} m/s)": self.inlet_velocity,
            f"flow_rate ({(self.flow_rate or 0) * 60e3:g} L/min)": self.flow_rate,
            "pump_curve": self.pump_curve,
        }
        setters = [name for name, value in given.items() if value is not None]
        if len(setters) > 1:
            raise ValueError(f"{' and '.join(setters)} each set the flow. Give only one of them.")
        if not setters:
            raise ValueError("Nothing sets the flow. Give inlet_velocity, flow_rate or pump_curve.")
        return self
