import json
from dataclasses import dataclass
from http.client import HTTPConnection
from subprocess import Popen
from urllib.parse import urlencode, urlsplit

import pytest
from browsers import watched_pages
from playwright.sync_api import expect
from studies import start

expect.set_options(timeout=60_000)


@dataclass
class Server:
    process: Popen
    address: str

    @property
    def port(self):
        return urlsplit(self.address).port

    def send(self, method, target, body=None, headers=None):
        """The target goes as it is written. Gives the reply, with its `body` read."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=90)
        connection.request(method, target, body, headers or {})
        reply = connection.getresponse()
        reply.body = reply.read()
        connection.close()
        return reply

    def signed(self, path, **query):
        return f"/{path}?{urlsplit(self.address).query}&{urlencode(query)}"

    def get(self, path, **query):
        return json.loads(self.send("GET", self.signed(path, **query)).body)

    def post(self, path, **body):
        return json.loads(self.send("POST", self.signed(path), json.dumps(body)).body)

    def change(self, *field, text):
        version = self.get("settings")["form"]["version"]
        return self.post("change", version=version, field=field, text=text)

    def upload(self, name, content, **query):
        return json.loads(self.send("POST", self.signed("table", name=name, **query), content).body)


@pytest.fixture
def served(tmp_path):
    """Types `coolfront open` in the scratch folder."""
    processes = []

    def serve(*arguments):
        processes.append(process := start("open", *arguments, "--no-browser", cwd=tmp_path))
        return Server(process, process.stdout.readline().strip())

    yield serve
    for process in processes:
        process.kill()
        assert "Traceback" not in process.communicate()[1]


@pytest.fixture
def visited(browser):
    with watched_pages(browser, lambda url: "http://127.0.0.1:" in url[:22]) as new_page:

        def visit(server, **device):
            (page := new_page(**device)).goto(server.address)
            return page

        yield visit
