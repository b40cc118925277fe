"""The data sets and the trained networks that ship."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from shapes import EXAMPLES, NAMES, solved
from studies import write

from coolfront import InputError, Study, predict
from coolfront.geometry.bezier import circle, polygon
from coolfront.geometry.drawings import read_outlines, write_outlines
from coolfront.geometry.family import outlines_of
from coolfront.geometry.pictures import write_picture
from coolfront.physics.fins import Fins, solve
from coolfront.surrogates.image.split import TEST
from coolfront.surrogates.saving import load_model

both = pytest.mark.parametrize("example", ["fins", "five_fins"])


def values(prediction):
    return [prediction.forecast.intervals[name].value for name in NAMES]


def test_the_data_sets_are_whole_and_small():
    assert (len(solved("fins")), len(solved("five_fins"))) == (4000, 6000)
    assert sum(file.stat().st_size for file in EXAMPLES.glob("*fins/**/*.*")) < 10e6


@both
def test_rows_solve_again_to_their_labels(example):
    for row in solved(example)[7::1500]:
        outputs = solve(Fins(outlines=outlines_of(json.loads(row["shape"])))).outputs
        for name in NAMES:
            assert outputs[name] == pytest.approx(float(row[name]), rel=0.003)


@pytest.mark.parametrize(("example", "fins"), [("fins", 1), ("five_fins", 5)])
def test_a_sample_study_draws_the_shapes_of_the_data_set(example, fins, tmp_path):
    text = f"[variables]\nshape = {{ fins = {fins} }}\n[responses]\nheat = {{}}\n"
    study = write(tmp_path / "s.toml", text + '[search]\nstrategy = "sample"\nbudget = 30')
    drawn = [str(suggestion.design["shape"]) for suggestion in Study.load(study).ask()]
    assert drawn == [row["shape"] for row in solved(example)[:30]]


@pytest.mark.parametrize(("example", "least"), [("fins", 0.999), ("five_fins", 0.99)])
def test_the_shipped_network_forecasts_its_test_rows(example, least):
    model = load_model(EXAMPLES / example / "model")
    parts = model.surrogates["heat"].network.ledger.parts
    rows = [row for row, part in zip(solved(example), parts, strict=True) if part == TEST]
    designs = model.problem.space.encode(rows)
    forecasts = model.forecast(designs)
    for name in NAMES:
        true = np.array([float(row[name]) for row in rows])
        value, low, high = np.array([list(vars(f.intervals[name]).values()) for f in forecasts]).T
        assert 1 - np.mean((value - true) ** 2) / true.var() >= least
        assert np.mean(np.abs(value / true - 1)) < 0.015
        assert 0.85 <= np.mean((low <= true) & (true <= high)) <= 0.95
    assert model.extrapolates(designs).mean() < 0.02


@both
def test_predict_works_at_once_after_init(example, cli):
    cli("init", example)
    true = solve(Fins(outlines=f"{example}/fin.svg")).outputs
    for name in ("fin.png", "fin.svg"):
        [prediction] = cli("predict", f"{example}/model", f"{example}/{name}", "--json").json
        assert not prediction["extrapolates"]
        for name in NAMES:
            assert prediction["forecast"][name]["value"] == pytest.approx(true[name], rel=0.04)


def test_a_picture_as_people_save_it_gives_the_forecast_of_its_outlines(tmp_path):
    folder = EXAMPLES / "five_fins"
    grey, turned = Image.open(folder / "fin.png"), Image.Exif()
    turned[0x0112] = 6
    clear = Image.new("RGBA", grey.size, "white")
    clear.putalpha(ImageOps.invert(grey))
    pictures = {
        "small.png": grey.resize((150, 150), Image.Resampling.BOX),
        "large.JPG": grey.resize((1500, 1500)).convert("CMYK"),
        "inverse.png": ImageOps.invert(grey),
        "colour.jpeg": ImageOps.colorize(grey, "firebrick", "lightblue"),
        "palette.png": ImageOps.colorize(grey, "yellow", "navy").quantize(16),
        "clear.png": clear,
        "faint.png": Image.merge(
            "LA", (grey.point(lambda _: 127), grey.point(lambda x: 85 - x // 3))
        ),
        "margin.png": ImageOps.expand(grey.convert("RGBA").crop((2, 2, 504, 504)), 2, (0, 0, 0, 0)),
        "silver.png": Image.composite(
            ImageOps.colorize(grey, "silver", "white"),
            grey.convert("RGB"),
            grey.filter(ImageFilter.MaxFilter(5)).point(lambda x: 255 * (x < 9)),
        ),
        "mask.png": grey.point(lambda x: x < 128),
        "pale.png": Image.composite(
            ImageOps.colorize(grey, "whitesmoke", "white"),
            grey.convert("RGB"),
            grey.filter(ImageFilter.MaxFilter(5)).point(lambda x: 255 * (x < 9)),
        ),
        "deep.png": Image.fromarray(np.asarray(grey).astype(np.uint16) * 257),
    }
    for name, picture in pictures.items():
        picture.save(tmp_path / name)
    grey.rotate(90).save(tmp_path / "phone.jpg", exif=turned)
    write_outlines(tmp_path / "fin.dxf", read_outlines(folder / "fin.svg"))
    [expected] = predict(folder / "model", folder / "fin.svg")
    for path in tmp_path.iterdir():
        [found] = predict(folder / "model", path)
        assert values(found) == pytest.approx(values(expected), rel=0.01), path.name
        assert not found.extrapolates, path.name


@both
def test_a_picture_unlike_the_training_set_is_flagged(example, tmp_path):
    model, fin = EXAMPLES / example / "model", Image.open(EXAMPLES / example / "fin.png")
    frame = load_model(model).problem.variables["shape"].view
    stripes = Image.new("L", (256, 256), 255)
    for y in range(30, 230, 20):
        ImageDraw.Draw(stripes).rectangle([30, y, 226, y + 6], 0)
    other = "fins" if example == "five_fins" else "five_fins"
    pictures = {
        "noise": Image.effect_noise((128, 128), 90),
        "stripes": stripes,
        "stretched": fin.resize((600, 300)),
        "other": Image.open(EXAMPLES / other / "fin.png"),
    }
    for name, picture in pictures.items():
        picture.save(tmp_path / f"{name}.png")
    write_picture(
        tmp_path / "huge.png",
        [polygon(0.9 * frame.top * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]))],
        frame,
        200,
    )
    write_outlines(
        tmp_path / "outside.svg",
        [*read_outlines(EXAMPLES / example / "fin.svg"), circle(1, (20, 0))],
    )
    assert [
        path.name for path in tmp_path.iterdir() if not predict(model, path)[0].extrapolates
    ] == []


@pytest.mark.parametrize("colour", ["white", "black", (0, 0, 0, 0)])
def test_a_blank_picture_is_refused(colour, tmp_path):
    Image.new("RGBA", (99, 99), colour).save(tmp_path / "blank.png")
    with pytest.raises(InputError, match=r"No shape shows in .*blank\.png"):
        predict(EXAMPLES / "fins/model", tmp_path / "blank.png")


def test_a_mirror_image_has_the_same_forecast(tmp_path):
    outlines, model = read_outlines(EXAMPLES / "five_fins/fin.svg"), EXAMPLES / "five_fins/model"
    write_outlines(tmp_path / "mirrored.svg", [outline * [1, -1] for outline in outlines])
    [found], [mirrored] = (
        predict(model, p) for p in (model.with_name("fin.svg"), *tmp_path.iterdir())
    )
    assert values(mirrored) == pytest.approx(values(found), rel=1e-5)


def test_a_drawing_outside_the_frame_is_refused(tmp_path):
    write_outlines(tmp_path / "far.dxf", [circle(1.5, (100, 0))])
    with pytest.raises(InputError, match=r"x from 98\.5 to 101\.5 .* sees x from -4 to 4"):
        predict(EXAMPLES / "fins/model", tmp_path / "far.dxf")


def test_a_table_of_pictures_is_forecast_like_each_alone(tmp_path):
    folder = EXAMPLES / "fins"
    table = write(tmp_path / "t.csv", f"shape\n{folder / 'fin.png'}\n{folder / 'fin.svg'}")
    alone = [predict(folder / "model", folder / name)[0] for name in ("fin.png", "fin.svg")]
    assert np.allclose(
        list(map(values, predict(folder / "model", table))), list(map(values, alone)), rtol=2e-3
    )


def test_what_the_network_cannot_know_is_refused(tmp_path):
    model, shape = EXAMPLES / "fins" / "model", solved("fins")[0]["shape"]
    with pytest.raises(InputError, match="line 2: reynolds is not the study's 10"):
        predict(model, write(tmp_path / "t.csv", f'shape,reynolds\n"{shape}",20'))
    with pytest.raises(InputError, match="reynolds is a constant"):
        predict(model, model.parent / "fin.png", settings={"reynolds": 20})
    with pytest.raises(InputError, match="not a PNG or JPEG"):
        predict(model, write(tmp_path / "fin.tif", "II*"))
    with pytest.raises(InputError, match="line 2, shape: outline 1 crosses"):
        predict(
            model, write(tmp_path / "t.csv", 'shape\n"[[[1,1,1],[1,-1,1],[0.2,1,1],[0.2,-1,1]]]"')
        )
