"""The built-in models by name. Each is imported on first use."""

from importlib import import_module

from coolfront.errors import InputError, nearest_hint
from coolfront.physics.model import Model

NAMES = ("battery_channel", "cold_plate", "fins")


def load_model(name: str) -> Model:
    if name not in NAMES:
        raise InputError(f"'{name}' is not a built-in model. {nearest_hint(name, NAMES)}")
    model: Model = import_module(f"coolfront.physics.{name}").MODEL
    return model
