import sqlite3

import pytest

from cogniz_hooks.doctor import machine_checks
from cogniz_hooks.system import process

# SQLite has no switch for a module, so this Python's is made to ask for one that does not exist.
_WITHOUT_FTS5 = """
import functools, sqlite3

class Connection(sqlite3.Connection):
    def execute(self, statement, *arguments):
        return super().execute(statement.replace("USING fts5", "USING fts5_"), *arguments)

sqlite3.connect = functools.partial(sqlite3.connect, factory=Connection)
"""


@pytest.mark.parametrize("has_a_store", [False, True])
def test_a_missing_fts5_is_named_and_no_store_is_touched(project, tmp_path, has_a_store):
    if has_a_store:
        project.remember("Totals are cents")
        project.machine.settle()
    (tmp_path / "sitecustomize.py").write_text(_WITHOUT_FTS5)
    (finding,) = project.json("doctor", "--repair", status=1, PYTHONPATH=str(tmp_path))
    assert "without FTS5" in finding["detail"]
    assert "install again with a Python" in finding["fix"]
    assert project.texts() == (["Totals are cents"] if has_a_store else [])


def test_an_old_sqlite_is_named(monkeypatch):
    assert list(machine_checks.sqlite_faults()) == []
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    (finding,) = machine_checks.sqlite_faults()
    assert "older than 3.34" in finding.detail


@pytest.mark.parametrize(
    "folder, kind",
    [
        ("/home/dana/.cogniz-hooks", "nfs4"),
        ("/home/dana/scratch/memory", None),
        ("/homeless", None),
        ("/mnt/team share/memory", "sshfs"),
    ],
)
@pytest.mark.parametrize("system", ["linux", "macos"])
def test_a_home_on_a_network_file_system_is_named(tmp_path, monkeypatch, system, folder, kind):
    table = tmp_path / "mounts"
    if system == "linux":
        table.write_text(
            "/dev/sda1 / ext4 rw 0 0\n"
            "auto.home /home autofs rw 0 0\n"
            "files:/home /home nfs4 rw 0 0\n"
            "/dev/sdb1 /home/dana/scratch xfs rw 0 0\n"
            "dana@files: /mnt/team\\040share fuse.sshfs rw 0 0\n"
        )
    else:
        listing = (
            "/dev/disk3s1 on / (apfs, local)\n"
            "files:/home on /home (nfs4, nodev)\n"
            "/dev/disk4 on /home/dana/scratch (apfs, local)\n"
            "dana@files: on /mnt/team share (sshfs, nodev)\n"
        )
        monkeypatch.setattr(process, "run", lambda command: process.Result(0, listing))
    monkeypatch.setattr(machine_checks, "_LINUX_MOUNTS", str(table))
    monkeypatch.setenv("COGNIZ_HOME", folder)
    findings = list(machine_checks.home_faults())
    if kind:
        assert f"network file system ({kind})" in findings[0].detail
        assert "COGNIZ_HOME" in findings[0].fix
    else:
        assert findings == []
