"""Files that another process has open, or that are read-only. Only Windows minds either."""

import os
import stat
import subprocess
import sys
from contextlib import contextmanager

import pytest

from cogniz_hooks.store import salvage
from cogniz_hooks.system import files

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows holds on to open files")


@contextmanager
def held_open(path):
    code = "import sys; file = open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code, path], **pipes) as holder:
        holder.stdout.readline()
        yield holder


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "memories.db"
    path.write_text("the earlier, longer text")
    return path


def test_a_file_that_stays_open_is_written(file):
    with held_open(file):
        files.write_atomically(str(file), "new")
    assert [(path.name, path.read_text()) for path in file.parent.iterdir()] == [(file.name, "new")]


def test_a_removal_waits_for_the_reader(file, monkeypatch):
    with held_open(file) as holder:
        monkeypatch.setattr(files.time, "monotonic", lambda: 0)
        monkeypatch.setattr(files.time, "sleep", lambda _: holder.stdin.close())
        files.remove_if_present(str(file))
    assert not file.exists()


@on_windows
def test_a_store_that_stays_open_is_not_parted_from_its_log(file):
    log = file.with_name("memories.db-wal")
    log.touch()
    with held_open(file), pytest.raises(OSError, match="open in another program"):
        salvage.set_aside(str(file))
    assert log.exists()


def test_a_folder_with_read_only_files_is_removed(tmp_path):
    objects = tmp_path / "git" / "objects"
    objects.mkdir(parents=True)
    (objects / "pack").touch()
    (objects / "pack").chmod(stat.S_IREAD)
    files.remove_tree(str(tmp_path / "git"))
    assert not objects.parent.exists()
