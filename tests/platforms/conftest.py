"""Tests that pass on Linux, macOS and Windows, and so use nothing of tests/support.

`pytest --confcutdir tests/platforms tests/platforms` runs them alone.
"""

import os

import pytest

_KEPT = ("PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "TEMP", "TMPDIR", "LD_", "WINE", "PYTEST_")


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A project's folder, with this process moved into it and given a scratch home."""
    root, home = tmp_path.resolve() / "Shop", tmp_path.resolve() / "home"
    (root / ".claude").mkdir(parents=True)
    (root / ".claude" / "project-config.json").write_text("{}")
    home.mkdir()
    for name in list(os.environ):
        if not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    monkeypatch.chdir(root)
    return root
