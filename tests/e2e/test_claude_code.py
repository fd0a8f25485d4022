"""The whole product under the real Claude Code, starting from a clone and install.py."""

import json
import sys

import pytest
from support.agents import Claude, needs_agents
from support.downloads import DOWNLOADS, publish
from support.machine import code

pytestmark = [needs_agents, pytest.mark.slow]


def run_claude(project, *script, **options):
    return Claude(project).run(*script, **options)


def write(project, name, content):
    return "Write", {"file_path": str(project.root / name), "content": content}


def test_work_of_one_session_is_known_in_the_next(machine):
    project = machine.project("my shop")
    project.commit("Start", {"src/keep": ""})
    project.git("clone", "-q", publish(machine.project("source")), ".claude")
    done = project.run([sys.executable, ".claude/install.py", "--lean"], **DOWNLOADS)
    assert done.returncode == 0, done.stderr
    project.git("add", "-A")
    assert project.git("status", "--porcelain") == ""

    answer = "Cart totals are rounded once, at the end."
    run_claude(
        project,
        "Add a cart total.",
        ("Bash", {"command": "cd .claude"}),
        write(project, "cart.py", code("cart_total")),
        ("Bash", {"command": "echo no-such-ledger; exit 3"}),
        answer=answer,
    )
    (turn,) = project.memories("turn")
    assert turn["files"] == ["cart.py"] and "no-such-ledger" in turn["text"]

    for folder in (project.root, project.root / "src"):
        run = run_claude(project.at(folder), "hello", answer="Hi!")
        assert answer in run.injected("SessionStart")
        assert answer in run.requests[0]
        assert "Asked: Add a cart total." in run.requests[0]
        assert "cart.py" in run.injected("SessionStart")

    # A worktree shares the memories, but is not briefed on another checkout's task.
    project.git("worktree", "add", "-q", "../tree")
    tree = project.at(project.root.with_name("tree"))
    run = run_claude(tree, "How did we handle cart totals earlier?", answer="Thanks!")
    assert "> Start" in run.injected("SessionStart")
    assert answer not in run.injected("SessionStart")
    assert answer in run.injected("UserPromptSubmit")

    project.configure(hooks={"session_start": {"enabled": False}})
    run = run_claude(project, "How did we handle cart totals earlier?", answer="Thanks!")
    assert answer in run.injected("UserPromptSubmit") and "def cart_total" in run.requests[0]
    machine.settle()
    assert sum(answer in text for text in project.texts()) == 1


@pytest.mark.parametrize("is_hooked", [True, False])
def test_a_real_transcript_gives_the_turn_that_the_hooks_would(project, is_hooked):
    cell = {
        "cell_type": "code",
        "id": "a",
        "metadata": {},
        "source": "pass",
        "outputs": [],
        "execution_count": None,
    }
    notebook = project.put(
        "n.ipynb", json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
    )
    if is_hooked:
        project.cli("install")
    first = run_claude(
        project,
        "Add a cart total.",
        write(project, "cart.py", code("cart_total")),
        ("Read", {"file_path": str(notebook)}),
        ("NotebookEdit", {"notebook_path": str(notebook), "cell_id": "a", "new_source": code("in_a_cell")}),
        answer="It rounds to cents.",
    )
    fork = ("--resume", first.session_id, "--fork-session")
    run_claude(project, "And the tax?", answer="Tax is added last.", options=fork)
    project.cli("import")
    later, earlier = project.texts("turn")
    assert later == "Asked: And the tax?\nAnswer: Tax is added last."
    assert earlier.startswith("Asked: Add a cart total.\nChanged: cart.py\n  + def cart_total")
    assert "Changed: n.ipynb\n  - pass\n  + def in_a_cell" in earlier and earlier.endswith("cents.")


def test_freshness_fixes_and_the_handoff_reach_the_model(project):
    project.commit(
        "Start", {"check.py": "import rates\nprint(rates.VAT)\n", "rates.py": "", "cart.py": "pass\n"}
    )
    project.cli("install")
    check = ("Bash", {"command": "python3 -B check.py"})

    def read(name):
        return "Read", {"file_path": str(project.root / name)}

    run_claude(
        project,
        "Make the check pass.",
        check,
        read("rates.py"),
        write(project, "rates.py", "VAT = 20\n"),
        check,
    )
    run_claude(
        project, "Memoise the cart total.", read("cart.py"), write(project, "cart.py", code("memoised_total"))
    )
    project.git("checkout", "--", "cart.py", "rates.py")

    task = ("TaskCreate", {"subject": "Add reduced rates", "description": "For books"})
    run = run_claude(
        project, "Add the tax report. Never touch cart.py.", task, check, answer="It fails for now."
    )
    assert "tried and undone" in run.injected("SessionStart") and "tried and undone" in run.requests[0]
    assert "+ VAT = 20" in run.injected("PostToolUseFailure")
    assert (
        "This error was fixed before" not in run.requests[-2]
        and "This error was fixed before" in run.requests[-1]
    )

    handed_over = (
        "Never touch cart.py.",
        "Still failing: python3 -B check.py",
        "Open tasks: Add reduced rates",
    )
    following = run_claude(project, "hello", answer="Hi!")
    assert all(each in following.requests[0] for each in handed_over)
    compacted = run_claude(
        project, "/compact", answer="The report is half done.", options=("--resume", run.session_id)
    )
    assert all(each in compacted.injected("SessionStart") for each in handed_over)
    assert project.texts("handoff") == ["The report is half done."]
