"""From a changed limit to the new pick on the local page, beside `coolfront status`.

    python benchmarks/page.py FOLDER [PICTURE]

The cold_plate example is run to 30 runs in FOLDER. PICTURE gets a screenshot of the page.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from coolfront import Study
from coolfront.examples import copy_example
from coolfront.studyfile.editing import with_value

COMMAND = [sys.executable, "-m", "coolfront"]
LIMITS = ["49.5", "54"] * 5


def seconds_until(page, text: str, since: float) -> float:
    page.wait_for_function("text => byId('pick').textContent.startsWith(text)", arg=text)
    return time.perf_counter() - since


def changed(page, limit: str, waits: bool) -> tuple[float, float]:
    """Until the pick is on the screen, and until the whole verdict is."""
    before = page.evaluate("content.focus")
    (box := page.get_by_label("at most of t_max")).fill(limit)
    started = time.perf_counter()
    box.press("Enter")
    page.wait_for_function("before => content.focus !== before", arg=before)
    picked = seconds_until(page, "The pick is", started)
    if not waits:
        return picked, 0
    whole = seconds_until(page, "B", started)
    page.wait_for_selector("body[data-drawn]")
    return picked, whole


if __name__ == "__main__":
    if not (path := Path(sys.argv[1], "study.toml")).exists():
        copy_example("cold_plate", path.parent)
    path.write_text(with_value(path.read_text(), ("search", "budget"), 30))
    Study.load(path).run()
    started = time.perf_counter()
    subprocess.run([*COMMAND, "status", path], check=True, capture_output=True)
    status = time.perf_counter() - started
    serving = [*COMMAND, "open", path, "--no-browser"]
    with subprocess.Popen(serving, stdout=subprocess.PIPE) as server, sync_playwright() as driver:
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1600, "height": 940})
            page.goto(server.stdout.readline().decode().strip())
            page.wait_for_selector("body[data-drawn]")
            for picture in sys.argv[2:]:
                page.screenshot(path=picture)
            picks, verdicts = zip(*(changed(page, x, waits=True) for x in LIMITS), strict=True)
            hurried = [changed(page, limit, waits=False)[0] for limit in LIMITS]
        finally:
            server.terminate()
    print(f"coolfront status: {status:.2f} s")
    for name, times in (
        ("pick", picks),
        ("pick, during a verdict", hurried),
        ("verdict", verdicts),
    ):
        typical = median(times)
        print(
            f"{name}: {typical:.2f} s, at most {max(times):.2f}; {typical / status:.2f} of status"
        )
