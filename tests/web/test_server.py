"""What the page's server refuses."""

import json
import os
import socket
import sys

import psutil
import pytest
from PIL import Image
from studies import edit, function_study, plate_rows, start, table_study, wait_for, write

from coolfront import Study
from coolfront.web.routes import application

HEADER = "case,width,speed,t_max,dp"


def table_of(rows):
    return "\n".join([HEADER, *(",".join(map(str, row)) for row in rows)]).encode()


def test_every_address_needs_the_token_the_host_and_the_origin(served, tmp_path):
    server = served(path := table_study(tmp_path, plate_rows(5)))
    routes = application(type("Workspace", (), {"runner": None})).routes
    for route in routes:
        method, signed = min(route.methods), server.signed(route.path[1:])
        refused = [
            server.send(method, route.path),
            server.send(method, f"{route.path}?token=%C3%A9&ticket="),
            server.send(method, signed, headers={"Host": f"example.org:{server.port}"}),
            server.send(method, signed, headers={"Origin": "http://example.org"}),
            server.send(method, signed, headers={"Origin": f"http://127.0.0.1:{server.port + 1}"}),
            server.send(method, signed, headers={"Origin": "null"}),
        ]
        assert [reply.status for reply in refused] == [403] * 6, route.path
    assert (len(routes) > 10, path.with_suffix(".results").exists()) == (True, False)
    page = server.send("GET", server.signed(""), headers={"Host": f"localhost:{server.port}"})
    assert (page.status, "default-src 'none'" in page.headers["Content-Security-Policy"]) == (
        200,
        True,
    )
    listening = psutil.Process(server.process.pid).net_connections()
    assert [c.laddr.ip for c in listening if c.status == psutil.CONN_LISTEN] == ["127.0.0.1"]


@pytest.mark.posix
def test_the_browser_is_given_an_address_that_works_once(tmp_path, served):
    opener = write(tmp_path / "opener.py", "import sys; open('opened', 'w').write(sys.argv[1])")
    environment = os.environ | {"BROWSER": f"{sys.executable} {opener} %s"}
    with start("open", cwd=tmp_path, env=environment) as process:
        try:
            server = type(served())(process, process.stdout.readline().strip())
            given = wait_for(lambda: (f := tmp_path / "opened").exists() and f.read_text())
            target = given.partition(str(server.port))[2]
            assert server.address.endswith(server.send("GET", target).headers["Location"])
            assert server.send("GET", target).status == 403
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.posix
def test_nothing_outside_the_study_is_served(served, tmp_path):
    secret = write(tmp_path / "secret.txt", "the recipe")
    Image.new("RGB", (30, 20), "red").save(tmp_path / "secret.png")
    (study := Study.load(path := function_study(tmp_path / "study", 2))).run()
    (log := study.out / "cases/0001/log.txt").unlink(missing_ok=True)
    log.symlink_to(secret)
    (study.out / "cases/0002").rename(tmp_path / "moved")
    (study.out / "cases/0002").symlink_to(tmp_path)
    server = served(path)
    for target in ("../secret.txt", "%2e%2e/secret.txt", "page.js/../../secret.txt", str(secret)):
        assert server.send("GET", server.signed(target)).status == 404
    (study.out / "recommended").mkdir(exist_ok=True)
    (study.out / "recommended/a.dxf").symlink_to(secret)
    for name in ("a.dxf", "../../../secret.txt"):
        assert "no such drawing" in server.get("drawing", name=name)["error"]
    assert server.get("logs", run="1") == {}
    assert "No run has the id" in server.get("logs", run="../../secret.txt")["error"]
    assert not any("pictures" in run for run in server.get("review")["content"]["runs"])


def test_no_command_function_or_path_can_be_set(served, tmp_path):
    server = served(path := function_study(tmp_path))
    before = path.read_bytes()
    for field in (
        ["simulator", "python"],
        ["simulator", "command"],
        ["data", "tables"],
        ["data", "tables", "../x.csv"],
        ["guides", "g", "command"],
        ["constants", "power"],
        ["responses", "dp", "read"],
        ["responses", "dp", "formula"],
        ["responses", "new", "max"],
        ["variables", "width", "range"],
    ):
        assert "cannot be set from the page" in server.change(*field, text="x")["error"]
    for key in ("goal", "max"):
        smuggled = 'baseline" }\n[guides.g]\ncommand = ["touch", "x"]\n#'
        assert server.change("responses", "dp", key, text=smuggled)["keys"][-1] == key
    assert "workers" in server.post("start", workers="1 --scheduler=x")["error"]
    assert path.read_bytes() == before


def test_a_file_that_was_changed_elsewhere_is_not_overwritten(served, tmp_path):
    server = served(path := table_study(tmp_path, plate_rows(5)))
    shown = server.get("settings")["form"]["version"]
    edit(path, "max = 60", "max = 61")
    body = json.dumps({"version": shown, "field": ["responses", "dp", "max"], "text": "900"})
    assert server.send("POST", server.signed("change"), body).status == 409
    assert ("max = 61" in path.read_text(), "900" in path.read_text()) == (True, False)


def test_a_run_that_breaks_a_limit_cannot_be_made_the_pick(served, tmp_path):
    server = served(path := table_study(tmp_path, plate_rows(9)))
    hot = next(run for run in Study.load(path).verdict().runs if not run.feasible)
    assert "misses the limit on t_max" in server.change("decision", "pick", text=hot.id)["error"]
    assert "pick" not in path.read_text()


def test_an_upload_is_a_table_within_the_limits_and_stays_in_the_study(served, tmp_path):
    (folder := tmp_path / "study").mkdir()
    server, table = served(folder), table_of(plate_rows(5))
    assert "is not a table" in server.upload("sim.py", table)["error"]
    assert "is empty" in server.upload("runs.csv", b"")["error"]
    assert "50,000 rows" in server.upload("long.csv", b"a,b\n" + b"1,2\n" * 50_001)["error"]
    vast = {"Content-Length": "50000001"}  # and never sent
    reply = server.send("POST", server.signed("table", name="vast.csv"), headers=vast)
    assert (reply.status, b"50 MB" in reply.body) == (400, True)
    for name in ("../../runs.csv", "..\\..\\runs.csv", str(tmp_path / "runs.csv")):
        assert server.upload(name, table) == {"said": ""}
    assert [file.parent for file in tmp_path.rglob("*.*")] == [folder / "uploads"]


def test_an_upload_cannot_name_pictures_elsewhere(served):
    server = served()
    server.upload("runs.csv", b"picture,heat\n../a.png,1\n../b.png,2\n../c.png,3")
    columns, key = (
        [{"role": "variable"}, {"role": "response"}],
        server.get("settings")["draft"]["key"],
    )
    assert "name other files" in server.post("study", table=key, columns=columns)["reason"]
    server.upload("runs.csv", b"heat,width\n1,2\n2,3\n3,5")
    assert "Another table" in server.post("study", table=key, columns=columns)["error"]


def test_a_table_adds_to_the_study_or_replaces_the_one_that_it_repeats(served, tmp_path):
    rows = plate_rows(12)
    server = served(table_study(tmp_path, rows[:6]))

    def tables():
        return server.get("settings")["form"]["tables"]

    assert "no column 'speed'" in server.upload("other.csv", b"width,dp\n1,2")["error"]
    assert server.upload("next.csv", table_of(rows[6:8])) == {"said": "Added uploads/next.csv."}
    assert "place of uploads/next.csv" in server.upload("next.csv", table_of(rows[6:9]))["said"]
    cooler, plan = (
        [[*r[:3], *(x(r))] for r in rows] for x in (lambda r: [r[3] - 6, r[4]], lambda r: ["", ""])
    )
    for other in (rows[3:], cooler, plan):
        assert server.upload("other.csv", table_of(other))["overlaps"] == 0
    assert tables() == ["runs.csv", "uploads/next-2.csv"]
    server.upload("all.csv", table_of(rows))
    assert tables() == ["uploads/all.csv"]
    server.upload("cooler.csv", table_of(cooler), replacing=-1)
    (tmp_path / "uploads/cooler.csv").unlink()
    server.post("remove", version=server.get("settings")["form"]["version"], place=1)
    assert tables() == ["uploads/all.csv"]
    assert (tmp_path / "runs.csv").read_bytes().split() == table_of(rows[:6]).split()


def test_a_pick_and_an_exclusion_follow_their_designs_into_a_sorted_export(served, tmp_path):
    rows, header = [row[1:] for row in plate_rows(8)], HEADER.removeprefix("case,")
    chosen = 'exclude = ["line3"]\n[decision]\npick = "line5"'
    server = served(path := table_study(tmp_path, rows, header, chosen))
    before = Study.load(path).verdict()
    server.upload("sorted.csv", table_of(sorted(rows)).replace(b"case,", b""))
    after = Study.load(path).verdict()
    assert (after.recommended.design, after.recommended.id != "line5") == (
        before.recommended.design,
        True,
    )
    assert sorted(str(r.design) for r in after.runs) == sorted(str(r.design) for r in before.runs)


def test_a_port_in_use_and_a_missing_file_are_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot be used" in cli("open", "--port", taken.getsockname()[1]).err
    for name in ("none.toml", "none.csv"):
        assert (reply := cli("open", name)).status == 2
        assert f"{name} does not exist" in reply.err
