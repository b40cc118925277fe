"""The report, in headless Chromium."""

import numpy as np
import pytest
from browsers import TAG, cells, traces
from PIL import Image
from playwright.sync_api import expect
from studies import PLATE, function_study, plate, plate_rows, table_study, write

from coolfront import Study, predict


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("searched")
    study = Study.load(function_study(folder, 9, 'assert width > 3.2, "no mesh"'))
    study.run()
    Image.new("RGB", (30, 20), "red").save(study.out / "cases/0009/field.png")
    return study, study.run()


def test_the_sections_are_in_order_and_show_the_runs_of_the_verdict(searched, opened):
    study, verdict = searched
    page, best = opened(study), verdict.recommended
    headings = ["The front", "What if", "What matters", "Can it be trusted", "Every run"]
    assert page.locator("h2").all_inner_texts() == headings
    expect(page.locator("#verdict")).to_contain_text(f"Build run {best.id}")
    expect(page.locator("#verdict")).not_to_contain_text("Against")
    expect(page.locator("#trust")).to_contain_text("no mesh")
    front = traces(page, "#front .plot")
    others = [run.results["t_max"] for run in verdict.front if run is not best]
    assert front["front"]["y"] == pytest.approx(others, rel=1e-5)
    assert front["recommended"]["x"] == pytest.approx([best.results["dp"]], rel=1e-5)
    assert max(front["forecast front"]["y"]) <= 60
    foretold = [run for run in verdict.runs if run.forecast and run.results]
    misses = [run.results["t_max"] - run.forecast.intervals["t_max"].value for run in foretold]
    assert traces(page, "#trust .plot")["miss"]["y"] == pytest.approx(misses, abs=1e-3)
    assert traces(page, "#trust .growth .plot")[None]["y"][-1] == pytest.approx(1, abs=0.01)


def test_the_map_has_the_forecast_and_greys_out_what_breaks_the_limit(searched, opened):
    field, beyond = opened(searched[0]).eval_on_selector(
        "#matters .plot", "a => a.data.slice(0, 2)"
    )
    true = plate(*np.meshgrid(field["x"], field["y"]))["t_max"]
    np.testing.assert_allclose(field["z"], true, rtol=0.1)
    assert np.mean((np.array(beyond["z"]) >= 0) == (true <= 60)) > 0.95


def test_a_run_shows_the_pictures_in_its_folder(searched, opened):
    page = opened(searched[0])
    page.locator("#runs .scroll tbody tr").last.click()
    expect(page.locator("#details img")).to_have_js_property("naturalWidth", 30)


def test_a_variable_that_does_not_apply_gets_no_value(opened, tmp_path):
    rows = [[*row, *(["none", ""], ["pins", n])[n % 2]] for n, row in enumerate(plate_rows(8))]
    more = 'insert = { choices = ["none", "pins"] }\nd = { range = [1, 7] }\n[constants]'
    entries = PLATE.replace("[constants]", more).replace('goal = "min", max = 60', "max = 999")
    header = "case,width,speed,t_max,dp,insert,d"
    rows[0][4] = 0.9 * min(row[4] for row in rows)
    data = "trust = ['R1']\n[search]\nbudget = 0"
    study = Study.load(table_study(tmp_path, rows, header, data, entries))
    assert study.run().recommended.id == "R1"
    page = opened(study)
    assert [row[5] for row in cells(page, "#runs .scroll")[:2]] == ["", "1"]
    assert page.locator(".sliders output").all_inner_texts()[2:] == ["none", "not used"]
    page.locator("#slider2").fill("1")
    assert page.locator(".sliders output").all_inner_texts()[2:] == ["pins", "4"]


def test_the_sliders_show_what_predict_gives(searched, opened, tmp_path):
    page = opened(searched[0])
    for slider, stop in (("#slider0", "9"), ("#slider1", "3")):
        page.locator(slider).fill(stop)
    design = ",".join(page.locator(".sliders output").all_inner_texts())
    [expected] = predict(searched[0].out, write(tmp_path / "a.csv", f"width,speed\n{design}"))
    (_, t_max), _, (_, chance) = cells(page, ".forecasts")
    shown = [float(word.strip("()")) for word in t_max.split() if word != "to"]
    assert shown == pytest.approx(
        list(vars(expected.forecast.intervals["t_max"]).values()), rel=0.01
    )
    assert chance == "<1%"


def test_every_run_sorts_by_any_column(searched, opened):
    page = opened(searched[0])
    for descending in (False, True):
        page.locator("#runs th button", has_text="dp").click()
        drops = [row[5] for row in cells(page, "#runs .scroll")]
        known = [float(drop) for drop in drops if drop]
        assert (len(drops), drops[-1]) == (9, "")
        assert known == sorted(known, reverse=descending)


def test_it_fits_a_phone_and_a_sheet_of_paper(searched, opened):
    page = opened(searched[0])
    plots = "[...document.querySelectorAll('.main-svg')]"
    widest = f"Math.max(...{plots}.map(plot => plot.getBoundingClientRect().right))"
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function(f"() => {widest} <= 360 && document.documentElement.scrollWidth <= 360")
    page.set_viewport_size({"width": 1300, "height": 700})
    page.emulate_media(media="print")
    page.wait_for_function(f"() => {widest} <= 680")


def test_many_variables_move_two_at_a_time(opened, tmp_path):
    designs = np.random.default_rng(0).random((40, 5)).round(3)
    variables = "".join(f"{name} = {{ range = [0, 1] }}\n" for name in "abcde")
    entries = f'[variables]\n{variables}[responses]\ny = {{ goal = "max" }}\n'
    rows = np.column_stack([designs, designs @ [5, 4, 3, 2, 0]]).tolist()
    study = Study.load(table_study(tmp_path, rows, "a,b,c,d,e,y", entries=entries))
    best = study.run().recommended.design
    page = opened(study)
    for slider in range(3):
        page.locator(f"#slider{slider}").fill("0")
    assert [float(x) for x in page.locator(".sliders output").all_inner_texts()] == [
        best["a"],
        0,
        0,
        best["d"],
        best["e"],
    ]
    assert float(cells(page, ".forecasts")[0][1].split()[0]) == pytest.approx(
        5 * best["a"] + 2 * best["d"], abs=0.01
    )
    shares = [float(share.removesuffix(" %")) for _, share in cells(page, ".effects")]
    assert shares == pytest.approx(100 * np.array([25, 16, 9, 4, 0]) / 54, abs=7)


def test_users_text_stays_text(opened, tmp_path):
    rows = [[TAG + row[0], *row[1:], [TAG, "b"][n % 2]] for n, row in enumerate(plate_rows(8))]
    entries = PLATE.replace("[constants]", f'kind = {{ choices = ["{TAG}", "b"] }}\n[constants]')
    entries = f'title = "{TAG}"\n' + entries.replace("dp = {", f'"{TAG}" = {{ column = "dp",')
    study = Study.load(
        table_study(tmp_path, rows, "case,width,speed,t_max,dp,kind", entries=entries)
    )
    verdict = study.run()
    page = opened(study)
    assert page.title() == page.locator("h1").inner_text() == TAG
    assert page.locator("#front .xtitle").text_content() == f"{TAG} [Pa]"
    assert cells(page, "#runs .scroll")[0][0] == f"{TAG}R1"
    assert page.locator("img").count() == 0
    assert "<img" not in verdict._repr_html_()


@pytest.mark.parametrize("count", [0, 1])
def test_a_study_that_has_hardly_begun_has_a_report(count, opened, tmp_path):
    path = table_study(tmp_path, plate_rows(count)) if count else write(tmp_path / "s.toml", PLATE)
    (study := Study.load(path)).run()
    expect(opened(study).locator("body")).to_contain_text("Run next")


def test_a_verdict_is_a_table_in_a_notebook(searched):
    study, verdict = searched
    for shown in (verdict, study.verdict()):
        assert (
            f"<td>{verdict.recommended.id}</td><td>{verdict.recommended.role}</td>"
            in shown._repr_html_()
        )
        assert repr(shown).startswith(f"Build run {verdict.recommended.id}")
