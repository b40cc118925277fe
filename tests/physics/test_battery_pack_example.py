"""The example `battery_pack`, as `coolfront init` hands it out."""

from pathlib import Path

import ezdxf
import pytest


def test_a_parallel_design_follows_the_duty_table(cli):
    study = cli("init", "battery_pack", "--json").json["study"]
    design = ["layout=parallel", "passes=6", "flow_rate=1", "duration=360", "cells_per_row=4"]
    reply = cli("simulate", study, *(f"--set={setting}" for setting in design), "--json").json
    # The cells' tops keep nearly all of the climb's heat, and some of that before it.
    climb, before = 12**2 * 0.03 * 60 / 56, 4**2 * 0.03 * 300 / 56
    assert climb < reply["results"]["t_max"] - 25 < climb + before
    assert reply["results"]["flow_imbalance"] > 1
    assert {Path(file).name for file in reply["files"]} >= {"flow.png", "cells.vtu", "channel.dxf"}


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_study_recommends_a_plate_and_draws_it(cli):
    study = Path(cli("init", "battery_pack", "--json").json["study"])
    verdict = cli("run", study, "--workers=1", "--json").json
    runs = {run["id"]: run for run in verdict["runs"]}
    assert [run["status"] for run in runs.values()] == ["done"] * verdict["budget"]
    assert {run["design"]["layout"] for run in runs.values()} == {"serpentine", "parallel"}
    assert not all(run["feasible"] for run in runs.values())
    assert runs[verdict["recommended"]]["feasible"]
    drawing = ezdxf.readfile(study.with_suffix(".results") / "recommended" / "channel.dxf")
    assert len(drawing.modelspace().query("CIRCLE")) == 96
