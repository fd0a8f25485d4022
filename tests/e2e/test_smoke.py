"""A short walk through the product, which scripts/test-platforms repeats on other Pythons and SQLites."""

import importlib
import json
import os
import pkgutil
import shutil
import sys

import pytest
from support.downloads import publish
from support.installing import fire, must, run_installer, write
from support.machine import DATA, code
from support.mcp_client import Client

import cogniz_hooks

REMOTE = "git@host.example:acme/shop.git"

pytestmark = pytest.mark.slow


@pytest.mark.skipif("EXPECTED_SQLITE" not in os.environ, reason="SQLite was not swapped")
def test_child_processes_have_the_swapped_sqlite(project):
    version = must(project, sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)")
    assert version.startswith(os.environ["EXPECTED_SQLITE"])


def test_every_module_imports_or_lacks_only_a_library_for_search_by_meaning():
    missing = set()
    for module in pkgutil.walk_packages(cogniz_hooks.__path__, "cogniz_hooks."):
        if not module.name.endswith(("__main__", "migrations.env")):
            try:
                importlib.import_module(module.name)
            except ModuleNotFoundError as error:
                missing.add(error.name)
    assert missing <= {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}


def test_install_and_the_registered_hooks(machine):
    project = machine.project()
    project.git("clone", "-q", publish(machine.project("source")), ".claude")
    # On the newest Python this also meets libraries that have no build for it yet.
    options = ["--lean"] if sys.version_info < (3, 15) else []
    assert "A trial save and recall" in run_installer(project, ".claude", *options)
    write(project, "one", "cart_total")
    assert "cart_total.py" in fire(project, "SessionStart", "two").context
    machine.settle()
    command = (machine.home / ".local/bin/cogniz-hooks").resolve()
    must(project, command, "doctor")
    assert cogniz_hooks.__version__ in must(project, command.with_name("python"), command, "--version")


def test_commands_and_mcp(project):
    project.commit("Round cart totals", {"cart.py": code("total")})
    project.cli("import")
    project.session().turn("Add the tax report.", "It lists VAT by country.", {"report.py": code("report")})
    decision = project.remember("Totals are integer cents", "--kind", "decision")
    assert "VAT by country" in project.cli("search", "tax", "report", "--json").stdout
    with Client(project) as client:
        assert "integer cents" in client.call("recall", query="totals")
    project.cli("forget", decision)
    project.cli("optimize")
    assert "integer cents" not in project.cli("export").stdout


def test_sync_with_hosted_cogniz(new_machine, server):
    first, second = (new_machine().project(remote=REMOTE).connect(server) for _ in range(2))
    check_sync(first, second)


def test_sync_with_a_team_server(join):
    check_sync(join("ann"), join("bob"))


def check_sync(first, second):
    decision = first.remember("Totals are integer cents", "--kind", "decision")
    first.cli("sync")
    second.cli("sync")
    assert second.texts() == ["Totals are integer cents"]
    first.cli("forget", decision)
    first.cli("sync")
    second.cli("sync")
    assert second.texts() == []


def test_a_store_of_the_first_format_migrates(project):
    project.cli("status")
    shutil.copyfile(DATA / "stores/format-1.db", project.store_path())
    expected = (DATA / "stores/format-1.jsonl").read_text(encoding="utf-8").splitlines()
    exported = project.cli("export").stdout.splitlines()
    assert {json.loads(line)["id"] for line in exported} >= {json.loads(line)["id"] for line in expected}
    assert "integer cents" in project.cli("search", "cart totals").stdout
