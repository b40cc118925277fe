"""Inputs of a built-in model that count only under some choice of another."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OnlyWith:
    """Annotates an input that a solve ignores unless the input `name` has this `value`."""

    name: str
    value: str
