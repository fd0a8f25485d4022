"""What Cursor's hooks and its transcripts have in common: edits, and the agent's answer."""

from cogniz_hooks.agents.apply_patch import edits_in
from cogniz_hooks.agents.payloads import joined_text, last_lines, written
from cogniz_hooks.model.event import Action, Edited
from cogniz_hooks.system.json_fields import JsonObject, object_in, objects_in, parse_object, text_in

_END_BYTES = 1_000_000


def path_in(given: object) -> str:
    return text_in(given, "file_path") or text_in(given, "path")


def edits(tool: str, given: object) -> list[Action]:
    if tool == "ApplyPatch" and isinstance(given, str):
        return edits_in(given)
    if tool not in ("Write", "StrReplace") or not isinstance(given, dict):
        return []
    if "new_string" in given:
        return [replacements(path_in(given), [given])]
    return [written(path_in(given), text_in(given, "content") or text_in(given, "contents"))]


def replacements(path: str, changes: list[JsonObject]) -> Edited:
    replaced = [(text_in(change, "old_string"), text_in(change, "new_string")) for change in changes]
    return Edited.of_parts(path, replaced)


def blocks_in(row: JsonObject) -> list[JsonObject]:
    return objects_in(object_in(row, "message"), "content")


def answer_in(row: JsonObject) -> str:
    """What the agent says while calling a tool is no answer."""
    blocks = blocks_in(row)
    if row.get("role") != "assistant" or any(block.get("type") == "tool_use" for block in blocks):
        return ""
    return joined_text(blocks)


def last_answer(transcript: str) -> str:
    for line in last_lines(transcript, _END_BYTES):
        row = parse_object(line)
        if "role" in row:
            return answer_in(row)
    return ""
