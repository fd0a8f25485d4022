"""Play an agent's part against the real hook commands, in a scratch project with a scratch store."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from cogniz_hooks.agents import DEFAULT_AGENT
from cogniz_hooks.agents.descriptor import describe
from cogniz_hooks.install.commands import Commands, find_sh
from cogniz_hooks.project.registry import store_id_made_from
from cogniz_hooks.sync.launch import UPKEEP_LOCK
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.json_fields import parse_object
from cogniz_hooks.system.lock import Lock
from cogniz_hooks.system.shells import Shell, shell_of

_PROJECT = "demo-shop"
_PASSED_ON = ("PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "TEMP", "LD_LIBRARY_PATH")


@dataclass
class HookAnswer:
    context: str
    notice: str


class ScriptedAgent:
    def __init__(self, commands: dict[str, list[str]], scratch: Path, shell: str) -> None:
        self._shell = shell
        self._commands = commands
        self.project = scratch / _PROJECT
        self.project.mkdir()
        self._environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
            "HOME": str(scratch),
            "USERPROFILE": str(scratch),
            "COGNIZ_HOME": str(scratch / "data"),
            "COGNIZ_PROJECT_ID": _PROJECT,
        }

    def start(self, session: str) -> HookAnswer:
        return self._fire("SessionStart", session, source="startup")

    def prompt(self, session: str, text: str) -> HookAnswer:
        return self._fire("UserPromptSubmit", session, prompt=text)

    def write(self, session: str, name: str, content: str) -> HookAnswer:
        path = self.project / name
        path.write_text(content, encoding="utf-8")
        given = {"file_path": str(path), "content": content}
        return self._fire("PostToolUse", session, tool_name="Write", tool_input=given)

    def stop(self, session: str, answer: str) -> HookAnswer:
        return self._fire("Stop", session, last_assistant_message=answer)

    def _fire(self, event: str, session: str, **fields: object) -> HookAnswer:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.project), **fields}
        done = subprocess.run(
            call_of(self._shell, self._commands[event][0]),
            input=json.dumps(payload).encode(),
            capture_output=True,
            env=self._environment,
            cwd=self.project,
            timeout=60,
        )
        reply = parse_object(done.stdout)
        return HookAnswer(
            reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get("systemMessage", "")
        )


@contextmanager
def scripted_agent(commands: dict[str, list[str]], shell: str = "") -> Iterator[ScriptedAgent]:
    """`shell` is the program that runs the commands: by default, the usual one for their kind."""
    shell = shell or _programs_of(shell_of(commands["SessionStart"][0]))[0]
    with tempfile.TemporaryDirectory(prefix="cogniz-hooks-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        # While this lock is held no worker starts, and so none outlives the folder.
        with Lock(str(scratch / "data" / "projects" / store_id_made_from(_PROJECT) / UPKEEP_LOCK)):
            yield ScriptedAgent(commands, scratch, shell)


def check_save_and_recall(commands: dict[str, list[str]], shell: str = "") -> None:
    answer = "Totals are rounded to whole cents."
    with scripted_agent(commands, shell) as agent:
        replies = [
            agent.prompt("first", "Round the cart total."),
            agent.write("first", "cart.py", "def total(prices):\n    return round(sum(prices), 2)\n"),
            agent.stop("first", answer),
            agent.start("second"),
            agent.prompt("third", "How did we round the cart total?"),
        ]
    if not all(answer in reply.context and "cart.py" in reply.context for reply in replies[-2:]):
        said = "; ".join(dict.fromkeys(reply.notice for reply in replies if reply.notice))
        cause = said or f"they said nothing in {shell or 'their shell'}"
        raise Fault(f"the hooks are registered, but a trial save was not recalled ({cause})")


def rehearse_in(shell: Shell, registered: dict[str, list[str]]) -> None:
    """Claude Code's commands stand for all, as the other agents run the same scripts in the same way.

    `registered` has those that are in its settings, which are tried as they stand if they are for this shell.
    """
    claude = replace(describe(DEFAULT_AGENT), windows_shell=shell)
    commands = {hook.event: [hook.command] for hook in Commands(claude).hooks()}
    commands |= {event: lines for event, lines in registered.items() if shell_of(lines[0]) is shell}
    for program in _programs_of(shell):
        check_save_and_recall(commands, program)


def _programs_of(shell: Shell) -> list[str]:
    """The usual one first. Agents differ in which PowerShell they take, so both count."""
    names = {
        Shell.SH: [find_sh() or "sh"],
        Shell.POWERSHELL: ["pwsh", "powershell"],
        Shell.CMD: ["cmd"],
        Shell.POWERSHELL_OR_CMD: ["pwsh", "powershell", "cmd"],
    }
    programs = [program for name in names[shell] if (program := shutil.which(name))]
    if not programs:
        raise Fault(f"{shell.value} was not found, and an agent needs it to run the hooks")
    return programs


def call_of(program: str, line: str) -> list[str] | str:
    """As the agents start each shell. cmd takes its command line as it is, with no quote escaped."""
    name = Path(program).stem.lower()
    if name == "cmd":
        return f'"{program}" /d /s /c "{line}"'
    if name in ("pwsh", "powershell"):
        return [program, "-NoProfile", "-NonInteractive", "-Command", line]
    return [program, "-c", line]
