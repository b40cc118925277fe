import json
import re

from studies import PLATE, plate_rows, table_study

from coolfront import Study

TAG = "<img src=x onerror=alert(1)></script>"


def page_of(path):
    study = Study.load(path)
    verdict = study.run()
    page = (study.out / "report.html").read_text(encoding="utf-8")
    specs = re.findall(r'<script type="application/json">(.*?)</script>', page)
    return verdict, page.partition("<script>")[0], [json.loads(spec) for spec in specs]


def test_the_figures_show_the_runs_of_the_verdict(tmp_path):
    verdict, page, (front, *slices) = page_of(table_study(tmp_path, plate_rows(8)))
    traces = {trace["name"]: trace for trace in front["data"]}
    assert traces["front"]["y"] == [run.results["t_max"] for run in verdict.front]
    assert traces["recommended"]["x"] == [verdict.recommended.results["dp"]]
    assert len(traces["next (forecast)"]["x"]) == 3
    assert front["layout"]["shapes"][0]["y0"] == 60
    assert slices[0]["data"][2]["x"] == [verdict.recommended.design["width"]]
    assert f"Build run {verdict.recommended.id}" in page
    assert not re.search(r'(src|href)="http', page)


def test_users_text_stays_text(tmp_path):
    rows = [[TAG + row[0], *row[1:]] for row in plate_rows(5)]
    _, page, specs = page_of(table_study(tmp_path, rows, entries=f'title = "{TAG}"\n{PLATE}'))
    assert "&lt;img src=x" in page
    assert "<img" not in page + json.dumps(specs)
