"""Play an agent's part against the real hook commands, in a scratch project with a scratch store."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cogniz_hooks.project.registry import store_id_made_from
from cogniz_hooks.sync.launch import UPKEEP_LOCK
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.lock import Lock

_PROJECT = "demo-shop"
_PASSED_ON = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")


@dataclass
class HookAnswer:
    context: str
    notice: str


class ScriptedAgent:
    def __init__(self, commands: dict[str, list[str]], scratch: Path) -> None:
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
            [_shell(), "-c", self._commands[event][0]],
            input=json.dumps(payload).encode(),
            capture_output=True,
            env=self._environment,
            cwd=self.project,
            timeout=60,
        )
        reply = json.loads(done.stdout or "{}")
        return HookAnswer(
            reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get("systemMessage", "")
        )


@contextmanager
def scripted_agent(commands: dict[str, list[str]]) -> Iterator[ScriptedAgent]:
    with tempfile.TemporaryDirectory(prefix="cogniz-hooks-") as folder:
        scratch = Path(folder).resolve()
        # While this lock is held no worker starts, and so none outlives the folder.
        with Lock(str(scratch / "data" / "projects" / store_id_made_from(_PROJECT) / UPKEEP_LOCK)):
            yield ScriptedAgent(commands, scratch)


def check_save_and_recall(commands: dict[str, list[str]]) -> None:
    answer = "Totals are rounded to whole cents."
    with scripted_agent(commands) as agent:
        replies = [
            agent.prompt("first", "Round the cart total."),
            agent.write("first", "cart.py", "def total(prices):\n    return round(sum(prices), 2)\n"),
            agent.stop("first", answer),
            agent.start("second"),
            agent.prompt("third", "How did we round the cart total?"),
        ]
    if not all(answer in reply.context and "cart.py" in reply.context for reply in replies[-2:]):
        said = "; ".join(dict.fromkeys(reply.notice for reply in replies if reply.notice))
        raise Fault(
            f"the hooks are registered, but a trial save was not recalled ({said or 'they said nothing'})"
        )


def _shell() -> str:
    """On Windows, Claude Code runs hooks in the shell that comes with git."""
    beside_git = Path(shutil.which("git") or ".").parent.parent / "bin"
    if shell := shutil.which("sh") or shutil.which("sh", path=str(beside_git)):
        return shell
    raise Fault("no `sh` was found to run the hooks with; on Windows, install Git for Windows")
