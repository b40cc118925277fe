"""Studies on which a verdict once went wrong, and ways to ask what a verdict says."""

import shutil
from pathlib import Path

CASES = Path(__file__).with_name("cases")


def case(name, folder):
    """Copy a case into the folder. Returns the path of its study."""
    shutil.copytree(CASES / name, folder, dirs_exist_ok=True)
    return folder / "study.toml"


def drafted(cli, name, folder, *goals):
    """The JSON verdict on a case's table, by way of `init --from`."""
    study = case(name, folder)
    flags = [word for goal in goals for word in ("--minimize", goal)]
    assert cli("init", "--from", folder / "runs.csv", *flags).status == 0
    return cli("status", study, "--json").json


def noted(verdict, *fragments):
    return any(all(fragment in note for fragment in fragments) for note in verdict.notes)


def failed(verdict):
    return {run.id: run.failure for run in verdict.runs if run.status == "failed"}


def kinds(verdict):
    return [caution.kind for caution in verdict.cautions]
