import json
import os
import signal
import sys
from dataclasses import dataclass, replace
from hashlib import sha256

import pytest

# Before NumPy loads: the tests run side by side, and their matrices are small.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@dataclass
class Reply:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(scope="session")
def known_fits():
    return {}


@pytest.fixture(autouse=True)
def share_fits(request, monkeypatch, known_fits):
    """Tests of studies fit the same runs again and again, so each Gaussian process is fitted once.

    The tests of surrogates and of the search share nothing, and prove that a fit repeats exactly.
    """
    if request.path.parent.name in ("surrogates", "search"):
        return
    from coolfront.surrogates.gp import GaussianProcess

    fit = GaussianProcess._fit_all

    def shared(training, seed):
        given = [x.tolist() if hasattr(x, "tolist") else x for x in vars(training).values()]
        key = sha256(repr([seed, *given]).encode()).digest()
        if key in known_fits:
            return replace(known_fits[key])
        model = fit(training, seed)
        known_fits[key] = replace(model)  # without its factorisations, which are large
        return model

    monkeypatch.setattr(GaussianProcess, "_fit_all", staticmethod(shared))


@pytest.fixture(scope="module")
def browser():
    from browsers import chromium

    with chromium() as started:
        yield started


@pytest.fixture
def cli(capfd, monkeypatch, tmp_path):
    """The command, called in this process from a scratch folder."""
    from coolfront.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    on_terminate = signal.getsignal(signal.SIGTERM)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["coolfront", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Reply(ending.value.code or 0, *capfd.readouterr())

    yield call
    signal.signal(signal.SIGTERM, on_terminate)
