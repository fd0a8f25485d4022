"""The tools of Copilot CLI and of Copilot in VS Code. The CLI's hooks give them Claude Code's names."""

import json
import re

from cogniz_hooks.agents.apply_patch import about_to_apply, edits_in
from cogniz_hooks.agents.payloads import (
    answers,
    command_ended,
    mcp_call,
    subagents_report,
    web_search,
    written,
)
from cogniz_hooks.model.event import AboutToAct, Action, Edited, FileRead, Found, ToolCalled
from cogniz_hooks.parsing.error_lines import reports_failure
from cogniz_hooks.system.json_fields import JsonObject, objects_in, parse_object, text_in, texts_in

_SHELLS = ("Bash", "bash", "powershell")
_TERMINALS = ("run_in_terminal", "runTerminalCommand")
_READERS = ("Read", "view", "read_file", "readFile")
_EDITORS = (
    *("Write", "Edit", "create", "edit", "str_replace_editor", "apply_patch"),
    *("create_file", "createFile", "editFiles", "insert_edit_into_file"),
    *("replace_string_in_file", "multi_replace_string_in_file"),
)
_SHELL_STATUS = r"<[^<\n]*with exit code (-?\d+)>\s*$"
_TERMINAL_STATUS = r"Command exited with code (-?\d+)\s*$"
_EDIT_FAILED = ("String replacement failed", "Applying patch failed")


def intention(tool: str, arguments: object) -> list[Action]:
    given = _as_object(arguments)
    if tool in (*_SHELLS, *_TERMINALS):
        return [AboutToAct(command=text_in(given, "command"))]
    if tool not in _EDITORS:
        return []
    if patch := text_in(given, "input"):
        return [about_to_apply(patch)]
    paths = [edit.path for edit in _edits(given) if isinstance(edit, Edited)]
    return [AboutToAct(paths=paths + texts_in(given, "files"))]


def result(tool: str, arguments: object, output: str) -> list[Action]:
    given = _as_object(arguments)
    if tool in _EDITORS and not output.startswith(_EDIT_FAILED):
        return _edits(given)
    if tool in _READERS:
        return [FileRead(_path_in(given))]
    if tool in _SHELLS:
        return _shell_command(text_in(given, "command"), output)
    if tool in _TERMINALS and not given.get("isBackground") and given.get("mode") != "async":
        return _terminal_command(text_in(given, "command"), output)
    if tool in ("WebFetch", "web_fetch", "fetch_webpage"):
        return [Found(f"on {text_in(given, 'url') or ' '.join(texts_in(given, 'urls'))}", output)]
    if tool in ("WebSearch", "web_search"):
        return [web_search(given, output)]
    if tool in ("Agent", "task", "runSubagent") and given.get("mode") != "background":
        return [subagents_report(output)]
    if tool in ("AskUserQuestion", "ask_user") and output.startswith(("User selected: ", "User responded: ")):
        return answers([(text_in(given, "question") or text_in(given, "message"), output.partition(": ")[2])])
    if "-" in tool or tool.startswith("mcp_"):  # The CLI joins a server's name to its tool's with a dash.
        return [mcp_call(tool, given)]
    return []


def _as_object(arguments: object) -> JsonObject:
    """They may come as JSON in a string, and a patch comes as it is."""
    if isinstance(arguments, str):
        return parse_object(arguments) or {"input": arguments}
    return arguments if isinstance(arguments, dict) else {}


def _path_in(given: JsonObject) -> str:
    return text_in(given, "path") or text_in(given, "filePath")


def _edits(given: JsonObject) -> list[Action]:
    """Told apart by their arguments, since the CLI's hooks call several tools Edit."""
    path = _path_in(given)
    if patch := text_in(given, "input"):
        return edits_in(patch)
    if "replacements" in given:
        return [_replacement(each) for each in objects_in(given, "replacements")]
    if "file_text" in given or "content" in given:
        return [written(path, text_in(given, "file_text") or text_in(given, "content"))]
    if given.get("command") == "view":
        return [FileRead(path)]
    if path:
        return [_replacement(given)]
    return [ToolCalled(json.dumps(given, ensure_ascii=False))]  # git is asked what it changed.


def _replacement(given: JsonObject) -> Edited:
    old = text_in(given, "old_str") or text_in(given, "oldString")
    new = text_in(given, "new_str") or text_in(given, "newString")
    return Edited.of_parts(_path_in(given), [(old, new)])


def _shell_command(command: str, output: str) -> list[Action]:
    """One that fails is still a tool's success. Without an exit code, it is still running."""
    status = re.search(_SHELL_STATUS, output)
    if not status:
        return []
    return [command_ended(command, output[: status.start()], int(status[1]))]


def _terminal_command(command: str, output: str) -> list[Action]:
    """VS Code names the exit code only of a failure, and only where the terminal tells it."""
    if status := re.search(_TERMINAL_STATUS, output):
        return [command_ended(command, output[: status.start()], int(status[1]))]
    if not output:  # Its transcripts may leave the output out.
        return []
    return [command_ended(command, output, 1 if reports_failure(command, output) else 0)]
