"""What the warm process answers, and for whom."""

import json
import os
import shutil
import stat
import subprocess
import sys

import pytest
from support.installing import fire
from support.machine import CLONE, code, wait_for
from support.mcp_client import Client
from support.warm import WarmProject, all_of_ours, lanes, owner, ready, with_a_copy_of_the_product

from cogniz_hooks.config.schema import Variables
from cogniz_hooks.config.settings import VARIABLES
from cogniz_hooks.warm.request import Request

ASK = "How did we round the cart total?"
ANSWER = "Totals are rounded to whole cents."


@pytest.fixture
def warm(project):
    with owner(project):
        ready(project.machine)
        yield WarmProject(project)


def work(project):
    project.session().turn("Round the cart total.", ANSWER, {"cart.py": code("total")})


def edit(name):
    given = {"file_path": name, "content": code("total")}
    return {"hook_event_name": "PostToolUse", "session_id": name, "tool_name": "Write", "tool_input": given}


def saved_files(project):
    return sorted(name for memory in project.memories() for name in memory["files"])


def test_one_sessions_key_sends_nothing_of_another(warm, machine, server):
    other = WarmProject(machine.project("other").connect(server))
    other.session().turn("Plan the tax report.", "It has three parts.", {"tax.py": code("tax")})
    work(warm)
    wait_for(lambda: server.contents("def tax"))
    machine.settle()
    assert server.contents("def total") == []


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_turn_is_saved_and_recalled_with_every_character(warm, shell):
    warm.shell = shell
    answer = r"Totals are rounded to whole cents: 100%s of 'é' \c \n \\0101 $(id) `id` 🙂"
    warm.session().turn("Round the cart total.", answer, {"cart.py": code("total")})
    assert answer in warm.session().prompt(ASK).context


def test_a_reply_of_several_lines_is_what_the_script_prints(warm, project):
    project.remember("Cart totals are rounded\nto whole cents, by \\n and \\c", "--kind", "decision")
    project.configure(hooks={"auto_save": {"enabled": False}})
    replies = []
    for session, command in enumerate(([], ["sh", CLONE / "hooks/client.sh"])):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": str(session), "prompt": ASK}
        script = [sys.executable, "-I", "-X", "utf8", CLONE / "hooks/search-memories.py", "--agent", "kimi"]
        replies.append(project.run([*command, *script], json.dumps(payload)).stdout)
    assert replies[0].count(b"\n") > 2
    assert replies[1] == replies[0]


def test_one_sessions_variables_never_reach_another(warm, project):
    warm.send(edit("disabled.py"), COGNIZ_DISABLE="1")
    warm.send(edit("first.py"))
    warm.send(edit("relative.py"), COGNIZ_HOME="../home/.cogniz-hooks")
    warm.send(edit("second.py"), COGNIZ_HOME="~/.cogniz-hooks")
    assert saved_files(project) == ["first.py", "relative.py", "second.py"]


def test_an_event_without_a_folder_belongs_to_that_of_its_client(warm, machine):
    other = machine.project("my 'other' shop")
    WarmProject(other).send(edit("cart.py"))
    assert (saved_files(other), saved_files(warm)) == (["cart.py"], [])


def test_the_owners_variables_reach_no_event(project):
    project.env["COGNIZ_DISABLE"] = "1"
    with owner(project):
        del project.env["COGNIZ_DISABLE"]
        work(WarmProject(project))
    assert len(project.texts("turn")) == 1


@pytest.mark.parametrize("other", ["home", "installation"])
def test_another_home_or_installation_is_not_served(warm, project, other):
    if other == "home":
        project.env["COGNIZ_HOME"] = str(project.machine.home / "second")
    else:
        project = with_a_copy_of_the_product(project)
    before = lanes(project.machine)
    script = [sys.executable, "-I", "-c", "print('cold')", project.clone / "hooks/auto-save.py"]
    assert project.run(["sh", project.clone / "hooks/client.sh", *script], "{}").stdout == b"cold\n"
    assert lanes(project.machine) == before


def test_forget_pause_and_settings_hold_from_the_next_event(warm, project):
    work(warm)
    assert ANSWER in warm.session().prompt(ASK).context
    project.configure(hooks={"search_memories": {"enabled": False}})
    assert warm.session().prompt(ASK).context == ""
    project.configure()
    (turn,) = [each for each in project.memories("turn") if ANSWER in each["text"]]
    project.cli("forget", turn["id"])
    assert ANSWER not in warm.session().prompt(ASK).context
    project.cli("pause")
    warm.session().turn("Plan the surprise party.", "It is on Friday.")
    stored = project.machine.stored_bytes()
    assert b"surprise" not in stored
    assert ANSWER.encode() not in stored


def test_saves_go_to_the_repaired_store(warm, project):
    work(warm)
    project.machine.settle()
    path = project.store_path()
    wait_for(lambda: not project.store_path().with_name(f"{path.name}-wal").exists())
    path.write_bytes(b"x" * 100 + path.read_bytes()[100:])
    warm.send(edit("while_damaged.py"))
    project.run([sys.executable, "-m", "cogniz_hooks", "doctor", "--repair"])
    assert ANSWER in warm.session().prompt(ASK).context
    warm.send(edit("repaired.py"))
    assert saved_files(project) == ["cart.py", "repaired.py", "while_damaged.py"]


def test_upkeep_is_done_by_a_fork(warm, project):
    warm.session().start()
    project.commit("Keep totals in cents", {"cart.py": code("total")})
    warm.session().stop()
    project.machine.settle()
    assert [text.partition("\n")[0] for text in project.texts("commit")] == ["Keep totals in cents"]


def test_the_folder_is_private_and_holds_no_text(warm, project):
    work(warm)
    project.machine.settle()
    paths = list(project.machine.data.glob("warm/**/*"))
    assert [path for path in paths if path.exists() and stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert [path.name for path in paths if path.is_file() and path.stat().st_size] == ["card"]


@pytest.mark.slow
def test_it_lives_from_the_first_mcp_server_to_the_last(project):
    def way():
        (finding,) = [each for each in project.json("doctor") if each["check"] == "hooks"]
        return finding["detail"]

    project.cli("install")
    assert "no agent is running our MCP server" in way()
    first = Client(project)
    ready(project.machine)
    with Client(project):
        first.process.kill()
        first.process.communicate()
        fire(project, "UserPromptSubmit", "s", prompt=ASK)
        wait_for(lambda: way().startswith("warm: "))
    wait_for(lambda: not all_of_ours(project.machine))
    assert lanes(project.machine) == []


def test_doctor_names_commands_that_bypass_it(project):
    project.cli("install")
    settings = project.root / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace(f"sh {CLONE}/hooks/client.sh ", ""))
    assert "registered for Claude Code do not ask the warm process" in project.cli("doctor").stdout


def test_it_comes_back_when_its_folder_is_deleted(warm, project):
    process = ready(project.machine)
    shutil.rmtree((project.machine.data / "warm").rename(project.machine.folder / "deleted"))
    ready(project.machine, other_than=process)
    work(warm)
    assert len(project.texts("turn")) == 1


def test_it_loads_no_heavy_library():
    program = "from cogniz_hooks.warm_main import preload; preload(); import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=CLONE, text=True).split()
    heavy = {
        "pydantic",
        "httpx",
        "ssl",
        "_hashlib",
        "markdown_it",
        "numpy",
        "rich",
        "click",
        "mcp",
        "tomlkit",
    }
    assert heavy.intersection(loaded) == set()


def test_the_listed_variables_are_those_of_the_schema():
    assert set(VARIABLES) == {f"COGNIZ_{name.upper()}" for name in ("home", *Variables.model_fields)}


def test_a_request_that_is_cut_short_anywhere_is_refused():
    message = b"0022\n/shop\0auto-save.py\0--agent\0kimi\0\0A=1=2\0B=\n\0\0{}\0"
    assert Request.parse(message) == (
        "/shop",
        0o022,
        ["auto-save.py", "--agent", "kimi"],
        {b"A": b"1=2", b"B": b"\n"},
        b"{}",
    )
    for length in range(len(message)):
        with pytest.raises(ValueError):
            Request.parse(message[:length])


def test_the_request_of_a_client_that_has_died_is_refused():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        client.kill()
        os.waitid(os.P_PID, client.pid, os.WEXITED | os.WNOWAIT)
        with pytest.raises((ValueError, OSError)):
            Request.parse(b"0022\n/shop\0auto-save.py\0\0/proc/%d/environ\0\0{}\0" % client.pid)


def test_a_system_without_proc_sends_the_variables_themselves(project):
    project = with_a_copy_of_the_product(project)
    client = project.clone / "hooks/client.sh"
    client.write_text(client.read_text().replace("/proc/", "/no-proc/"))
    with owner(project):
        WarmProject(project).send(edit("disabled.py"), COGNIZ_DISABLE="1")
        WarmProject(project).send(edit("cart.py"))
    assert saved_files(project) == ["cart.py"]


def test_the_plugins_command_asks_it_too(warm, project):
    data = project.machine.folder / "plugin data"
    data.mkdir()
    (data / "venv").symlink_to(sys.prefix)
    (data / "ready").write_text(f"{CLONE}\n")
    before, command = lanes(project.machine), ["sh", CLONE / "hooks/plugin.sh", "hooks/auto-save.py"]
    project.run(command, json.dumps(edit("cart.py")), CLAUDE_PLUGIN_DATA=str(data))
    assert lanes(project.machine) != before
    assert saved_files(project) == ["cart.py"]


def test_the_relay_answers_each_event_in_turn(warm, project):
    project.remember(ANSWER, "--kind", "decision")
    command = ["sh", CLONE / "hooks/relay.sh", sys.executable]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=project.machine.env, cwd=project.root, **streams) as relay:
        for session in ("first", "second"):
            relay.stdin.write(f"session-start\n{json.dumps({'session_id': session})}\n".encode())
            relay.stdin.flush()
            reply = b""
            while not reply.endswith(b"\0"):
                reply += os.read(relay.stdout.fileno(), 10_000) or b"\0"
            assert ANSWER in reply.decode()
