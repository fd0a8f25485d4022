"""What `doctor` says of which way the hooks go, warm or cold, and why."""

import os
import sys
from itertools import chain

from cogniz_hooks.agents.descriptor import Agent
from cogniz_hooks.config.paths import hooks_folder
from cogniz_hooks.doctor.findings import INSTALL, NOTE, OK, Finding
from cogniz_hooks.install.registration import project_entries, registered_hooks, user_entries
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system import process
from cogniz_hooks.warm.folder import LAST_FAULT, RunFolder

_CHECK = "hooks"


def way_of_the_hooks(place: Place, registered: list[Agent]) -> Finding:
    if sys.platform == "win32":
        return _cold("Windows has no warm process", level=OK)
    if earlier := [agent.title for agent in registered if _bypasses_the_client(agent, place)]:
        return _cold(f"the commands registered for {', '.join(earlier)} do not ask the warm process", INSTALL)
    folder = RunFolder()
    if not folder.has_owners():
        return _cold("no agent is running our MCP server, which keeps the warm process", level=OK)
    process_id = folder.process_id()
    if not process_id:
        if fault := folder.read(LAST_FAULT):
            return _cold(f"the warm process cannot start: {fault}", "run install.py again")
        return _cold("the warm process is starting", level=OK)
    options = _options_of_a_trial_run()
    if options is None:
        return Finding(_CHECK, OK, f"warm: process {process_id} answers them")
    if "--again" in options:
        return _cold(f"process {process_id} was frozen or ran older code, and is being replaced")
    return _cold(f"process {process_id} is busy, or runs in another container or sandbox")


def _cold(reason: str, fix: str = "", *, level: str = NOTE) -> Finding:
    return Finding(_CHECK, level, f"cold, each in a process of its own: {reason}", fix)


def _bypasses_the_client(agent: Agent, place: Place) -> bool:
    for entries in (project_entries(agent, place), user_entries(agent)):
        commands = " ".join(chain.from_iterable(registered_hooks(entries).values()))
        if "auto-save.py" in commands and "client.sh" not in commands and "relay.sh" not in commands:
            return True
    return False


def _options_of_a_trial_run() -> str | None:
    """Send an empty event. Returns what the client would have given a cold script, or None if it ran none."""
    client, script = (os.path.join(hooks_folder(), name) for name in ("client.sh", "auto-save.py"))
    stand_in = [sys.executable, "-I", "-c", "import sys; print(sys.argv[2:])"]
    result = process.run(["sh", client, *stand_in, script], stdin="{}")
    if result.status == 0 and not result.output:
        return None
    return result.output
