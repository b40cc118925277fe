"""The examples `prismatic_module` and `microchannels`, as `coolfront init` hands them out."""

from pathlib import Path

import pytest


def simulated(cli, example, *settings):
    study = cli("init", example, "--json").json["study"]
    return cli("simulate", study, *(f"--set={setting}" for setting in settings), "--json").json


def test_the_prismatic_module_is_charged_at_its_pumps_operating_point(cli):
    reply = simulated(cli, "prismatic_module", "cells_per_row=2", "plate_length=160 mm")
    found = reply["results"]
    assert found["soc_end"] == pytest.approx(0.9)
    assert found["pressure_drop_end"] == pytest.approx(9e3, rel=0.6)
    assert 25 < found["t_max"] < 25 + 280**2 * 0.52e-3 * 2880 / 5400
    assert {Path(file).name for file in reply["files"]} >= {"cells.png", "cells.vtu", "channel.dxf"}


def test_a_hundred_microchannels_behind_a_real_port_split_evenly(cli):
    design = ("passes=100", "channel_width=0.2", "channel_height=3", "flow_rate=1.5")
    reply = simulated(cli, "microchannels", *design)
    assert 5 < reply["results"]["pressure_drop"] < 9
    assert reply["results"]["flow_imbalance"] < 0.3
    assert reply["basis"] == "checked"


@pytest.mark.slow
@pytest.mark.parametrize("example", ["prismatic_module", "microchannels"])
def test_each_runs_to_a_verdict_without_cautions(cli, example):
    verdict = cli("run", cli("init", example, "--json").json["study"], "--json").json
    assert {run["status"] for run in verdict["runs"]} == {"done"}
    assert verdict["recommended"]
    assert not verdict["cautions"]
