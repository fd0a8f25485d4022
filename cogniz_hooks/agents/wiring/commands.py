"""The commands that get registered, and the events that hooks.json lists for them."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from cogniz_hooks.config.paths import bundled

SCRIPTS = ("session-start", "search-memories", "auto-save")
SERVER_NAME = "cogniz-hooks"

_SCRIPT = re.compile("|".join(SCRIPTS))
# Marks a command as ours wherever the clone was, so that a moved one is replaced and not doubled.
_OUR_COMMAND = re.compile(rf" -X utf8 .*hooks/({_SCRIPT.pattern})\.py.* --agent \w+ ")
_GONE = {"systemMessage": "cogniz-hooks cannot start, so nothing is remembered. Run its install.py again."}

Groups = dict[str, list[dict[str, Any]]]


def hook_arguments(agent: str, script: str, flags: list[str]) -> list[str]:
    return [*_python(), Path(bundled("hooks", f"{script}.py")).as_posix(), "--agent", agent, *flags]


def server_arguments(agent: str, flags: list[str]) -> list[str]:
    return [*_python(), "-m", "cogniz_hooks", "mcp", "--agent", agent, *flags]


def server_entry(agent: str, flags: list[str]) -> dict[str, Any]:
    command, *args = server_arguments(agent, flags)
    return {"command": command, "args": args}


def hook_groups(
    agent: str, flags: list[str], events: dict[str, tuple[str, str]] | None = None, *, timeout_unit: int = 1
) -> Groups:
    """hooks.json, with absolute commands that cannot fail.

    `events` picks those that another agent has, and gives its own name and matcher for each.
    """
    listed: Groups = json.loads(Path(bundled("hooks.json")).read_bytes())["hooks"]
    groups: Groups = {}
    for event, (group,) in listed.items():
        if events is not None and event not in events:
            continue
        name, matcher = events[event] if events else (event, group.get("matcher", ""))
        (handler,) = group["hooks"]
        command = shlex.join(hook_arguments(agent, _SCRIPT.findall(handler["command"])[0], flags))
        # User-level hooks that act only in some projects must stay silent in the others.
        otherwise = (
            f"echo {shlex.quote(json.dumps(_GONE))}" if event == "SessionStart" and not flags else "true"
        )
        handler |= {
            "command": f"{command} 2>/dev/null || {otherwise}",
            "timeout": handler["timeout"] * timeout_unit,
        }
        groups[name] = [({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}]
    return groups


def is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OUR_COMMAND.search(str(handler.get("command"))))


def _python() -> list[str]:
    return [Path(sys.executable).as_posix(), "-I", "-X", "utf8"]
