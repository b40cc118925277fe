"""A saved model as users ask it: about a data frame, a table's file, or one picture or drawing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from coolfront.analysis.models.prediction import Prediction, predictions
from coolfront.errors import InputError, nearest_hint
from coolfront.problem.images import is_image
from coolfront.problem.problem import Problem
from coolfront.problem.space import Design
from coolfront.sources.table.columns import label_of, place_of, read_designs
from coolfront.sources.table.scenarios import foreign_constants
from coolfront.study.assignments import read_value
from coolfront.surrogates import saving
from coolfront.surrogates.export.description import unique
from coolfront.surrogates.forecaster import Forecaster
from coolfront.tables import Table, read_table
from coolfront.tables.frames import cells_of, design_columns, frame_of
from coolfront.tables.reader import table_of
from coolfront.tables.render import render_beside

_ONE_VALUE = "Forecasts are for the study's value. To try others, make it a variable."


@dataclass(frozen=True, repr=False)
class SavedModel:
    """The surrogates that a study left in its `model` folder."""

    _forecaster: Forecaster

    @property
    def problem(self) -> Problem:
        return self._forecaster.problem

    def predict(self, frame: Any) -> Any:
        """A frame of the same library, with a row of forecasts for each of this one's designs.

        Each response has the columns NAME, NAME_low and NAME_high, in the study's units.
        """
        header, *rows = cells_of(frame)
        found = self._predictions(table_of("the frame", header, rows))
        columns = design_columns(self.problem.variables, [each.design for each in found])
        for name, _, values in _forecast_columns(self.problem, found):
            columns[unique(name, columns)] = values
        return frame_of(columns, like=frame)

    def predict_csv(
        self, path: str | PathLike[str], sheet: str | None = None, encoding: str | None = None
    ) -> bytes:
        """The table in its own dialect and encoding, with the forecasts to the right of it."""
        if is_image(Path(path).name):
            raise InputError("--csv goes with a table. List the picture in one.")
        table, added = read_table(Path(path), sheet, encoding), []
        taken = [column.name for column in table.columns]
        for name, unit, values in _forecast_columns(self.problem, self._predictions(table)):
            is_a_result = name in taken and name in self.problem.keys  # such as a later run's
            taken.append(unique(name + "_forecast" * is_a_result, taken))
            added.append((taken[-1], unit, values))
        return render_beside(table, added)

    def export(self, path: str | PathLike[str], *, replace: bool = False) -> None:
        """Write the model as the file's ending says: .fmu, .c or .xlsx."""
        from coolfront.surrogates.export.formats import export

        export(self._forecaster, Path(path), replace)

    def predict_file(
        self,
        path: str | PathLike[str],
        sheet: str | None = None,
        settings: Mapping[str, object] | None = None,
        encoding: str | None = None,
    ) -> list[Prediction]:
        """For the designs in a table, or for a picture or a drawing.

        `settings` give the ordinary variables that go with an image.
        """
        model, file = self._forecaster, Path(path)
        if is_image(file.name):
            return predictions(model, [(file.name, _image_design(model, file, settings or {}))])
        if settings:
            raise InputError("--set goes with a picture or a drawing. In a table, add a column.")
        return self._predictions(read_table(file, sheet, encoding))

    def _predictions(self, table: Table) -> list[Prediction]:
        return predictions(self._forecaster, _table_designs(self._forecaster, table))

    def __repr__(self) -> str:
        inputs, outputs = ", ".join(self.problem.variables), ", ".join(self.problem.responses)
        return f"<coolfront model: {inputs} -> {outputs}>"


def load_model(folder: str | PathLike[str]) -> SavedModel:
    """From a study's `model` folder, or from the results folder that holds one."""
    return SavedModel(saving.load_model(Path(folder)))


def predict(
    model: str | PathLike[str],
    table: str | PathLike[str],
    sheet: str | None = None,
    settings: Mapping[str, object] | None = None,
    encoding: str | None = None,
) -> list[Prediction]:
    """What `coolfront predict` does: `load_model(model).predict_file(table, ...)`."""
    return load_model(model).predict_file(table, sheet, settings, encoding)


def _forecast_columns(
    problem: Problem, found: list[Prediction]
) -> Iterator[tuple[str, str, list[Any]]]:
    """Each with its name and its unit."""
    for key in problem.keys:
        intervals = [each.forecast.intervals.get(key) for each in found]
        for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high")):
            yield key + suffix, problem.unit_of(key), [x and getattr(x, end) for x in intervals]
    yield "chance", "", [each.forecast.chance for each in found]
    yield "extrapolates", "", [each.extrapolates for each in found]
    if problem.toleranced:
        yield "share", "", [each.share for each in found]


def _image_design(model: Forecaster, path: Path, settings: Mapping[str, object]) -> dict[str, Any]:
    variables, slot = model.problem.variables, model.problem.space.image
    if slot is None:
        names = ", ".join(variables)
        raise InputError(f"This model does not read images. Give it a table of {names}.")
    others = model.problem.space.numeric.variables
    for name in settings:
        if name in model.problem.every_constant:
            raise InputError(f"{name} is a constant of the study. {_ONE_VALUE}")
        if name not in others:
            raise InputError(f"'{name}' is not a variable. {nearest_hint(name, others)}")
    if missing := [name for name in others if name not in settings]:
        raise InputError(f"The model also needs {missing[0]}. Add --set {missing[0]}=VALUE.")
    return {slot.name: path} | {n: read_value(n, settings[n], variables[n]) for n in others}


def _table_designs(model: Forecaster, table: Table) -> list[tuple[str, Design]]:
    problem, designs = model.problem, []
    read = read_designs(problem, table, to_forecast=True)
    objections = foreign_constants(problem, table)
    for row, design, foreign in zip(table.rows, read, objections, strict=True):
        if isinstance(design, InputError):
            raise design
        if foreign:
            raise InputError(f"{place_of(table, row)}: {foreign}. {_ONE_VALUE}")
        designs.append((label_of(table, row), design))
    return designs
