import os
import pty
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest
from support.browser import LocalPage
from support.machine import Machine, wait_for

from cogniz_hooks.ui.guard import MAX_BODY_BYTES


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    project = Machine(tmp_path_factory.mktemp("guard")).project()
    project.load({"id": "kept", "text": "Totals are integer cents."})
    with LocalPage(project) as page:
        yield page
        assert [each["id"] for each in page.items("timeline")] == ["kept"]
    project.machine.settle()


@pytest.fixture
def stranger(served):
    with httpx.Client(base_url=served.site, trust_env=False, verify=False) as client:
        yield client


def test_the_printed_address_opens_the_page(served, stranger):
    assert urlsplit(served.url).hostname == "127.0.0.1"
    assert "<title>cogniz-hooks</title>" in stranger.get(served.url).text


@pytest.mark.parametrize("token", [None, "", "wrong", "é"])
def test_nothing_is_read_or_changed_without_the_token(stranger, token):
    given = {} if token is None else {"token": token}
    for path in ("/", "/api/timeline", "/api/projects", "/nowhere"):
        assert stranger.get(path, params=given).status_code == 403
    assert stranger.post("/api/forget", params=given, json={"id": "kept"}).status_code == 403


def test_only_scripts_and_styles_need_no_token(stranger):
    assert stranger.get("/static/scripts/main.js").headers["content-type"].startswith("text/javascript")
    for path in ("/static/index.html", "/static/%2e%2e/guard.py", "/static/%2e%2e/api/timeline"):
        assert stranger.get(path).status_code == 404


def test_another_host_or_origin_is_refused_even_with_the_token(served):
    for headers in (
        {"Host": f"rebound.example:{served.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert served.http.get("/api/timeline", headers=headers).status_code == 403
        assert served.http.post("/api/forget", json={"id": "kept"}, headers=headers).status_code == 403
    by_name = {"Host": f"localhost:{served.port}", "Origin": f"http://localhost:{served.port}"}
    assert served.http.get("/api/timeline", headers=by_name).is_success


def test_every_reply_forbids_caching_referrers_and_foreign_code(served, stranger):
    replies = [served.http.get(path) for path in ("/", "/api/timeline", "/api/memory", "/nowhere")]
    for reply in (*replies, stranger.get("/")):
        policy = reply.headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert (reply.headers["cache-control"], reply.headers["referrer-policy"]) == (
            "no-store",
            "no-referrer",
        )


def test_a_body_has_a_limit(served):
    assert "600,000 bytes" in served.post("correct", 413, id="kept", text="x" * MAX_BODY_BYTES)
    assert "limit is 45,000" in served.post("correct", 409, id="kept", text="x" * 45_001)
    assert served.http.post("/api/forget", content=iter([b'{"id": "kept"}'])).status_code == 411


def test_bad_input_is_named(served):
    for body in (b"", b"[]", b"\xff", b'{"id": 1}', b'{"id": "\\ud800"}', b"[" * 5000):
        assert served.http.post("/api/forget", content=body).status_code == 400
    assert served.http.get("/api/forget", params={"id": "kept"}).status_code == 405
    assert served.get("timeline", 400, before="nan").startswith("before:")
    assert served.get("injections", 400, before=2**64).startswith("before:")
    assert served.get("activity", 400, midnights="1,soon").startswith("midnights:")
    assert "not on this machine" in served.get("timeline", 404, project="../..")
    assert "no memory" in served.post("forget", 404, id="kep")
    assert "no text" in served.post("correct", 409, id="kept", text=" ")


@pytest.mark.parametrize("query", ['"', "a*", "NEAR(", "\0", "___", "%", "é" * 9, "合計", "x" * 1000, " "])
def test_any_text_can_be_searched_for(served, query):
    assert served.get("search", query=query, file=query)["items"] == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_listens_on_loopback_only(served):
    with open(f"/proc/{served.process.pid}/net/tcp") as table:
        addresses = [line.split()[1] for line in table if line.split()[3] == "0A"]
    assert [each for each in addresses if each.endswith(f":{served.port:04X}")] == [
        f"0100007F:{served.port:04X}"
    ]


def test_a_busy_port_is_one_line(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = project.cli("ui", "--port", taken.getsockname()[1], status=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert "--port" in done.stderr


@pytest.fixture
def opened_by_browser(project):
    record = project.machine.folder / "opened"
    browser = project.put("browser", f'#!/bin/sh\necho "$1" >> "{record}"\n')
    browser.chmod(0o755)
    project.env["BROWSER"] = str(browser)
    return lambda: record.read_text().split() if record.exists() else []


@pytest.mark.slow
def test_ctrl_c_ends_it_cleanly_and_each_run_has_its_own_token(project, opened_by_browser):
    with LocalPage(project) as first:
        first.get("overview")
        rest, said = first.stop()
    assert (first.process.returncode, rest, said.splitlines()[1:]) == (0, "", ["Stopped."])
    with LocalPage(project, "--port", str(first.port)) as second:
        assert second.port == first.port
        assert second.http.get("/", headers={"Authorization": f"Bearer {first.token}"}).status_code == 403
    assert opened_by_browser() == []


@pytest.mark.parametrize("options", [(), ("--no-browser",)])
def test_on_a_terminal_it_opens_the_browser_unless_told_not_to(project, opened_by_browser, options):
    screen, terminal = pty.openpty()
    command, env = [sys.executable, "-m", "cogniz_hooks", "ui", *options], project.machine.env | project.env
    with (
        subprocess.Popen(command, cwd=project.root, env=env, stdout=terminal) as process,
        open(screen) as shown,
    ):
        os.close(terminal)
        try:
            url = shown.readline().strip()
            assert httpx.get(url, trust_env=False, verify=False, timeout=60).is_success
            wait_for(lambda: options or opened_by_browser())
            for address in opened_by_browser():
                assert url.partition("=")[2] not in address
                assert httpx.get(address, trust_env=False, follow_redirects=True, timeout=60).url == url
        finally:
            process.send_signal(signal.SIGINT)
    assert len(opened_by_browser()) == (0 if options else 1)
