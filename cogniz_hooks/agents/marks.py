"""What sets a payload apart from the bare form of Claude Code's, which most agents have copied."""

import os

from cogniz_hooks.system.json_fields import JsonObject, text_in

_MARKS = ("timestamp", "turn_id", "conversation_id", "agent", "client", "client_type", "version")
# All that a payload may hold which names neither its event nor its session.
_BARE_FIELDS = {"cwd", "prompt", "source", "tool_name", "tool_input", "tool_response", "transcript_path"}


def is_unmarked(payload: JsonObject) -> bool:
    if marked_fields(payload) or transcript_folders(payload):
        return False
    if "hook_event_name" in payload or "session_id" in payload:
        return not text_in(payload, "hook_event_name")[:1].islower()
    return _BARE_FIELDS.issuperset(payload)


def marked_fields(payload: JsonObject) -> list[str]:
    """Claude Code names neither itself nor its version, and writes no field in camelCase."""
    return [name for name in payload if name in _MARKS or name.endswith("_version") or name != name.lower()]


def transcript_of(payload: JsonObject) -> str:
    """With forward slashes on every system, and with `~` for the home folder."""
    home = os.path.expanduser("~").replace("\\", "/")
    path = text_in(payload, "transcript_path").replace("\\", "/")
    if path.startswith(f"{home}/"):
        return "~" + path.removeprefix(home)
    return path


def transcript_folders(payload: JsonObject) -> list[str]:
    """The hidden folders that its transcript is in, such as `.codex`."""
    folders = transcript_of(payload).split("/")[:-1]
    return [name for name in folders if name.startswith(".") and name.strip(".")]


def has_a_chat_file(payload: JsonObject) -> bool:
    """Gemini CLI and its forks name one in every payload, or nothing if the session is not recorded."""
    return "/chats/" in transcript_of(payload) or payload.get("transcript_path") == ""
