import json
import os
import signal
import sys
from dataclasses import dataclass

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
