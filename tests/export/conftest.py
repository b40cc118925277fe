from functools import cache

import pytest
from exports import MODELS


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The results folder with the model of that kind."""
    return cache(lambda kind: MODELS[kind](tmp_path_factory.mktemp("model")))
