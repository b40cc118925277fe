"""Headless Chromium for the report and the local page, and Firefox for printing."""

import json
import os
import shutil
import socket
import subprocess
from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO

import pytest
from studies import wait_for

TAG = "<img src=x onerror=alert(1)></script><b>"
PHONE = {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None and not os.environ.get("CI"):
        pytest.skip(f"{names[0]} is not installed")
    return found


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = program("chromium", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@contextmanager
def watched_pages(browser, is_ours):
    """Gives a way to open pages. A request elsewhere, a script's error or a dialog fails."""
    pages, trouble = [], []

    def new_page(**device):
        pages.append(page := browser.new_page(**device))
        page.on("request", lambda request: is_ours(request.url) or trouble.append(request.url))
        page.on("console", lambda said: "Failed to load" in said.text or trouble.append(said))
        for event in ("pageerror", "dialog"):
            page.on(event, trouble.append)
        return page

    yield new_page
    for page in pages:
        page.close()
    assert trouble == []


def traces(page, selector):
    found = page.eval_on_selector(selector, "area => area.data")
    return {trace.get("name"): trace for trace in found}


def cells(page, selector):
    script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.eval_on_selector_all(f"{selector} tbody tr", script)


def click_point(page, mark, place=0):
    """On the first plot of the front."""
    script = """(area, [mark, place]) => {
        const { x, y } = area.data.find(({ name }) => name === mark);
        const [{ xaxis, yaxis }, box] = [area._fullLayout, area.getBoundingClientRect()];
        const along = (axis, values) => axis._offset + axis.d2p(values[place]);
        return [box.x + along(xaxis, x), box.y + along(yaxis, y)];
    }"""
    (area := page.locator("#front .plot").first).scroll_into_view_if_needed()
    page.mouse.move(*(at := area.evaluate(script, [mark, place])))
    area.locator(".hovertext").wait_for()
    page.mouse.click(*at)


def sheets_of(pdf):
    from pypdf import PdfReader

    return [page.extract_text() for page in PdfReader(BytesIO(pdf)).pages]


def printed_by_firefox(address, profile):
    """On A4. Playwright drives only its own build, so this speaks Marionette to the stock one."""
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program("firefox-esr", "firefox"), "--headless", "--marionette", "--offline"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | {"HOME": str(profile)}
    with subprocess.Popen([*command, "--profile", profile], env=environment, **quiet) as firefox:
        try:
            file = profile / "MarionetteActivePort"
            port = int(wait_for(lambda: file.exists() and file.read_text()))
            with socket.create_connection(("127.0.0.1", port)) as link:
                return _print(link.makefile("rwb"), address)
        finally:
            firefox.kill()


def _print(stream, address):
    def receive():
        length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
        return json.loads(stream.read(int(length)))

    def call(command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        stream.write(b"%d:%b" % (len(message), message))
        stream.flush()
        *_, error, reply = receive()
        assert error is None, error
        return reply.get("value")

    receive()
    call("NewSession")
    call("Navigate", url=address)
    wait_for(lambda: call("ExecuteScript", script="return 'drawn' in document.body.dataset"))
    return b64decode(call("Print", page={"width": 21, "height": 29.7}, shrinkToFit=False))
