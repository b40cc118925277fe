"""The local page in Chromium, with no terminal after `coolfront open`."""

import tomllib
from pathlib import Path

import pytest
from browsers import PHONE, TAG, cells, click_point
from playwright.sync_api import expect
from studies import (
    PLATE,
    calls,
    edit,
    function_study,
    plate,
    plate_rows,
    read_csv,
    table_study,
    verdict_of,
    wait_for,
    write,
)

RUNS = "#runs .scroll"
# The sixth run waits for the test's word, and the fourth fails.
GATED = """here = pathlib.Path(__file__).parent
    made = len((here / "calls.jsonl").read_text().splitlines())
    if made == 4:
        print("cell 17 has a negative volume")
        raise ValueError("no mesh")
    while made >= 6 and not any(here.glob("go*")):
        time.sleep(0.05)"""


def fluent_export(rows):
    head = "Design Points,width,speed,t_max-op,dp-op\nUnits,[mm],[m/s],[C],[Pa]\n"
    lines = (f"DP{n},{w},{v},{t:.5g},{dp:.5g}\n" for n, (_, w, v, t, dp) in enumerate(rows, 1))
    return (head + "".join(lines)).replace("DP1,", "Base DP,").replace("\n", "\r\n")


def drop(page, name, text):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.locator(".drop:visible").wait_for()
    page.evaluate(script, [name, text])


def type_into(page, label, text):
    (box := page.get_by_label(label, exact=True)).fill(text)
    box.press("Enter")
    return box


def settled(page, tally=""):
    expect(page.locator("#report:not(.stale) > p.quiet").first).to_contain_text(tally)
    page.wait_for_selector("body[data-drawn] #report:not(.stale)")
    return page


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return Path(download.value.path())


def test_from_a_fluent_export_to_the_next_runs_and_back(served, visited, tmp_path):
    page, rows = visited(served()), plate_rows(6)
    drop(page, "DesignPoints.csv", fluent_export(rows))
    expect(page.get_by_label("role of width")).to_have_value("variable")
    expect(page.get_by_label("unit of dp-op")).to_have_value("Pa")
    for name in ("t_max-op", "dp-op"):
        page.get_by_label(f"goal of {name}").select_option("min")
    page.get_by_label("at most of t_max-op").fill("hot")
    page.get_by_text("Get the verdict").click()
    expect(page.locator(".group", has_text="t_max-op")).to_contain_text("is not a number")
    page.get_by_label("at most of t_max-op").fill("333.15 K")
    page.get_by_label("unit of dp-op").fill("kPa")
    page.get_by_text("Get the verdict").click()
    settled(page, "6 runs done")
    verdict = verdict_of(path := tmp_path / "study.toml")
    assert (verdict.problem.limits["t_max"].max, verdict.problem.unit_of("dp")) == (60, "kPa")
    expect(page.locator("#verdict")).to_contain_text(f"run {verdict.recommended.id}:")

    _, *asked = read_csv(downloaded(page, "Download next.csv"))
    assert [row["Design Points"] for row in asked] == ["DP7", "DP8", "DP9"]
    designs = [(float(row["width"]), float(row["speed"])) for row in asked]
    rows += [["", *design, *plate(*design).values()] for design in designs]
    drop(page, "DesignPoints.csv", fluent_export(rows))
    settled(page, "9 runs done")
    expect(page.locator("#verdict")).to_contain_text("of 6 results fell inside")
    assert tomllib.loads(path.read_text())["data"]["tables"] == ["uploads/DesignPoints-2.csv"]
    assert (tmp_path / "uploads/DesignPoints.csv").read_bytes() == fluent_export(rows[:6]).encode()
    saved = downloaded(page, "Save the report").read_text("utf-8")
    assert ("9 runs done" in saved, page.url.partition("=")[2] in saved) == (True, False)


def test_a_role_in_doubt_is_marked_and_corrected(served, visited, tmp_path):
    lines = [f"{w},{v},{t:.2f},{dp:.1f}" for _, w, v, t, dp in plate_rows(4)]
    table = write(tmp_path / "runs.csv", "\n".join(["a,b,c [blorps],d", *lines]))
    page, before = visited(served("runs.csv"), **PHONE), table.read_bytes()
    expect(page.locator(".doubtful", has_text="blorps")).to_contain_text("not understood")
    expect(page.locator(".doubtful", has_text="chose its values").first).to_be_visible()
    roles = {"a": "variable", "b": "variable", "c [blorps]": "response", "d": "constant"}
    for name, role in roles.items():
        page.get_by_label(f"role of {name}", exact=True).select_option(role)
    page.get_by_label("unit of a", exact=True).fill("mm")
    page.get_by_text("Get the verdict").click()
    expect(page.locator(".group", has_text="4 different values")).to_be_visible()
    page.get_by_label("role of d", exact=True).select_option("unused")
    page.get_by_text("Get the verdict").click()
    settled(page, "4 runs done")
    problem = verdict_of(tmp_path / "study.toml").problem
    assert ([*problem.variables], len(problem.responses)) == (["a", "b"], 1)
    assert (problem.unit_of("a"), table.read_bytes()) == ("mm", before)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_results_are_typed_in_one_at_a_time(served, visited, tmp_path):
    path = table_study(tmp_path, plate_rows(6))
    table, page = (tmp_path / "runs.csv").read_bytes(), settled(visited(served(path)))
    first, second, _ = verdict_of(path).next
    page.get_by_text("Type results in").click()

    def form_of(suggestion):
        design = "width = {width:g} mm, speed = {speed:g} m/s".format_map(suggestion.design)
        return page.locator("#results .group", has_text=design)

    results = plate(**first.design)
    form_of(first).get_by_label("t_max").fill("41,5")
    form_of(first).get_by_text("Save").click()
    expect(form_of(first)).to_contain_text("has a comma")
    form_of(first).get_by_label("t_max").fill(str(results["t_max"]))
    form_of(first).get_by_label("dp").fill(f"{results['dp'] / 1000} kPa")
    form_of(first).get_by_text("Save").click()
    settled(page, "7 runs done")
    form_of(second).get_by_text("It failed").click()
    page.get_by_text("Record it").click()
    settled(page, "1 failed")
    *_, told, failed = verdict_of(path).runs
    assert (told.results, told.forecast) == (pytest.approx(results), first.forecast)
    assert (failed.design, (tmp_path / "runs.csv").read_bytes()) == (second.design, table)

    page.get_by_label(f"Open run {told.id}", exact=True).click()
    page.get_by_text("Leave it out").click()
    settled(page, "6 runs done")
    own = page.locator("#results .group", has_text="Another design")
    for name, value in (first.design | results | {"dp": 1.01 * results["dp"]}).items():
        own.get_by_label(name).fill(str(value))
    own.get_by_text("Save").click()
    settled(page, "7 runs done")
    assert verdict_of(path).runs[-1].results["dp"] == pytest.approx(1.01 * results["dp"])


def test_a_limit_moves_the_pick_and_a_click_chooses_another(served, visited, tmp_path):
    entries = PLATE.replace("max = 60 }", "max = 60 }  # from the cell's data sheet")
    path = table_study(tmp_path, plate_rows(12), entries=entries)
    page, before, knee = settled(visited(served(path))), path.read_text(), verdict_of(path)
    limit = round(knee.recommended.results["t_max"] - 0.5, 1)
    type_into(page, "at most of t_max", str(limit))
    wait_for(lambda: path.read_text() == before.replace("60 }", f"{limit:g} }}"))
    pick = verdict_of(path).recommended
    assert pick.id != knee.recommended.id
    expect(page.locator("#pick")).to_contain_text(f"Build run {pick.id}:")

    box = type_into(page, "weight of dp", "-1")
    expect(page.locator(".group", has=box)).to_contain_text("greater than 0")
    expect(box).to_have_value("")
    type_into(page, "at most of t_max", "60")
    wait_for(lambda: path.read_text() == before)
    expect(page.locator("#pick")).to_contain_text(f"Build run {knee.recommended.id}:")

    click_point(settled(page), "front")
    other = next(run for run in knee.front if run is not knee.recommended)
    page.get_by_text("Make it the pick").click()
    expect(page.locator("#verdict")).to_contain_text(f"Build run {other.id}:")
    assert verdict_of(path).recommended.id == other.id
    page.get_by_text("Let coolfront pick").click()
    wait_for(lambda: path.read_text() == before.rstrip() + "\n")


def test_the_page_follows_the_file_and_outlasts_a_mistake_in_it(served, visited, tmp_path):
    path = table_study(tmp_path, plate_rows(5))
    page = settled(visited(served(path)))
    edit(path, "max = 60", "max = hot")
    expect(page.locator("#verdict")).to_contain_text("not valid TOML")
    edit(path, "max = hot", "max = 58")
    expect(page.get_by_label("at most of t_max")).to_have_value("58")
    expect(page.locator("#verdict")).to_contain_text("<= 58 °C")
    (box := page.get_by_label("at most of t_max")).fill("55")
    edit(path, "max = 58", "max = 48")
    expect(page.locator("#notice")).to_contain_text("changed elsewhere")
    box.press("Tab")
    expect(box).to_have_value("48")

    page.get_by_text("Change the columns' roles").click()
    page.get_by_role("button", name="Start again").click()
    expect(page.get_by_label("role of width")).to_have_value("variable")
    assert "max = 48" in (tmp_path / "study.old1.toml").read_text()


@pytest.mark.posix
def test_a_running_study_is_followed_stopped_and_outlives_its_server(served, visited, tmp_path):
    path = function_study(tmp_path, 7, GATED)
    page = visited(server := served(path))
    page.get_by_role("button", name="Run", exact=True).click()
    settled(page, "4 runs done, 1 failed, 1 pending")
    page.get_by_label("Open run 4").click()
    page.get_by_text("Read its log").click()
    expect(page.locator("dialog pre")).to_contain_text("cell 17 has a negative volume")
    page.keyboard.press("Escape")

    server.process.kill()
    expect(page.locator("#notice")).to_contain_text("lost its server")
    page = visited(server := served(path))
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("button", name="Run", exact=True).click()
    wait_for(lambda: len(calls(tmp_path)) == 7)  # the interrupted run is made again
    server.process.terminate()
    server.process.wait()
    (tmp_path / "go").touch()
    wait_for(lambda: verdict_of(path).state == "finished")
    assert [run.status for run in verdict_of(path).runs].count("done") == 6
    assert len(calls(tmp_path)) == 8


def test_a_run_that_ends_in_an_error_says_why(served, visited, tmp_path):
    page = visited(served(function_study(tmp_path, 5, 'raise ValueError("no licence")')))
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator("#running .message")).to_contain_text("no licence")


def test_users_text_stays_text(served, visited):
    lines = [f"{TAG}{n},{w},{v},{t},{dp}" for n, w, v, t, dp in plate_rows(6)]
    page = visited(served())
    drop(page, "<img src=x>.csv", "\n".join([f"case,width,speed,{TAG},dp", *lines]))
    page.get_by_label(f"goal of {TAG}").select_option("min")
    expect(page.locator(".columns b").nth(3)).to_have_text(TAG)
    page.get_by_text("Get the verdict").click()
    assert cells(settled(page, "6 runs done"), RUNS)[0][0] == f"{TAG}R1"
    page.get_by_text("Keep it as the pick").click()
    expect(page.locator("#pick")).to_contain_text(f"Your own pick is run {TAG}R")
    assert settled(page).locator("img").count() == 0
