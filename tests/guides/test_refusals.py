"""A name that is misspelt or cannot be mapped is refused before any run."""

import pytest
from studies import PLATE, function_study, write

from coolfront import Study
from coolfront.errors import InputError

MODEL = 'model = "cold_plate"\n'
MAPPED = MODEL + 'inputs = { channel_width = "width" }\n'
FUNCTION = 'python = "sim.py:simulate"\n'
TABLE = 'table = "old.csv"\n'


@pytest.mark.parametrize(
    ("guide", "message"),
    [
        ("", "guides.g: name its source"),
        ('modle = "cold_plate"', "Did you mean 'model'"),
        ('model = "cold_plat"', "guides.g.model: .*Did you mean 'cold_plate'"),
        (MODEL + TABLE, "both `model` and `table`"),
        (MODEL, r"none of the study's variables \(width, speed\)"),
        (MODEL + 'inputs = { chanel_width = "width" }', "inputs.chanel_width: .*'channel_width'"),
        (MODEL + 'inputs = { channel_width = "widht" }', "inputs.channel_width: .*mean 'width'"),
        (MODEL + 'inputs = { channel_width = "speed" }', "inputs.channel_width: .*unit like mm"),
        (MODEL + 'inputs = { channel_width = "2 * dp" }', "cannot use dp"),
        (MAPPED + 'outputs = { dp = "presure_drop" }', "outputs.dp: .*mean 'pressure_drop'"),
        (MAPPED + 'outputs = { dpp = "pressure_drop" }', "outputs.dpp: .*Did you mean 'dp'"),
        (MAPPED + 'outputs = { pressure_drop = "dp" }', 'comes first: dp = "pressure_drop"'),
        (MAPPED + 'outputs = { dp = "t_max" }', "outputs.dp: the unit is Pa"),
        (MAPPED + "constants = { pases = 3 }", "constants.pases: .*Did you mean 'passes'"),
        (MAPPED + 'constants = { layout = "serpentin" }', "constants.layout: .*'serpentine'"),
        (MAPPED + "constants = { speed = 1 }", "constants.speed: it is a variable"),
        (MAPPED + "finer = true", "'finer' is not a known key"),
        ('python = "sim.py:simulat"', "guides.g.python: .*Did you mean 'simulate'"),
        (FUNCTION + 'units = { widht = "m" }', "units.widht: .*Did you mean 'width'"),
        (FUNCTION + 'units = { width = "kg" }', "mm cannot be converted to kg"),
        ('constants = { powr = "5 W" }', "constants.powr: .*Did you mean 'power'"),
        ('constants = { power = "5 mm" }', "constants.power: mm cannot be converted to W"),
        ('constants = { power = 5 }\ninputs = { a = "width" }', "inputs: the study's own solver"),
        ('table = "missing.csv"', "guides.g.table: .*does not exist"),
        (TABLE, "old.csv has no variable of the study"),
        (TABLE + 'inputs = { gapp = "width" }', "inputs.gapp: .*Did you mean 'gap'"),
        (TABLE + 'inputs = { gap = "width" }', "old.csv has no response of the study"),
        (TABLE + 'inputs = { gap = "width" }\noutputs = { dp = "los" }', "Did you mean 'loss'"),
        (TABLE + 'inputs = { gap = "speed" }', "inputs.gap: .*mm cannot be converted to m/s"),
        (TABLE + "budget = 5", "budget: it is for a guide that coolfront runs"),
        ('study = "missing.toml"', "guides.g.study: .*is not a file"),
        ('study = "."', "holds no study.db"),
    ],
)
def test_a_guide(guide, message, tmp_path):
    write(tmp_path / "old.csv", "gap [mm],loss [Pa]\n2,5\n3,4\n4,2")
    path = function_study(tmp_path, search=f"[guides.g]\n{guide}\n")
    with pytest.raises(InputError, match=rf"study.toml, line \d+: .*{message}"):
        Study.load(path).run()
    assert not path.with_suffix(".results").exists()


@pytest.mark.parametrize(
    ("finer", "message"),
    [
        ('{ powr = "5 W" }', "finer.powr: .*Did you mean 'power'"),
        ('{ power = "0.1 kW" }', "these are the study's own values"),
        ("true", "give the constants of the finer mesh"),
        ('"fine"', "give the constants of the finer mesh"),
        ('{ power = "high" }', "it is 'high' here, but 100 in the study"),
    ],
)
def test_a_finer_mesh(finer, message, tmp_path):
    with pytest.raises(InputError, match=message):
        Study.load(function_study(tmp_path, simulator=f"finer = {finer}"))


@pytest.mark.parametrize(
    ("measured", "message"),
    [
        ('uncertainty = { tmax = "0.3 K" }', "Did you mean 't_max'"),
        ('uncertainty = { t_max = "3 mm" }', "mm cannot be converted"),
        ('uncertainty = { t_max = "2 %" }', "a percentage of degC means nothing"),
        ('uncertainty = { t_max = "small" }', "no uncertainty of t_max"),
        ('uncertainty = { dp = "2 %" }', "has no column 'dp'"),
        ('columns = { t_max = "TC 4" }', "has no column 'TC 4'"),
    ],
)
def test_a_table_of_tests(measured, message, tmp_path):
    write(tmp_path / "rig.csv", "width,speed,t_max\n4,0.5,50")
    path = write(
        tmp_path / "s.toml", f'{PLATE}[data]\nmeasured = [{{ file = "rig.csv", {measured} }}]'
    )
    with pytest.raises(InputError, match=message):
        Study.load(path).verdict()


def test_a_name_that_cannot_be_a_folder(tmp_path):
    with pytest.raises(InputError, match="a name has up to 40 letters"):
        Study.load(function_study(tmp_path, search=f'[guides."../up"]\n{FUNCTION}'))


def test_other_constants_need_a_solver(tmp_path):
    with pytest.raises(InputError, match=r"no \[simulator\]"):
        Study.load(write(tmp_path / "s.toml", PLATE + "[guides.g]\nconstants = { power = 5 }"))
