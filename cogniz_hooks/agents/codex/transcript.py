"""Read a Codex transcript as the events that the hooks would have been sent.

Newer versions write each thing that happened as an `item_completed`. Older ones have a row type for each,
and tell of some commands only in what was sent to the model.
"""

import re
import shlex
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.apply_patch import MOST_FILES, edits_in, of_hunks
from cogniz_hooks.agents.codex import NAME, typed
from cogniz_hooks.agents.payloads import answers, command_ended, content_in, id_in, subagents_report, written
from cogniz_hooks.agents.transcripts import Events, first_row, moment_of, rows_holding
from cogniz_hooks.model.event import Action, Answered, Event, Prompted
from cogniz_hooks.system.file_uris import path_of_uri
from cogniz_hooks.system.json_fields import (
    JsonObject,
    field_in,
    object_in,
    objects_in,
    parse_object,
    text_in,
    texts_in,
)

_SHELLS = ("exec_command", "shell", "shell_command")
_NOTIFICATION = "<subagent_notification>"


def about(path: Path) -> JsonObject:
    """The session's id, folder, source and git state."""
    return object_in(first_row(path), "payload")


def events(file: BinaryIO, path: Path) -> Events:
    session = about(path)
    reader = _Reader()
    for offset, row in rows_holding(file, b'"event_msg"', b'"response_item"'):
        payload = object_in(row, "payload")
        cwd = text_in(object_in(payload, "item") or payload, "cwd") or text_in(session, "cwd")
        if cwd.startswith("file:///"):
            cwd = path_of_uri(cwd)
        for action in reader.read(offset, payload):
            event = Event(
                action,
                agent=NAME,
                session=id_in(session, "id") or path.stem,
                turn=reader.turn,
                at=moment_of(row.get("timestamp")),
                cwd=cwd,
                branch=text_in(object_in(session, "git"), "branch"),
            )
            yield reader.turn_offset, event


class _Reader:
    def __init__(self) -> None:
        self.turn = ""
        self.turn_offset = 0
        self._has_turn_ids = False
        self._calls: dict[str, JsonObject] = {}  # Those that await their output.
        self._finished: set[str] = set()  # A call's end may be told in several rows.
        self._running: dict[str, JsonObject] = {}  # The calls of commands that outlasted their wait.

    def read(self, offset: int, payload: JsonObject) -> list[Action]:
        item = object_in(payload, "item") if payload.get("type") == "item_completed" else payload
        kind = item.get("type")
        if kind == "task_started" and id_in(item, "turn_id"):
            self.turn, self.turn_offset, self._has_turn_ids = id_in(item, "turn_id"), offset, True
        elif kind in ("UserMessage", "user_message"):
            self._note_message(offset, id_in(payload, "turn_id"), id_in(item, "id"))
            return [Prompted(typed(content_in(item, "content") or text_in(item, "message")))]
        elif kind == "agent_message" and not self._has_turn_ids:
            return [Answered(text_in(item, "message"), is_certain=False)]
        elif kind == "task_complete":
            return [Answered(text_in(item, "last_agent_message"))]
        elif kind in ("function_call", "custom_tool_call"):
            self._calls[text_in(item, "call_id")] = item
        elif kind in ("function_call_output", "custom_tool_call_output"):
            return self._output(self._calls.pop(text_in(item, "call_id"), {}), content_in(item, "output"))
        elif kind in ("CommandExecution", "exec_command_end"):
            output = text_in(item, "aggregated_output")
            return self._once(item, [command_ended(_command_line(item), output, item.get("exit_code"))])
        elif kind in ("FileChange", "patch_apply_end"):
            return self._once(item, _edits(item))
        elif kind == "message" and (text := content_in(item, "content")).startswith(_NOTIFICATION):
            notification = parse_object(text.removeprefix(_NOTIFICATION).rpartition("</")[0])
            return [subagents_report(text_in(notification.get("status"), "completed"))]
        return []

    def _note_message(self, offset: int, turn: str, message_id: str) -> None:
        """A message keeps the id of the turn under way, if it was typed during one."""
        if not turn and not self._has_turn_ids:
            turn = message_id or f"at {offset}"
        if turn and turn != self.turn:
            self.turn, self.turn_offset = turn, offset

    def _once(self, call: JsonObject, actions: list[Action]) -> list[Action]:
        call_id = text_in(call, "call_id") or text_in(call, "id")
        if call_id in self._finished:
            return []
        if call_id:
            self._finished.add(call_id)
        return actions

    def _output(self, call: JsonObject, output: str) -> list[Action]:
        tool, given = call.get("name"), parse_object(text_in(call, "arguments"))
        if tool == "write_stdin":
            return self._command(self._running.pop(str(given.get("session_id")), {}), output)
        if tool in _SHELLS:
            return self._command(call, output)
        if tool == "apply_patch" and "Success. Updated" in output:
            return self._once(call, edits_in(text_in(call, "input") or text_in(given, "input")))
        if tool == "request_user_input":
            return _answers(objects_in(given, "questions"), object_in(parse_object(output), "answers"))
        if tool == "wait_agent":
            states = object_in(parse_object(output), "status").values()
            return [subagents_report(text_in(state, "completed")) for state in states]
        return []

    def _command(self, call: JsonObject, output: str) -> list[Action]:
        header, _, text = output.partition("\nOutput:\n")
        if running := re.search(r"(?m)^Process running with session ID (\d+)", header):
            self._running[running[1]] = call
            return []
        if ended := re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})$", header):
            status = int(ended[1])
        else:
            result = parse_object(output)
            text, status = text_in(result, "output"), field_in(result.get("metadata"), "exit_code")
        if status is None:
            return []
        command = _command_line(parse_object(text_in(call, "arguments")))
        return self._once(call, [command_ended(command, text, status)])


def _command_line(fields: JsonObject) -> str:
    words = texts_in(fields, "command")
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return words[2]
    return shlex.join(words) or text_in(fields, "command") or text_in(fields, "cmd")


def _edits(item: JsonObject) -> list[Action]:
    if item.get("status") != "completed" and not item.get("success"):
        return []
    edits: list[Action] = []
    for path, change in list(object_in(item, "changes").items())[:MOST_FILES]:
        if text_in(change, "type") == "add":
            edits.append(written(path, text_in(change, "content")))
        else:
            edits.append(
                of_hunks(text_in(change, "move_path") or path, text_in(change, "unified_diff").split("\n"))
            )
    return edits


def _answers(questions: list[JsonObject], given_answers: JsonObject) -> list[Action]:
    pairs = []
    for question in questions:
        if not question.get("isSecret"):
            choices = texts_in(given_answers.get(text_in(question, "id")), "answers")
            pairs.append(
                (text_in(question, "question"), [each.removeprefix("user_note: ") for each in choices])
            )
    return answers(pairs)
