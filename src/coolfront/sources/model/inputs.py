"""A study's inputs as a built-in model takes them: in its units, as one of its cases."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from coolfront.errors import at_entry
from coolfront.physics.catalogue import load_model
from coolfront.physics.model import Case, CurrentProfile, Model, Unit
from coolfront.physics.tabulated import Tabulated
from coolfront.problem.quantities import Quantities
from coolfront.problem.units import Quantity, has_offset, is_temperature

A = TypeVar("A")


@dataclass(frozen=True)
class ModelInputs:
    name: str
    directory: Path

    @property
    def model(self) -> Model:
        return load_model(self.name)

    def case(self, inputs: Quantities) -> Case:
        return self.case_of(self.values(inputs))

    def case_of(self, values: dict[str, Any]) -> Case:
        return self.model.case.model_validate(values, context={"directory": self.directory})

    def values(self, inputs: Quantities) -> dict[str, Any]:
        units = {name: self.unit_of(name).solver for name in self.model.case.model_fields}
        own = {name: given for name, given in inputs.items() if name in units}
        values = {}
        for name, given in own.items():
            with at_entry("constants", name):
                values[name] = self._value(name, given, units[name])
        return values

    def is_tabulated(self, name: str) -> bool:
        return self._annotation(name, Tabulated) is not None

    def _value(self, name: str, given: Quantity, unit: str) -> Any:
        tabulated = self._annotation(name, Tabulated)
        profile = self._annotation(name, CurrentProfile)
        # The readers are imported here, since every worker would otherwise wait for them.
        if isinstance(given.value, str | dict) and profile:
            from coolfront.sources.model.current_log import read_current_log

            return read_current_log(self.directory, given.value)
        if isinstance(given.value, str | dict) and tabulated:
            from coolfront.sources.model.tabulated import read_rows

            return read_rows(self.directory, given.value, tabulated)
        if isinstance(given.value, list) and tabulated:
            return [_with_units(row, tabulated, given.unit) for row in given.value]
        return given.to(unit or "1", is_difference(unit))

    def unit_of(self, name: str) -> Unit:
        return self._annotation(name, Unit) or Unit("")

    def _annotation(self, name: str, kind: type[A]) -> A | None:
        metadata = self.model.case.model_fields[name].metadata
        return next((item for item in metadata if isinstance(item, kind)), None)


def _with_units(row: Any, kind: Tabulated, unit: str) -> list[Any]:
    """`unit`, if a study gives one, is that of the last column and of any like it."""
    cells = []
    for column, cell in zip(kind.columns_of(row), row, strict=True):
        usual = column.unit.bare or column.unit.solver
        own = unit if unit and column.unit == kind.columns[-1].unit else usual
        cells.append(f"{cell!r} {own}" if own and Quantity(cell).is_number else cell)
    return cells


def is_difference(unit: str) -> bool | None:
    return not has_offset(unit) if is_temperature(unit) else None
