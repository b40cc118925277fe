"""What a reader does with a report: tries designs, opens runs, filters, prints and swipes."""

import re

import numpy as np
import pytest
from browsers import PHONE, cells, click_point, printed_by_firefox, sheets_of, traces
from PIL import Image
from playwright.sync_api import expect
from studies import PLATE, edit, function_study, plate, plate_rows, small_plate, table_study, write

from coolfront import Study, predict

RUNS = "#runs .scroll"
TOLERANCED = (
    PLATE.replace('unit = "mm" }', 'unit = "mm", tolerance = 0.4 }')
    .replace('goal = "min", max = 60', "max = 50")
    .replace("[0.1, 1.0]", "[0.1, 0.4]")
)


def forecast_rows(page):
    return dict(cells(page, ".forecasts"))


def predicted(page, study):
    design = ",".join(page.locator(".sliders output").all_inner_texts())
    return predict(study.out, write(study.out.parent / "asked.csv", f"width,speed\n{design}"))[0]


def numbers(interval):
    return [float(word.strip("()")) for word in interval.split() if word != "to"]


@pytest.fixture(scope="module")
def toleranced(tmp_path_factory):
    path = function_study(tmp_path_factory.mktemp("toleranced"), 8, entries=TOLERANCED)
    (study := Study.load(path)).run()
    return study, study.run(tries=[{"width": 8, "speed": 0.183}])


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    rows = [*plate_rows(10), ["wide", 9, 0.5, *plate(9, 0.5).values()], ["half", 5, 0.3, "", 23.25]]
    study = Study.load(table_study(tmp_path_factory.mktemp("by_hand"), rows))
    return study, study.run()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """8 variables, 4 responses and 240 runs, of which the last is the best."""
    variables = [f"channel_dimension_{n}" for n in range(8)]
    responses = [f"simulated_response_{n}" for n in range(4)]
    designs = np.random.default_rng(0).uniform(100, 900, (240, 8)).round(3)
    designs[-1] = 100.125
    results = designs @ np.arange(1, 33).reshape(8, 4) / 100
    rows = [[f"DP{n}", *row] for n, row in enumerate(np.c_[designs, results].tolist(), 1)]
    entries = "[variables]\n" + "".join(
        f"{name} = {{ range = [100, 900] }}\n" for name in variables
    )
    entries += "[responses]\n" + "".join(f'{name} = {{ goal = "min" }}\n' for name in responses)
    header = ",".join(["case", *variables, *responses])
    study = Study.load(table_study(tmp_path_factory.mktemp("large"), rows, header, entries=entries))
    assert study.run().recommended.id == "DP240"
    return study, variables + responses


def test_what_if_gives_the_share_of_parts_that_predict_gives(toleranced, opened):
    page, shares = opened(study := toleranced[0]), []
    page.locator("#slider0").fill("22")
    for stop in range(9, 17):
        page.locator("#slider1").fill(str(stop))
        shown = float(forecast_rows(page)["parts within the limits"].strip("<>%"))
        shares.append(predicted(page, study).share)
        assert shown == pytest.approx(100 * shares[-1], abs=1)
    assert (min(shares), max(shares), any(0.1 < x < 0.9 for x in shares)) == (0, 1, True)


def test_a_run_that_its_tolerances_rule_out_says_so(toleranced, opened):
    study, verdict = toleranced
    page, tried = opened(study), verdict.runs[-1]
    assert (tried.feasible, tried.results["dp"] < verdict.recommended.results["dp"]) == (True, True)
    expect(page.locator("#details")).to_contain_text("corner")
    expect(page.locator("#details")).to_contain_text("holds")
    *_, share, state = cells(page, RUNS)[-1]
    # Half of the 0.8 mm of scatter is above 8 mm, and the limit is met down to 7.87 mm.
    assert (int(share.strip("%")), state) == (pytest.approx(66, abs=10), "passed over")
    page.get_by_label(f"Open run {tried.id}").click()
    expect(page.locator("#details")).to_contain_text("at a corner of its tolerances")
    expect(page.locator("#details")).to_contain_text(f"{share} of its parts")
    assert pytest.approx(tried.results["dp"]) in traces(page, "#front .plot")["not eligible"]["y"]


def test_what_if_warns_beyond_the_runs_and_follows_the_model_that_fit_saved(opened, tmp_path):
    (study := Study.load(table_study(tmp_path, plate_rows(7)))).run()
    before = forecast_rows(opened(study))["dp [Pa]"]
    study.fit(["rsm"])
    page = opened(study)
    assert "take care" not in (rows := forecast_rows(page))
    assert rows["dp [Pa]"] != before
    page.locator("#slider0").fill("0")
    rows, expected = forecast_rows(page), predicted(page, study)
    assert (expected.extrapolates, "take care" in rows) == (True, True)
    interval = list(vars(expected.forecast.intervals["dp"]).values())
    assert numbers(rows["dp [Pa]"]) == pytest.approx(interval, rel=1e-3)
    assert study.review().report.content["effects"] == page.evaluate("content.effects")
    assert study.review().verdict.fitted.surrogates["dp"].kind == "rsm"


@pytest.mark.parametrize("printer", ["Chromium", "Firefox"])
def test_paper_has_every_column_and_run_with_a_header_on_each_page(
    printer, large, opened, tmp_path
):
    study, names = large
    if printer == "Firefox":
        pdf = printed_by_firefox((study.out / "report.html").as_uri(), tmp_path / "profile")
    else:
        pdf = opened(study).pdf(format="A4")
    sheets = [re.sub(r"_\s+", "_", text) for text in sheets_of(pdf)]  # a name may wrap
    first = next(n for n, text in enumerate(sheets) if "Every run" in text)
    runs = "\n".join(sheets[first:]).partition("Every run")[2]
    assert [name for name in names if name not in runs] == []
    assert runs.count("100.125") == 8
    assert runs.count("DP240") == runs.count("DP201") == runs.count("DP1 ") > 1
    assert "recommended" in runs
    assert all(re.search(r"\brun\b", text) for text in sheets[first:] if "DP" in text)
    upcoming = "\n".join(sheets[:first]).partition("Run next")[2].partition("The front")[0]
    assert [name for name in [*names, "why"] if name not in upcoming] == []


def test_a_long_table_says_that_it_is_cut_and_keeps_the_pick(large, opened):
    page = opened(large[0])
    assert [row[0] for row in cells(page, RUNS)[-2:]] == ["DP200", "DP240"]
    expect(page.locator("#runs .count")).to_contain_text("Showing 201 of 240 runs.")
    page.get_by_text("Show all").click()
    assert len(cells(page, RUNS)) == 240


def test_a_run_that_is_clicked_is_marked_and_comes_into_view(by_hand, opened):
    study, verdict = by_hand
    page = opened(study, viewport={"width": 1200, "height": 500})
    run = next(run for run in verdict.front if run is not verdict.recommended)
    click_point(page, "front")
    expect(page.locator("#details h3")).to_have_text(f"Run {run.id}: front")
    expect(page.locator("#details .summary")).to_be_in_viewport(ratio=0.95)
    assert traces(page, "#front .plot")["open"]["y"] == [pytest.approx(run.results["t_max"])]


def test_the_keyboard_opens_a_run(by_hand, opened):
    page = opened(by_hand[0])
    page.locator("#runs th button").last.focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#details h3")).to_contain_text("Run R2:")
    expect(page.locator("#details")).to_be_focused()


def test_a_run_without_pictures_says_how_to_get_them(cli, opened, tmp_path):
    text = small_plate(budget=2)
    study = Study.load(path := write(tmp_path / "study.toml", text))
    other = ({"1", "2"} - {study.run().recommended.id}).pop()
    (page := opened(study)).get_by_label(f"Open run {other}").click()
    expect(page.locator("#details code")).to_have_text(f"coolfront simulate STUDY --run {other}")
    drawn = cli("simulate", path, "--run", other, "--json").json
    assert drawn["results"]["t_max"] == study.run().runs[int(other) - 1].results["t_max"]
    assert any(file.endswith("channel.dxf") for file in drawn["files"])
    (page := opened(study)).get_by_label(f"Open run {other}").click()
    pictures = sum(file.endswith(".png") for file in drawn["files"])
    assert page.locator("#details img").count() == pictures > 0
    expect(page.locator("#details code")).to_have_count(0)


def test_the_table_is_filtered_by_words_and_by_state(by_hand, opened):
    page = opened(by_hand[0])
    page.get_by_label("Filter").fill("r1 ")
    assert [row[0] for row in cells(page, RUNS)] == ["R1", "R10"]
    page.get_by_label("Filter").fill("")
    page.get_by_label("State").select_option("outside the bounds")
    assert [row[0] for row in cells(page, RUNS)] == ["wide"]
    page.get_by_label("State").select_option("partial")
    assert cells(page, RUNS) == [["half", "imported", "5", "0.3", "", "23.25", "partial"]]


def test_a_run_that_failed_at_one_condition_shows_the_other(opened, tmp_path):
    entries = PLATE + '[conditions.low]\npower = "50 W"\n[conditions.high]\npower = "100 W"\n'
    path = function_study(tmp_path, 3, "assert power < 60 or width != 7", entries=entries)
    (study := Study.load(path)).run()
    study.run(tries=[{"width": 7, "speed": 0.5}])
    page = opened(study)
    assert cells(page, RUNS)[-1][4:] == ["33.02 at low", "39.57 at low", "failed"]
    page.get_by_label("Open run 4").click()
    expect(page.locator("#details th", has_text="at low")).to_be_visible()


def test_the_closest_run_has_a_mark(opened, tmp_path):
    study = Study.load(table_study(tmp_path, plate_rows(6), entries=PLATE.replace("60", "30")))
    closest, page = study.run().closest, opened(study)
    assert traces(page, "#front .plot")["closest"]["y"] == [pytest.approx(closest.results["t_max"])]
    assert cells(page, RUNS)[int(closest.id[1:]) - 1][-1] == "closest"


@pytest.mark.parametrize(("more", "shown"), [("", "321.25"), (", resolution = 1", "321")])
def test_a_figure_is_the_same_everywhere_and_follows_the_resolution(more, shown, opened, tmp_path):
    rows = [[*row[:3], row[3] + 290, row[4]] for row in plate_rows(6)]
    best = min(rows, key=lambda row: row[3])
    rows = [[*row[:3], 321.25 + 3 * (row[3] - best[3]), row[4]] for row in rows]
    entries = PLATE.replace('"degC", goal = "min", max = 60', f'"K", max = 323.15{more}')
    (study := Study.load(table_study(tmp_path, rows, entries=entries))).run()
    page = opened(study)
    assert cells(page, "#verdict")[0][:4] == ["t_max", f"{shown} K", "", "<= 323.15 K"]
    assert shown in [row[4] for row in cells(page, RUNS)]
    assert cells(page, "#details")[2][1] == shown


def test_a_swipe_over_a_plot_scrolls_the_page(by_hand, opened):
    page = opened(by_hand[0], **PHONE)
    page.locator("#front .plot").evaluate("area => area.scrollIntoView({ block: 'center' })")
    ranges = "document.querySelector('#front .plot').layout.yaxis.range"
    top, before = page.evaluate("scrollY"), page.evaluate(ranges)
    device = page.context.new_cdp_session(page)
    for kind, y in (("Start", 450), *(("Move", y) for y in range(430, 250, -20)), ("End", None)):
        points = [{"x": 200, "y": y}] if y else []
        device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function(f"() => scrollY > {top} + 100")
    assert page.evaluate(ranges) == before


def test_code_failures_and_pictures_show_as_they_are(opened, tmp_path):
    path = function_study(tmp_path, 5, 'assert width != 7, "no mesh\\nat the inlet"')
    (study := Study.load(path)).run()
    edit(path, "[simulator]", '[data]\nexclude = ["2"]\n[simulator]')
    for n in range(6):
        Image.new("RGB", (30, 20), "red").save(study.out / f"cases/0001/field{n}.png")
    Study.load(path).run(tries=[{"width": 7, "speed": 0.5}])
    page = opened(study)
    assert "`" not in page.locator("#report").inner_text()
    expect(page.locator(".notes code", has_text="exclude")).to_be_visible()
    assert "no mesh\nat the inlet" in page.locator("#trust .wrap .scroll").inner_text()
    page.get_by_label("Open run 1").click()
    expect(page.locator("#details img")).to_have_count(6)


def test_runs_are_counted_in_whole_numbers(by_hand, opened):
    page = opened(by_hand[0])
    script = """count => {
        runs = Array(count);
        const area = plotAreas(document.querySelector(".growth"), 1)[0];
        draw(area, [{ x: [1, count], y: [0, 1] }], { xaxis: runAxis("runs") });
        return [...area.querySelectorAll("g.xtick")].map((tick) => tick.textContent);
    }"""
    assert page.locator(".growth g.xtick").all_text_contents()[:3] == ["0", "2", "4"]
    assert page.evaluate(script, 3) == ["1", "2", "3"]
    assert page.evaluate(script, 4200) == ["0", "1000", "2000", "3000", "4000"]
