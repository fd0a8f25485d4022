"""The real `cogniz-hooks ui` on a scratch machine, and real Chromium to look at it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
# Read before a test scrubs the environment.
IS_BROWSER_REQUIRED = bool(os.environ.get("CI"))
CHROMIUM = shutil.which("chromium")
IN_A_BROWSER = [
    pytest.mark.skipif(not (CHROMIUM or IS_BROWSER_REQUIRED), reason="run scripts/install-browser"),
    pytest.mark.slow,
]
expect.set_options(timeout=60_000)


class LocalPage:
    """It is running once made. `get` and `post` call its API with the token."""

    def __init__(self, project, *options):
        self.machine = project.machine
        self.process = subprocess.Popen(
            [sys.executable, "-m", "cogniz_hooks", "ui", *options],
            cwd=project.root,
            env=project.machine.env | project.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.communicate()[1]
        self.site, _, self.token = self.url.partition("/?token=")
        self.port = int(self.site.rpartition(":")[2])
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(
            base_url=self.site, headers=headers, trust_env=False, verify=False, timeout=120
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self.process.returncode is None:
            assert "Traceback" not in (said := self.stop()[1]), said

    def stop(self):
        """Returns the rest of its stdout, and its stderr."""
        self.http.close()
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.communicate(timeout=30)
        finally:
            self.process.kill()

    def get(self, name, status=200, **parameters):
        return _body_of(self.http.get(f"/api/{name}", params=parameters), status)

    def post(self, name, status=200, **body):
        return _body_of(self.http.post(f"/api/{name}", json=body), status)

    def pages(self, name, **parameters):
        rest = {}
        while rest is not None:
            page = self.get(name, **parameters, **rest)
            yield page["items"]
            rest = page.get("next")

    def items(self, name, **parameters):
        return [item for page in self.pages(name, **parameters) for item in page]


def _body_of(response, status):
    assert response.status_code == status, response.text
    return response.json() if response.is_success else response.text


@contextmanager
def chromium(home):
    assert CHROMIUM, "there is no chromium on the PATH; run scripts/install-browser"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=[*(f"--disable-{name}" for name in _QUIET), "--no-first-run", "--no-proxy-server"],
            env={"PATH": os.environ["PATH"], "HOME": str(home)},
        )
        try:
            yield browser
        finally:
            browser.close()


def wait_until_drawn(page):
    expect(page.locator("#view")).to_have_attribute("aria-busy", "false")


def open_view(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    wait_until_drawn(page)
