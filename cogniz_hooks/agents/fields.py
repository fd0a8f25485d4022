"""What the adapters share. In an agent's JSON, any field may be missing or of another type."""

from __future__ import annotations

import json
import os
import time
from typing import TYPE_CHECKING

from cogniz_hooks.model.event import Action, CommandFailed, CommandPassed, Edited, Event, SessionEnded
from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.error_lines import reports_failure

if TYPE_CHECKING:
    from typing import Any


def text_in(data: dict[str, Any], name: str) -> str:
    value = data.get(name)
    return value if isinstance(value, str) else ""


def object_in(data: dict[str, Any], name: str) -> dict[str, Any]:
    value = data.get(name)
    return value if isinstance(value, dict) else {}


def objects_in(data: dict[str, Any], name: str) -> list[dict[str, Any]]:
    value = data.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def id_in(data: dict[str, Any], name: str) -> str:
    return text_in(data, name)[:200].encode("utf-8", "replace").decode()


def apparent_success(command: str, output: str) -> Action:
    """Agents often pipe a test run into `tail`, whose exit status says nothing about the tests."""
    if shell.hides_its_status(command) and reports_failure(command, output):
        return CommandFailed(command, output)
    return CommandPassed(command)


def command_ended(command: str, output: str, status: object) -> Action:
    if not command or not isinstance(status, int):
        return Action()
    # grep exits with 1 when it finds nothing, also at the end of a pipe.
    may_be_a_search = not shell.working_stages(command) or shell.stages(command)[-1][0] in ("grep", "rg")
    found_nothing = status == 1 and may_be_a_search and output.strip() in ("", "Exit code 1")
    if status == 0 or found_nothing:
        return apparent_success(command, output.removeprefix("Exit code 1"))
    return CommandFailed(command, output)


def written(path: str, content: str, before: str = "") -> Edited:
    return Edited(path, before, content, len(content))


def joined_text(blocks: list[dict[str, Any]]) -> str:
    return "\n".join(filter(None, (text_in(block, "text") for block in blocks)))


def live_event(action: Action, agent: str, name: str, payload: dict[str, Any]) -> Event:
    return Event(
        action,
        agent=agent,
        session=id_in(payload, "session_id") or "unknown",
        at=time.time(),
        cwd=text_in(payload, "cwd") or os.getcwd(),
        name=name,
    )


def hook_output(event: Event, context: str, notice: str) -> str:
    """The shape that Claude Code, Codex and Gemini all take. Codex drops a reply with any other key."""
    output: dict[str, object] = {}
    if context:
        output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
    if notice and not isinstance(event.action, SessionEnded):
        output["systemMessage"] = notice
    return json.dumps(output) if output else ""


def last_lines(path: str, size: int) -> list[bytes]:
    """The end of an agent's transcript, last line first. Empty if it cannot be read."""
    try:
        if not os.path.isfile(path):
            return []
        with open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - size, 0))
            return file.read(size).split(b"\n")[::-1]
    except OSError:
        return []


def object_on(line: bytes) -> dict[str, Any]:
    """Empty for anything else, such as a line that was cut."""
    try:
        row = json.loads(line.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return {}
    return row if isinstance(row, dict) else {}
