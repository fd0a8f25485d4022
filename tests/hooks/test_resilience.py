import json
import os
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.machine import CLONE, Reply, code

HOOKS = ("session-start", "search-memories", "auto-save")
ODD_FIELDS = '{"hook_event_name":"PostToolUse","tool_name":"Edit","tool_input":[],"cwd":5,"session_id":{}}'


@pytest.mark.slow
@pytest.mark.parametrize("hook", HOOKS)
def test_bad_input_is_ignored_in_silence(project, hook):
    for stdin in (b"", b"{", b"[]", b"null", b"{}", b"\xff\xfe\x00", b"[" * 100_000, ODD_FIELDS):
        assert project.hook(hook, stdin) == Reply()


def test_a_huge_payload_is_refused_with_a_word(project):
    reply = project.hook("search-memories", b'{"prompt": "' + b"a " * 10_000_000 + b'"}')
    assert reply == Reply(notice="cogniz-hooks: an event of over 16 MB was not saved")


def test_unknown_arguments_do_not_fail_the_hook(project):
    for arguments in (["--agent"], ["--agent", "nobody"], ["--what"]):
        assert project.run([sys.executable, CLONE / "hooks/auto-save.py", *arguments], "{}").returncode == 0


@pytest.mark.slow
def test_fifty_hooks_on_a_new_store_lose_nothing(project):
    shared = project.session()

    def save(number):
        (shared if number % 2 else project.session()).write(f"f{number}.py", code(f"name_{number}"))

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(save, range(50)))
    assert sorted(name for each in project.memories() for name in each["files"]) == sorted(
        f"f{n}.py" for n in range(50)
    )


def test_a_locked_store_still_recalls_and_keeps_the_save(project):
    project.remember("Invoices are numbered per tenant")
    project.machine.settle()
    session = project.session()
    with closing(sqlite3.connect(project.store_path())) as other:
        other.execute("BEGIN IMMEDIATE")
        replies = [
            session.prompt("What did we decide on invoices?"),
            session.write("a.py", code("total")),
            session.stop(),
        ]
    assert "per tenant" in replies[0].context
    assert ["locked" in reply.notice for reply in replies] == [True, False, False]
    (text,) = project.texts("turn")
    assert text.startswith("Asked: What did") and "def total" in text and text.endswith("Answer: Done.")


@pytest.mark.parametrize("fault", ["corrupt", "newer"])
def test_an_unusable_store_is_reported_once_and_left_as_it_is(project, fault):
    path = project.store_path()
    if fault == "corrupt":
        path.write_bytes(b"not a database" * 500)
    else:
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    session = project.session()
    notices = [session.write(f"{name}.py", code(name)).notice for name in "ab"]
    assert "doctor" in notices[0] and notices[1] == "" and path.read_bytes() == before
    assert "doctor" in project.session().start().notice
    assert "Fix:" in project.cli("doctor", status=1).stdout
    path.unlink()
    assert len(project.memories()) == 2


def test_a_full_disk_is_reported_once(project):
    project.remember("Before the disk filled")
    project.machine.settle()
    payload = f'{{"hook_event_name":"Stop","cwd":"{project.root}","last_assistant_message":"It uses 60 s."}}'
    full = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", sys.executable, CLONE / "hooks/auto-save.py"]
    first, second = (Reply.of(project.run(full, payload)) for _ in range(2))
    assert "doctor" in first.notice and second == Reply()
    assert project.texts() == ["Before the disk filled"]


def test_a_read_only_store_is_reported_once(project):
    project.remember("Before it became read-only")
    project.machine.settle()
    subprocess.run(["chmod", "-R", "a-w", project.machine.data], check=True)
    # Root ignores modes unless it gives that power up.
    powerless = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    payload = f'{{"cwd":"{project.root}","prompt":"Add a cart total"}}'
    command = [*powerless, sys.executable, CLONE / "hooks/search-memories.py"]
    try:
        first, second = (Reply.of(project.run(command, payload)) for _ in range(2))
    finally:
        subprocess.run(["chmod", "-R", "u+w", project.machine.data], check=True)
    assert "Permission denied" in first.notice and second == Reply()


def test_data_is_private(project, server):
    project.cli("login", "--url", server.url, stdin=server.key)
    project.session().turn("Add a cart total", files={"a.py": code("total")})
    project.machine.settle()
    for path in (project.machine.data, *project.machine.data.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


# Runs a hook, and writes down how SQLite is set to flush at each write of a memory, and what was imported.
WATCHED_HOOK = """
import json, os, sqlite3, sys
report, sys.argv = sys.argv[1], sys.argv[2:]
real_connect, real_exit, flushing = sqlite3.connect, os._exit, []

class Watched(sqlite3.Connection):
    def execute(self, statement, *arguments):
        if statement.startswith(("INSERT INTO memories (", "UPDATE memories")):
            settings = super().execute("SELECT * FROM pragma_synchronous, pragma_journal_mode")
            flushing.append(settings.fetchone())
        return super().execute(statement, *arguments)

def leave(status):
    with open(report, "w") as file:
        json.dump({"flushing": flushing, "modules": list(set(sys.modules) - at_start)}, file)
    real_exit(status)

sqlite3.connect = lambda *arguments, **options: real_connect(*arguments, **options, factory=Watched)
os._exit, at_start = leave, set(sys.modules)
exec(compile(open(sys.argv[0]).read(), sys.argv[0], "exec"), {"__file__": sys.argv[0]})
"""
EDIT = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": code("total")}}
USUAL_RUNS = {
    "session_start": ("session-start", {"hook_event_name": "SessionStart"}),
    "prompt": (
        "search-memories",
        {"hook_event_name": "UserPromptSubmit", "prompt": "Invoice numbers per tenant"},
    ),
    "tool": ("auto-save", {"hook_event_name": "PostToolUse", **EDIT}),
    "": ("auto-save", {"hook_event_name": "Stop", "last_assistant_message": "Done."}),
}


def watch(project, hook, payload):
    report = project.machine.folder / "report.json"
    command = [sys.executable, "-c", WATCHED_HOOK, report, CLONE / "hooks" / f"{hook}.py"]
    assert (
        Reply.of(project.run(command, json.dumps(payload | {"session_id": "s"}))).notice.count("not working")
        == 0
    )
    return json.loads(report.read_text())


def test_a_save_is_flushed_to_disk_before_the_hook_exits(project):
    full = 2
    for name in ("prompt", "tool", ""):
        assert {tuple(each) for each in watch(project, *USUAL_RUNS[name])["flushing"]} == {(full, "wal")}


def test_a_usual_hook_run_imports_nothing_heavy_and_only_its_own_handler(project, server):
    project.connect(server).remember("Invoice numbers are allocated per tenant")
    project.cli("sync")
    for handler, (hook, payload) in USUAL_RUNS.items():
        modules = set(watch(project, hook, payload)["modules"])
        packages = {name.partition(".")[0] for name in modules}
        assert packages - set(sys.stdlib_module_names) == {"cogniz_hooks"}
        assert not packages & {"asyncio", "http", "logging", "ssl", "tempfile", "urllib"}
        handlers = {name for name in USUAL_RUNS if f"cogniz_hooks.hooks.{name}" in modules}
        assert handlers == {handler} - {""}
    assert len(project.memories()) == 2
