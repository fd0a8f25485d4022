"""What the project's own packagers take, once we are installed in it."""

import json
import os
import shutil
import tarfile

import pytest
from support.downloads import publish
from support.installing import UV, must, run_installer

from cogniz_hooks.install import exclusions
from cogniz_hooks.project.locate import starting_at

PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "shop"
version = "1.0"
"""
FILES = {
    "pyproject.toml": PYPROJECT,
    "package.json": '{"name": "shop", "version": "1.0.0"}',
    "shop/__init__.py": "",
}
KEY = "COGNIZ_BACKEND=none\nCOGNIZ_API_KEY=mp_0123456789abcdef\n"

needs_npm = pytest.mark.skipif(not shutil.which("npm") and not os.environ.get("CI"), reason="needs npm")


def in_sdist(project):
    must(project, UV, "build", "--sdist", "--out-dir", project.machine.folder / "dist")
    with tarfile.open(project.machine.folder / "dist/shop-1.0.tar.gz") as archive:
        return {name.partition("/")[2] for name in archive.getnames()} - {"PKG-INFO", ".hgignore"}


def in_npm_package(project):
    (package,) = json.loads(must(project, "npm", "pack", "--dry-run", "--json", "--offline"))
    return {file["path"] for file in package["files"]} - {".hgignore"}


@needs_npm
@pytest.mark.slow
@pytest.mark.parametrize("clone", [".claude", ".claude/cogniz"])
def test_neither_the_clone_nor_a_key_is_packed(machine, clone):
    project = machine.project()
    project.commit("Start", FILES)
    project.git("clone", "-q", publish(machine.project("source")), clone)
    run_installer(project, clone, "--lean", "--agent", "claude", "--agent", "codex", "--agent", "opencode")
    project.put(".claude/.env", KEY)
    assert in_sdist(project) == set(FILES)
    assert in_npm_package(project) == set(FILES)
    assert project.git("status", "--porcelain") == ""
    assert project.git("-C", clone, "status", "--porcelain") == ""


@pytest.mark.slow
@needs_npm
def test_a_key_and_a_packager_that_come_later_are_noticed_and_the_users_files_stay_as_they_are(project):
    own = {".claude/.gitignore": "notes.md\n", ".claude/commands/ship.md": "Ship it."}
    project.commit("Start", FILES | own)
    project.put(".claude/notes.md", "Mine")
    project.put(".claude/.env", KEY)
    project.session().start()
    project.machine.settle()
    assert in_npm_package(project) == {*FILES, ".claude/commands/ship.md"}
    assert ".claude/.env" not in in_sdist(project)
    assert project.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_uninstall_takes_the_ignore_files_away(project):
    project.commit("Start", FILES)
    project.cli("install", "--agent", "claude", "--agent", "gemini")
    project.machine.settle()
    project.cli("uninstall")
    assert {path.name for path in project.root.iterdir()} == {
        ".git",
        "package.json",
        "pyproject.toml",
        "shop",
    }


@pytest.mark.slow
def test_dockers_list_gains_a_line_only_for_a_key_that_is_there(project):
    project.commit("Start", {"Dockerfile": "COPY . .\n", ".dockerignore": "node_modules"})
    project.cli("install")
    assert project.git("status", "--porcelain") == ""
    project.put(".claude/.env", KEY)
    assert "`docker build` would be given .claude/.env" in project.cli("doctor", status=1).stdout
    assert ".dockerignore" in project.cli("install").stdout
    assert {"node_modules", "/.claude/.env"} <= set((project.root / ".dockerignore").read_text().splitlines())


def test_an_ignore_file_that_links_out_of_the_project_is_not_written(project):
    project.commit("Start", FILES)
    (project.root / ".hgignore").symlink_to(project.machine.home / "elsewhere")
    project.cli("install")
    assert not (project.machine.home / "elsewhere").exists()


def test_a_clone_stays_excluded_when_another_installation_is_at_work(project):
    project.put("my tools/memory/install.py", "")
    project.put("my tools/memory/cogniz_hooks/__init__.py", "")
    project.put(".git/info/exclude", "# cogniz-hooks: start\n/my\\ tools/memory\n# cogniz-hooks: end\n")
    project.put(".claude/.env", KEY)
    exclusions.keep_current(starting_at(str(project.root)))
    assert project.git("status", "--porcelain") == ""
