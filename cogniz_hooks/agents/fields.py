"""Read an agent's JSON, where any field may be missing or of another type."""

from __future__ import annotations

from cogniz_hooks.event import Action, CommandFailed, CommandPassed

TYPE_CHECKING = False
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
    from cogniz_hooks import shell

    if shell.hides_its_status(command) and shell.working_stages(command):
        from cogniz_hooks.diagnostics import reports_failure

        if reports_failure(output):
            return CommandFailed(command, output)
    return CommandPassed(command)
