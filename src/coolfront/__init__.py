"""Surrogate-assisted thermal design."""

from typing import TYPE_CHECKING, Any

from coolfront.errors import CoolfrontError, InputError, SolverError

if TYPE_CHECKING:
    from coolfront.api import Study, predict

__all__ = ["CoolfrontError", "InputError", "SolverError", "Study", "predict"]


def __getattr__(name: str) -> Any:
    # The numerical packages take a second to import, which `coolfront --help` must not wait for.
    if name in ("Study", "predict"):
        from coolfront import api

        return getattr(api, name)
    raise AttributeError(f"module 'coolfront' has no attribute '{name}'")
