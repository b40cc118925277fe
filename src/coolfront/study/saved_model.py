"""A saved model as users ask it: about a data frame, a table's file, or one picture or drawing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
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
from coolfront.surrogates.forecaster import Forecaster
from coolfront.tables import Table, read_table
from coolfront.tables.frames import cells_of, design_columns, frame_of
from coolfront.tables.reader import table_of
from coolfront.tables.render import render_beside
from coolfront.wording import listed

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
        added = _forecast_columns(self.problem, found, columns.__contains__)
        return frame_of(columns | {name: values for name, _, values in added}, like=frame)

    def predict_csv(
        self, path: str | PathLike[str], sheet: str | None = None, encoding: str | None = None
    ) -> tuple[bytes, list[str]]:
        """The table in its own dialect and encoding, with the forecasts to its right; and notes."""
        if is_image(Path(path).name):
            raise InputError("--csv goes with a table. List the picture in one.")
        table, problem = read_table(Path(path), sheet, encoding), self.problem
        read = _table_designs(self._forecaster, table)
        notes = [f"No forecast for {error}" for error in read if isinstance(error, InputError)]
        if lines := listed([str(line) for line in table.skipped]):
            notes.append(f"Left out as notes or totals, and not as designs: line {lines}.")
        made = iter(
            predictions(self._forecaster, [x for x in read if not isinstance(x, InputError)])
        )
        found = [None if isinstance(row, InputError) else next(made) for row in read]

        def is_taken(name: str) -> bool:
            column = problem.responses[name].column if name in problem.responses else None
            return table.has(name) or bool(column and table.has(column))

        return render_beside(table, list(_forecast_columns(problem, found, is_taken))), notes

    def export(self, path: str | PathLike[str], *, replace: bool = False) -> list[str]:
        """Write the model as the file's ending says: .fmu, .c or .xlsx. Gives any notes."""
        from coolfront.surrogates.export.formats import export

        return export(self._forecaster, Path(path), replace)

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
        designs = []
        for row in _table_designs(self._forecaster, table):
            if isinstance(row, InputError):
                raise row
            designs.append(row)
        return predictions(self._forecaster, designs)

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
    problem: Problem, found: Sequence[Prediction | None], is_taken: Callable[[str], bool]
) -> Iterator[tuple[str, str, list[Any]]]:
    """Each with its name and its unit. No name is that of a result which the table has already."""

    def free(name: str) -> str:
        return free(f"{name}_") if is_taken(name) or name in problem.keys else name

    for key in problem.keys:
        intervals = [each and each.forecast.intervals.get(key) for each in found]
        stem = free(f"{key}_forecast") if is_taken(key) else key
        for name, end in (
            (stem, "value"),
            (free(f"{stem}_low"), "low"),
            (free(f"{stem}_high"), "high"),
        ):
            yield name, problem.unit_of(key), [x and getattr(x, end) for x in intervals]
    yield free("chance"), "", [each and each.forecast.chance for each in found]
    names = [
        "extrapolates",
        *["share"] * bool(problem.toleranced),
        *["breaks_a_rule"] * bool(problem.rules),
    ]
    for name in names:
        yield free(name), "", [each and getattr(each, name) for each in found]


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


def _table_designs(model: Forecaster, table: Table) -> list[tuple[str, Design] | InputError]:
    """For each row, its label and design, or why it has none."""
    problem, designs = model.problem, list[tuple[str, Design] | InputError]()
    read = read_designs(problem, table, to_forecast=True)
    objections = foreign_constants(problem, table)
    for row, design, foreign in zip(table.rows, read, objections, strict=True):
        if isinstance(design, InputError):
            designs.append(design)
        elif foreign:
            designs.append(InputError(f"{place_of(table, row)}: {foreign}. {_ONE_VALUE}"))
        else:
            designs.append((label_of(table, row), design))
    return designs
