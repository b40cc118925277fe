import pytest
from studies import function_study, write

from coolfront.study.convergence import Convergence


@pytest.mark.parametrize("order", [1, 2, 3.5])
@pytest.mark.parametrize("meshes", [(1, 2, 4), (1, 0.5, 2)])
def test_a_power_of_the_mesh_size_gives_its_order_and_error(order, meshes):
    found = Convergence.of({mesh: 10 - 0.3 / mesh**order for mesh in meshes})
    assert (found.order, found.error) == pytest.approx((order, 0.3))


@pytest.mark.parametrize(("values", "error"), [((1, 3, 2), 2), ((1, 2, 4), 3), ((5, 5, 5), 0)])
def test_values_that_do_not_settle_claim_no_order(values, error):
    found = Convergence.of(dict(zip((1, 2, 4), values, strict=True)))
    assert (found.order, found.error) == (None, error)


def test_the_cold_plate_is_studied_on_a_coarser_and_a_finer_mesh(cli, tmp_path):
    study = write(tmp_path / "s.toml", '[constants]\npasses = 2\n[simulator]\nmodel = "cold_plate"')
    reply = cli("simulate", study, "--mesh-study", "--json").json
    found, peak = reply["mesh_study"]["t_max"], reply["results"]["t_max"]
    assert (found["meshes"], found["values"][1]) == ([0.5, 1, 2], peak)
    assert 0 < found["error"] < 0.01 * (peak - 25)


def test_a_mesh_study_of_a_built_in_model(cli, tmp_path):
    study = write(
        tmp_path / "s.toml", '[constants]\nreynolds = 250\n[simulator]\nmodel = "battery_channel"'
    )
    reply = cli("simulate", study, "--mesh-study", "--json").json
    found = reply["mesh_study"]["nusselt"]
    assert found["values"][0] == reply["results"]["nusselt"]
    assert 0 < found["error"] < 0.003 * found["values"][0]
    assert cli("simulate", function_study(tmp_path), "--mesh-study").status == 2
