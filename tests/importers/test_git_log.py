import os
import sys
import time
from shutil import which

import pytest
from support.inside import opened

from cogniz_hooks.importers.git_log import import_commits
from cogniz_hooks.recall.commit_evidence import read_new_commits
from cogniz_hooks.recall.freshness import PRESENT, Freshness


def imported(project):
    """What the worker does. Returns each commit's files by its message."""
    with opened(project) as (workspace, store):
        list(import_commits(workspace, store, 5000, only_new=True))
        list(read_new_commits(workspace, store, [0, ""]))
        return {memory.text: memory.files for memory in store.memories.newest_of(["commit"], 5000)}


def label(project, commit_id):
    with opened(project) as (workspace, store):
        return Freshness(workspace, store).label([store.memories.get(commit_id)])


def clone_of(upstream, *options):
    upstream.git("config", "uploadpack.allowFilter", "true")
    clone = upstream.machine.project("clone", git=False)
    clone.git("clone", "-q", *options, upstream.root.as_uri(), ".")
    return clone


def line(number):
    return f"LIMIT_OF_THE_SCHEDULER = {number}\n"


def test_commits_to_tracked_source_are_kept_whatever_the_folder_is_called(project):
    project.commit(
        "Cache plans", {"internal/build/cache.go": "x", "credentials/tls.go": "x", "build/.env": "x"}
    )
    project.commit("Rotate the password", {"credentials/prod.json": "x"})
    project.commit("Vendor", {f"vendor/{number}.go": "x" for number in range(50)} | {"web/main.go": "x"})
    found = imported(project)
    assert set(found) == {"Cache plans", "Vendor"}
    assert found["Cache plans"] == ["credentials/tls.go", "internal/build/cache.go"]
    assert found["Vendor"][0] == "web/main.go"


def test_the_users_git_settings_do_not_change_what_is_read(project):
    settings = {"log.showRoot": "false", "color.ui": "always", "diff.external": "false", "log.follow": "true"}
    for name, value in (
        settings | {"i18n.logOutputEncoding": "UTF-16", "diff.mnemonicPrefix": "true"}
    ).items():
        project.git("config", name, value)
    commit_id = project.commit("Café", {"é x.py": line(1)})
    assert imported(project) == {"Café": ["é x.py"]}
    assert label(project, commit_id) == PRESENT


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_read_without_its_remote(project, kind):
    ids = [project.commit(f"Tune {number}", {"a.py": line(number)}) for number in range(4)]
    clone = clone_of(project, f"--filter={kind}")
    contacted = project.machine.folder / "contacted"
    clone.git("config", "remote.origin.uploadpack", f"touch {contacted}; git-upload-pack")
    own = clone.commit("Tune here", {"a.py": line(9)})
    contacted.unlink(missing_ok=True)
    assert len(imported(clone)) == 5
    assert [label(clone, each) for each in (ids[1], own)] == ["", PRESENT]
    assert not contacted.exists()


def test_a_shallow_clones_last_commit_has_no_files_until_the_history_arrives(project):
    for name in "abc":
        project.commit(f"Add {name}", {f"{name}.py": line(1)})
    clone = clone_of(project, "--depth=1")
    assert imported(clone) == {"Add c": []}
    clone.git("fetch", "-q", "--deepen=1")
    assert imported(clone) == {"Add b": [], "Add c": ["c.py"]}
    clone.git("fetch", "-q", "--unshallow")
    assert imported(clone) == {"Add a": ["a.py"], "Add b": ["b.py"], "Add c": ["c.py"]}
    assert label(clone, clone.git("rev-parse", "HEAD")) == PRESENT


def test_small_files_of_a_large_commit_are_still_followed(project):
    commit_id = project.commit("Add data", {"data.csv": "1,2\n" * 300_000, "load.py": line(1)})
    imported(project)
    assert label(project, commit_id) == PRESENT


MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "a") as peaks:
    print(usage.ru_maxrss // (1024 if sys.platform == "darwin" else 1), file=peaks)
sys.exit(os.waitstatus_to_exitcode(status))
"""
KEEP_UP = """
from cogniz_hooks.capture.store_access import open_store
from cogniz_hooks.project.workspace import open_workspace
from cogniz_hooks.worker.upkeep import keep_up
workspace = open_workspace(".")
with open_store(workspace) as store:
    keep_up(workspace, store)
"""


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 160])
def test_a_commit_of_145_megabytes_is_read_in_under_150(project, count):
    project.git("config", "core.compression", "0")
    project.put(".gitattributes", "*.csv diff\n")
    for folder in ("old", "new"):  # The second commit makes git look for renames.
        project.git("rm", "-rq", "--ignore-unmatch", "old")
        for number in range(count):
            project.put(f"{folder}/{number}.csv", os.urandom(145_000_000 // count // 2).hex("\n", 20))
        project.commit(f"Add the {folder} data")
    # A process starts with its parent's peak, so each one is measured below a small parent of its own.
    peaks = project.machine.folder / "peaks"
    measure = project.put("../bin/measure.py", MEASURE)
    git = project.put(
        "../bin/git", f'#!/bin/sh\nexec {sys.executable} -S {measure} {peaks} {which("git")} "$@"\n'
    )
    git.chmod(0o755)
    path = f"{git.parent}{os.pathsep}{os.environ['PATH']}"
    project.run(
        [sys.executable, "-S", measure, peaks, sys.executable, "-c", KEEP_UP], PATH=path
    ).check_returncode()
    *of_git, of_worker = map(int, peaks.read_text().split())
    print(f"worker {of_worker} KB, git {max(of_git)} KB")
    assert of_worker + max(of_git) < 150_000
    assert len(project.texts("commit")) == 2


LATER = {"GIT_COMMITTER_DATE": f"{int(time.time()) + 9000} +0000"}
REWRITES = {
    "reworded": [("commit", "--amend", "-m", "Add the hushed plan, reworded")],
    "redated": [("commit", "--amend", "--no-edit", "--date=2099-01-01T00:00:00Z")],
    "rebased": [("rebase", "--force-rebase", "main")],
    "picked": [("switch", "main"), ("cherry-pick", "feature")],
    "squashed": [("switch", "main"), ("merge", "--squash", "feature"), ("commit", "--no-edit")],
}


def test_a_commit_of_a_pause_stays_out_however_it_is_rewritten(project):
    start = project.commit("Before", {"plan.py": line(0)})
    project.cli("pause")
    project.git("switch", "-qc", "feature")
    names = {"GIT_AUTHOR_NAME": "an agent", "GIT_COMMITTER_NAME": "an agent"}
    paused = project.commit("Add the hushed plan", {"plan.py": line(1)}, **names)
    project.cli("resume")
    project.commit("After", {"plan.py": line(2)})
    assert set(imported(project)) == {"Before", "After"}
    for name, commands in REWRITES.items():
        project.git("switch", "-qC", "feature", paused)
        project.git("branch", "-f", "main", start)
        for command in commands:
            project.git(*command, **LATER)
        assert set(imported(project)) == {"Before", "After"}, name


def test_a_pause_keeps_out_neither_a_teammates_commit_nor_a_later_one_of_the_same_name(project):
    project.commit("Start")
    clone = clone_of(project)
    clone.cli("pause")
    clone.commit("Fix tests\n\nThe hushed merger broke them.", {"a.py": line(1)})
    project.commit("Add the tax", {"b.py": line(1)}, GIT_AUTHOR_NAME="ana", GIT_COMMITTER_NAME="ana")
    clone.git("pull", "-q", "--rebase")
    clone.cli("resume")
    clone.commit("Fix tests\n\n- The hushed merger broke them.", {"c.py": line(1)})
    assert imported(clone) == {"Start": [], "Add the tax": ["b.py"], "Fix tests": ["c.py"]}
