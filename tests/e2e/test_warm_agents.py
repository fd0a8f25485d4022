"""The real agents, with the warm process that their own MCP server starts."""

import os
import signal

import pytest
from support.agents import ALL, Claude, needs_agents
from support.machine import code, wait_for
from support.scripted_model import scripted_model
from support.warm import all_of_ours, lanes, ready

pytestmark = [needs_agents, pytest.mark.slow]


@pytest.mark.parametrize("kind", ALL)
def test_each_edit_lands_once_with_the_process_well_frozen_and_killed(project, kind):
    project.commit("Start")
    project.cli("install", "--yes", "--agent", kind.name)
    machine, agent, seen = project.machine, kind(project), {}

    def while_it_is_well(request):
        ready(machine)
        seen["lanes"] = lanes(machine)
        return agent.write("well.py", code("well"))

    def after_a_freeze(request):
        wait_for(lambda: lanes(machine) != seen["lanes"])  # A lane is used once.
        seen["process"] = ready(machine)
        os.killpg(seen["process"], signal.SIGSTOP)
        return agent.write("frozen.py", code("frozen"))

    def after_a_kill(request):
        os.kill(ready(machine, other_than=seen["process"]), signal.SIGKILL)
        return agent.write("killed.py", code("killed"))

    agent.run("Add three modules.", while_it_is_well, after_a_freeze, after_a_kill, answer="All are there.")
    wait_for(lambda: not all_of_ours(machine))
    text = "".join(project.texts("turn"))
    assert [text.count(f"def {name}(") for name in ("well", "frozen", "killed")] == [1, 1, 1]


def test_nothing_of_ours_remains_after_claude_code_is_killed(project):
    project.cli("install")
    agent = Claude(project)
    with scripted_model([agent.write("cart.py", code("total"))], "Done.") as model:
        with agent.staying(model) as process:
            agent.say(process, "Add a cart total.")
            ready(project.machine)
            process.kill()
        wait_for(lambda: not all_of_ours(project.machine))
    assert lanes(project.machine) == []
