"""The variables that are drawn: a family of Bézier shapes, and a column of pictures.

An array of designs holds an image itself, so in a space with one it is an array of objects.
"""

import io
import json
import os
import reprlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from coolfront.arrays import Floats, Mask
from coolfront.errors import InputError
from coolfront.geometry import drawings, family
from coolfront.geometry.making import Sturdiness
from coolfront.geometry.raster import Frame, coverage, rings_of
from coolfront.geometry.validity import fault
from coolfront.problem.units import Quantity
from coolfront.problem.variable import Anchors, Value, Variable

OUTLINES = "outlines"

# What an image is drawn from: Bézier outlines, or the file of a picture or a drawing.
Source = Sequence[Floats] | Path

_SEEDS = 2**48
_PICTURE_SIZE = (200, 200)
_PICTURES = (".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp")
_FORM = "Give a list of fins, each a list of anchors, each three numbers between -1 and 1."


class ImageFile(str):
    """The value of a picture: the path of a file that was found."""

    @classmethod
    def found(cls, path: str | Path) -> Self:
        if not os.path.isfile(path):  # noqa: PTH113 (never raises)
            raise InputError(f"there is no file {path}. Correct the path.")
        return cls(path)


def source_of(image: Anchors | ImageFile) -> Source:
    return Path(image) if isinstance(image, ImageFile) else family.outlines_of(image)


def is_image(name: str) -> bool:
    """Whether a file is meant as a picture or a drawing, be its format one that is read or not."""
    return name.lower().endswith((*_PICTURES, *drawings.SUFFIXES))


class ImageVariable(Variable):
    dtype: ClassVar[type] = object

    def _check(self) -> None:
        if stray := [key for key in ("range", "levels", "choices", "step") if getattr(self, key)]:
            raise InputError(f"a shape or picture has no `{stray[0]}`. Remove it.")
        if self.unit or self.scale == "log":
            raise InputError("a shape or picture has no `unit` or `scale`. Remove it.")

    @property
    def count(self) -> None:
        return None

    @property
    def view(self) -> Frame | None:
        """The part of the plane that the whole image shows, where that is known."""
        raise NotImplementedError

    def to_unit_cube(self, values: Floats) -> Floats:
        """Images have no distance. Their ranks among these values put any two far apart."""
        return np.unique(values, return_inverse=True)[1].astype(float)

    def same(self, first: Floats, second: Floats) -> Mask:
        return np.equal(first, second)

    def allows(self, values: Floats) -> Mask:
        return np.ones(len(values), dtype=bool)

    def encode(self, value: object) -> Any:
        if not isinstance(value, str | Path):
            raise InputError(f"{reprlib.repr(value)} is not the path of a picture.")
        return value if isinstance(value, ImageFile) else ImageFile.found(value)

    def decode(self, number: Any) -> Any:
        return number

    def read(self, cell: str, folders: Sequence[Path], to_forecast: bool) -> Value:
        """The image in a table's cell. A path starts at the first of the folders that has it."""
        paths = [folder / cell.replace("\\", "/") for folder in folders]
        return ImageFile.found(next(filter(os.path.isfile, paths), paths[0]))


class Picture(ImageVariable):
    """`frame` is what each picture shows in a drawing's units: left, bottom, right, top."""

    image: Literal[True]
    frame: Annotated[list[float], Field(min_length=4, max_length=4)] | None = None

    @model_validator(mode="after")
    def _frame_has_an_area(self) -> Self:
        if self.frame and (self.frame[0] >= self.frame[2] or self.frame[1] >= self.frame[3]):
            raise InputError(f"the frame is {self.frame}. Write [left, bottom, right, top].")
        return self

    @property
    def view(self) -> Frame | None:
        return Frame(*self.frame) if self.frame else None

    def from_unit_cube(self, coordinates: Floats) -> Floats:
        raise InputError("pictures come from a table, and coolfront cannot make one up.")

    def pictures(self, value: Any) -> list[Path | IO[bytes]]:
        return [Path(value)]


class Shape(ImageVariable):
    """Its value is the anchors' numbers. For a forecast, a `Path` may stand in for them."""

    derived_names: ClassVar[tuple[str, ...]] = (OUTLINES,)

    fins: Literal[1, 5]
    anchors: Annotated[list[Literal[4, 5]], Field(min_length=1)] = [4, 5]
    min_thickness: Annotated[float, Field(ge=0, le=2)] = 0.0
    min_tip_radius: Annotated[float, Field(ge=0, le=1)] = 0.0

    @property
    def least(self) -> Sturdiness:
        return Sturdiness(self.min_thickness, self.min_tip_radius)

    @property
    def view(self) -> Frame:
        reach = family.REACH[self.fins]
        return Frame(-reach, -reach, reach, reach)

    def random(self, rng: np.random.Generator) -> Anchors:
        counts = sorted(set(self.anchors))
        return Anchors.of(family.random_shape(rng, self.fins, counts, self.least))

    def from_unit_cube(self, coordinates: Floats) -> Floats:
        """Shapes have no order, so a coordinate is the seed of a random one."""
        seeds = [int(x * _SEEDS) for x in coordinates]
        shapes = {seed: self.random(np.random.default_rng(seed)) for seed in set(seeds)}
        return np.fromiter(map(shapes.get, seeds), object)

    def allows(self, values: Floats) -> Mask:
        counts, least = set(self.anchors), self.least

        def is_allowed(shape: Anchors) -> bool:
            return set(map(len, shape)) <= counts and (not least or _is_sturdy(shape, least))

        return np.array([not isinstance(x, Anchors) or is_allowed(x) for x in values], dtype=bool)

    def encode(self, value: object) -> Any:
        if isinstance(value, Path | ImageFile):
            return super().encode(value)
        # A study encodes each of its thousands of shapes many times, and checks it once.
        is_checked = isinstance(value, Anchors) and len(value) == self.fins
        return value if is_checked else Anchors.of(self._fins(value))

    def read(self, cell: str, folders: Sequence[Path], to_forecast: bool) -> Value:
        """Only valid outlines are forecast, and a picture or a drawing may stand for them."""
        if to_forecast and is_image(cell):
            return super().read(cell, folders, to_forecast)
        shape = Anchors.of(self._fins(cell))
        if to_forecast and (reason := fault(family.outlines_of(shape))):
            raise InputError(reason)
        return shape

    def derived_inputs(self, value: Any) -> dict[str, Quantity]:
        return {OUTLINES: Quantity([outline.tolist() for outline in family.outlines_of(value)])}

    def pictures(self, value: Any) -> list[Path | IO[bytes]]:
        from PIL import Image  # slow to import

        rings = rings_of(family.outlines_of(value), self.view, _PICTURE_SIZE)
        tones = (255 - 190 * coverage(rings, _PICTURE_SIZE)).astype(np.uint8)
        Image.fromarray(tones).save(file := io.BytesIO(), "PNG")
        return [file]

    def _fins(self, value: Any) -> list[Floats]:
        try:
            written = json.loads(value) if isinstance(value, str) else value
            fins = [np.asarray(fin, dtype=float) for fin in written]
            if all(fin.ndim < 2 for fin in fins):  # a flat list, or one of anchors
                fins = list(np.reshape(fins, (self.fins, -1, 3)))
            fins = [family.checked(fin) for fin in fins]
        except InputError:
            raise
        except (TypeError, ValueError, RecursionError):
            raise InputError(f"{reprlib.repr(value)} is not a shape. {_FORM}") from None
        if len(fins) != self.fins:
            raise InputError(f"the study has `fins = {self.fins}`, but this shape has {len(fins)}.")
        return fins


@lru_cache(maxsize=2**15)  # a study asks about each of its thousands of runs many times
def _is_sturdy(shape: Anchors, least: Sturdiness) -> bool:
    return all(map(least.is_met_by, family.outlines_of(shape)))


def _keys_of(kind: type[ImageVariable]) -> set[str]:
    return kind.model_fields.keys() - Variable.model_fields.keys()


def _of_its_kind(written: Any) -> Any:
    if isinstance(written, dict) and written.keys() & _keys_of(Shape):
        return Shape.model_validate(written)
    if isinstance(written, dict) and written.keys() & _keys_of(Picture):
        return Picture.model_validate(written)
    return written


AnyVariable = SerializeAsAny[Annotated[Variable, BeforeValidator(_of_its_kind)]]
