"""What a Python object's value consists of, and whether its code is the user's."""

import copyreg
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from random import Random
from types import FunctionType, MethodType, ModuleType
from typing import Any

import narwhals.dependencies as frames
import numpy as np
from scipy.interpolate import UnivariateSpline

_LIBRARIES = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[2])


class NoValueError(Exception):
    """The object is a lock, a connection or the like, and cannot be compared with another."""


def is_own(thing: object) -> bool:
    """Whether it is a function, class or module of the user's. A notebook's has no file."""
    match thing:
        case FunctionType():
            file = thing.__globals__.get("__file__")
        case type() if thing.__module__ not in sys.builtin_module_names:
            file = getattr(sys.modules.get(thing.__module__), "__file__", None)
        case ModuleType() if hasattr(thing, "__file__"):
            file = thing.__file__
        case _:
            return False
    path = Path(file or "")
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (is_installed or any(map(path.is_relative_to, _LIBRARIES)))


def state_of(value: Any) -> Iterable[object]:
    """The objects that decide what it does. By default they are those that pickling would keep."""
    match value:
        case type() if is_own(value):
            fields = getattr(value, "__pydantic_fields__", {}).values()
            written = ((n, x) for n, x in vars(value).items() if _is_in_its_body(n, x))
            return [*value.__bases__, *written, *(field.default for field in fields)]
        case type() | ModuleType():
            return [value.__name__]
        case property():
            return [value.fget]
        case cached_property():
            return [value.func]
        case MethodType():
            return [value.__self__, value.__func__]
        case classmethod():
            return [value.__func__]
        case _ if callable(value) and hasattr(value, "__wrapped__"):  # as by a cache
            return [value.__wrapped__, *getattr(value, "registry", {}).values()]
        case FunctionType():
            return [value.__module__, value.__qualname__]
        case Mapping() if not is_own(type(value)):
            return [part for item in list(value.items()) for part in item]
        case np.ndarray() if type(value) is np.ndarray and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, sha256(value.tobytes()).digest()]
        # What these would pickle changes with their use, or from one process to the next.
        case Random() | np.random.Generator() | np.random.RandomState():
            return []
        case _ if type(value).__module__ in ("threading", "queue"):
            return []
        case UnivariateSpline():
            return [value.get_knots(), value.get_coeffs(), value.ext]
        case _ if frames.is_pandas_dataframe(value):
            return [value.index.to_numpy(), *((name, x.to_numpy()) for name, x in value.items())]
        case _ if frames.is_pandas_series(value):
            return [value.index.to_numpy(), value.to_numpy()]
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception as error:
        raise NoValueError from error
    if isinstance(reduced, str):
        return [reduced]
    return [type(value), *(list(x) if isinstance(x, Iterator) else x for x in reduced)]


def _is_in_its_body(name: str, member: object) -> bool:
    """Whether a class's member was written by the user, and is no bookkeeping of Python's."""
    return isinstance(member, FunctionType) or not (name[0] == name[-1] == "_" or "abc_" in name)
