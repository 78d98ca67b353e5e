"""Whom the server answers, and what it refuses."""

import http.client
import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from flask import Flask

import segmenter
from benchmarks.browser import Server
from segmenter.editor.guard import Guard
from segmenter.editor.server import MOST_REQUEST_BYTES


@pytest.fixture
def server(cells):
    segmenter.count_folder("in", "out", jobs=1)
    Path("private.txt").write_text("private")
    server = Server("in", "-o", "out")
    address = urlsplit(server.address)

    def ask(path, body=None, prefix=address.path, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        text = None if body is None else json.dumps(body)
        headers = {"Content-Type": "application/json"} | headers
        connection.request("GET" if text is None else "POST", prefix + path, text, headers)
        response = connection.getresponse()
        return response.status, response.read()

    server.ask, server.port = ask, address.port
    yield server
    assert server.stop() == 0


def test_it_answers_only_its_own_page_on_loopback(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [one.laddr for one in sockets if one.status == "LISTEN"] == [("127.0.0.1", server.port)]
    own, delete = f"http://127.0.0.1:{server.port}", {"action": "wipe", "path": [[25, 30]]}
    assert (
        server.ask("", Origin=own)[0] == server.ask("", Host=f"localhost:{server.port}")[0] == 200
    )
    for wrong in (
        {"prefix": "/"},
        {"prefix": "/wrong/"},
        {"Host": f"rebound.test:{server.port}"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": f"{own}0"},
        {"Origin": "null"},
    ):
        for path, body in (("", None), ("api/count/0.0/photo", None), ("api/count/0.0", delete)):
            assert server.ask(path, body, **wrong)[0] == 403, wrong
    assert not Path("out/edits.sqlite").exists()
    assert server.ask("api/count/0.0", delete)[0] == 200


def test_it_serves_no_other_file(server):
    for path in (
        "../private.txt",
        "editor/page/../desk.py",
        "editor/page/..%2Fdesk.py",
        "manifest.jsonl",
    ):
        assert server.ask(path)[0] == 404
    thumbnail = Path("out/thumbnails/count/5.jpg")
    assert server.ask("api/count/0.0/thumbnail")[1] == thumbnail.read_bytes()
    thumbnail.unlink()
    thumbnail.symlink_to(Path("private.txt").absolute())
    assert server.ask("api/count/0.0/thumbnail")[1].startswith(b"\xff\xd8")


def test_bad_requests_get_one_line_and_change_nothing(server):
    assert server.ask("api/count/0.0", {}, **{"Content-Length": MOST_REQUEST_BYTES + 1})[0] == 413
    for path, body, cause in (
        ("count/7.0", None, "no such image"),
        ("count/0.3", None, "has no frame 3"),
        ("count/0.0/photo?window=9&window=9&window=1&window=1", None, "empty"),
        ("count/0.0", {"action": "add", "x": -4, "y": 3}, "outside"),
        ("count/0.0", {"action": "recut", "k": 3}, "recut"),
        ("count/0.0", {"action": "split", "path": [[1, 1]] * 10_001}, "at most 10,000"),
        ("segment/0.0", {"action": "recut", "k": 10**9}, "1 to 200"),
        ("cutout/classes", {"name": "a\nb"}, "visible characters"),
        ("cutout/classes", {"name": "a", "color": "url(x)"}, "#rrggbb"),
        ("count/export", {"scope": "all", "kinds": ["gif"], "options": {}}, "unknown output kind"),
        ("count/export", {"scope": "all", "kinds": ["mask"], "options": {"mask": "x"}}, "unknown"),
        ("classify/export", {"scope": "all", "kinds": ["mask"], "options": {}}, "two classes"),
    ):
        status, text = server.ask(f"api/{path}", body)
        assert status == 400 and cause in json.loads(text)["error"], path
    assert not any("edited" in card for card in json.loads(server.ask("api/count/cards")[1]))


def test_the_address_that_a_browser_is_started_with_leads_in_once():
    guard, app = Guard(8000, "secret"), Flask(__name__)
    guard.protect(app)
    ticket = guard.ticket()
    assert "secret" not in ticket
    assert app.test_client().get(ticket).location == "/secret/"
    assert app.test_client().get(ticket).status_code == 403


def test_it_refuses_to_start_with_one_line(server):
    def refusal(*arguments):
        command = [sys.executable, "-m", "segmenter", "edit", "--no-browser", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode == 1 and done.stderr.count("\n") == 1
        return done.stderr

    assert f"port {server.port}" in refusal("in", "--port", str(server.port))
    assert "nowhere: no such file" in refusal("nowhere")
    assert "private.txt" in refusal("in", "-o", "private.txt")
    Path("other").mkdir()
    shutil.copy("in/5.png", "other/edits.sqlite")
    assert "edits.sqlite: file is not a database" in refusal("in", "-o", "other")
