"""Read a Claude Code transcript as the events that the hooks would have been sent, and those they miss."""

import re
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.claude import NAME, tool_failure, tool_result, words
from cogniz_hooks.agents.payloads import content_in, id_in
from cogniz_hooks.agents.transcripts import (
    Events,
    Subagent,
    first_row,
    moment_of,
    rows_holding,
    subagent_in,
    with_subagents,
)
from cogniz_hooks.model.event import Action, Answered, Event, Prompted, Steered
from cogniz_hooks.system.json_fields import JsonObject, field_in, object_in, objects_in, text_in
from cogniz_hooks.system.text import digest

SUBAGENT_PREFIX = "agent-"

_MARKS = (b'"user"', b'"assistant"', b'"queue-operation"', b'"queued_command"', b'"turn_duration"')
_MOST_OPEN_CALLS = 200
_MOST_ANSWER_BLOCKS = 20


def starting_folder(path: Path) -> str:
    return text_in(first_row(path, b'"cwd"'), "cwd")


def events(file: BinaryIO, path: Path) -> Events:
    return with_subagents(_own_events(file, path), _subagents(path))


def _own_events(file: BinaryIO, path: Path) -> Events:
    reader = _Reader(path.stem)
    for offset, row in rows_holding(file, *_MARKS):
        yield from reader.read(offset, row)
    yield from reader.hand_over_queue()


def _subagents(path: Path) -> list[Subagent]:
    """Their files are in a folder named after the session, or in older versions beside it."""
    paths = list(path.with_suffix("").glob(f"subagents/**/{SUBAGENT_PREFIX}*.jsonl"))
    paths += [
        each for each in path.parent.glob(f"{SUBAGENT_PREFIX}*.jsonl") if _session_of(each) == path.stem
    ]
    return [
        subagent_in(each, first_row(each, b'"timestamp"').get("timestamp"), _own_events) for each in paths
    ]


@lru_cache(maxsize=10_000)
def _session_of(path: Path) -> str:
    return text_in(first_row(path), "sessionId")


class _Reader:
    def __init__(self, session: str) -> None:
        self._session = session
        self._turn = ""
        self._offset = 0
        self._place: JsonObject = {}  # The last row that told the folder and the branch.
        self._calls: dict[str, JsonObject] = {}
        self._answer: list[str] = []
        self._is_answer_certain = False
        # A slash command, with its offset. It begins a turn only if the model then works on it.
        self._command: tuple[int, JsonObject] | None = None
        self._queued: list[JsonObject] = []
        self._unqueued: list[JsonObject] = []  # Taken from the queue, and about to reach the model.

    def read(self, offset: int, row: JsonObject) -> Events:
        self._offset = offset
        if row.get("cwd") and not row.get("isSidechain"):
            self._place = row
        kind = row.get("type")
        if row.get("isMeta") or row.get("isCompactSummary") or row.get("isApiErrorMessage"):
            return
        if kind == "progress":  # A subagent's row, inside one of the session's.
            yield from self._tool_use(row | object_in(object_in(row, "data"), "message"))
        elif row.get("isSidechain"):
            yield from self._tool_use(row)
        elif kind == "assistant":
            yield from self._assistant(row)
        elif kind == "user":
            yield from self._user(row)
        elif kind == "queue-operation":
            self._queue_operation(row)
        elif kind == "attachment":
            yield from self._attachment(row)
        elif row.get("subtype") == "turn_duration" and self._answer:
            yield self._answered(row, is_certain=True)

    def hand_over_queue(self) -> Events:
        """Older versions tell of a message typed during a turn only in the log of their queue."""
        for row in self._unqueued:
            yield from self._mid_turn(content_in(row, "content"), row)
        self._unqueued = []

    def _assistant(self, row: JsonObject) -> Events:
        message = object_in(row, "message")
        if message.get("model") == "<synthetic>":
            return
        if self._command:
            yield from self._begin(*self._command)
        yield from self.hand_over_queue()
        for block in _blocks(row):
            if block.get("type") == "tool_use" and self._answer:
                self._answer = []
                yield self._answered(row, is_certain=False)
            elif block.get("type") == "text" and message.get("stop_reason") != "tool_use":
                self._answer = [*self._answer[-_MOST_ANSWER_BLOCKS:], text_in(block, "text")]
                yield self._answered(row, is_certain=message.get("stop_reason") == "end_turn")
        yield from self._tool_use(row)

    def _user(self, row: JsonObject) -> Events:
        blocks = _blocks(row)
        if any(block.get("type") == "tool_result" for block in blocks):
            yield from self._tool_use(row)
            return
        is_interrupted = any(text_in(block, "text").startswith(words.INTERRUPTED) for block in blocks)
        if is_interrupted and not self._is_answer_certain:
            self._answer = []
            yield self._answered(row, is_certain=False)
        text = _message_of(row)
        if not text:
            return
        self._drop_from_queue(text, text_in(row, "timestamp"))
        if words.is_command(text) or text.startswith("<bash-input>"):
            self._command = self._offset, row
            yield self._event(Action(), row)
        else:
            yield from self._begin(self._offset, row)

    def _begin(self, offset: int, row: JsonObject) -> Events:
        self._command = None
        # A fork gives the rows that it copies a new promptId, but leaves their turnPromptId.
        key = id_in(row, "turnPromptId") or id_in(row, "promptId") or id_in(row, "uuid")
        key = key or f"{self._session}:{offset}"
        if key != self._turn:
            self._turn, self._answer, self._is_answer_certain = key, [], False
        text = _message_of(row)
        _, event = self._event(Prompted(_typed(text, row)), row)
        yield offset, event
        for report in words.report_in(text):
            yield self._event(report, row)

    def _queue_operation(self, row: JsonObject) -> None:
        """`remove` hands what waits to the running turn. After `dequeue` it comes as an ordinary prompt."""
        operation, text = row.get("operation"), content_in(row, "content")
        is_slash_command = re.match(r"/[\w:-]+(\s|$)", text)
        if operation == "enqueue" and text and not is_slash_command:
            self._queued.append(row)
        elif operation == "remove":
            removed = [each for each in self._queued if text in ("", content_in(each, "content"))]
            if row.get("reason") in (None, "absorbed_mid_turn"):
                self._unqueued += removed
            self._queued = [each for each in self._queued if each not in removed]
        elif operation == "popAll":  # The user took it back to edit it.
            self._queued = []

    def _drop_from_queue(self, text: str, sent_at: str) -> None:
        others = [row for row in self._queued if content_in(row, "content").strip() not in text]
        if others == self._queued and words.typed(text) and not words.is_command(text):
            # What waited until then has been sent in other words. Rows are not always in order of time.
            others = [row for row in others if text_in(row, "timestamp") > sent_at]
        self._queued = others
        self._unqueued = [row for row in self._unqueued if content_in(row, "content").strip() not in text]

    def _attachment(self, row: JsonObject) -> Events:
        attachment = object_in(row, "attachment")
        if attachment.get("type") == "queued_command":
            self._unqueued = []  # This version says itself what reached the model.
            yield from self._mid_turn(content_in(attachment, "prompt"), row | attachment)

    def _mid_turn(self, text: str, row: JsonObject) -> Events:
        for action in words.report_in(text) or [Steered(_typed(text, row))]:
            yield self._event(action, row)

    def _tool_use(self, row: JsonObject) -> Events:
        for block in _blocks(row):
            if block.get("type") == "tool_use":
                self._calls[text_in(block, "id")] = block
                if len(self._calls) > _MOST_OPEN_CALLS:
                    del self._calls[next(iter(self._calls))]
            elif block.get("type") == "tool_result":
                call = self._calls.pop(text_in(block, "tool_use_id"), {})
                for number, action in enumerate(_outcome(call, block, row)):
                    offset, event = self._event(action, row)
                    event.call = digest(call.get("id"), call.get("input"), number)
                    yield offset, event

    def _answered(self, row: JsonObject, *, is_certain: bool) -> tuple[int, Event]:
        self._is_answer_certain = is_certain
        return self._event(Answered("\n\n".join(self._answer), is_certain), row)

    def _event(self, action: Action, row: JsonObject) -> tuple[int, Event]:
        place = row if row.get("cwd") else self._place
        branch = text_in(place, "gitBranch")
        return self._offset, Event(
            action,
            agent=NAME,
            session=id_in(row, "sessionId") or self._session,
            turn=self._turn,
            at=moment_of(row.get("timestamp")),
            cwd=text_in(place, "cwd"),
            branch="" if branch == "HEAD" else branch,
        )


def _blocks(row: JsonObject) -> list[JsonObject]:
    message = object_in(row, "message")
    return objects_in(message, "content") or [{"type": "text", "text": text_in(message, "content")}]


def _message_of(row: JsonObject) -> str:
    texts = [words.without_asides(text_in(block, "text")) for block in _blocks(row)]
    return "\n".join(text for text in texts if text).strip()


def _typed(text: str, row: JsonObject) -> str:
    """Newer versions say where a message came from."""
    if row.get("isMeta") or row.get("promptSource") == "system":
        return ""
    if field_in(row.get("origin"), "kind") not in (None, "human") or row.get("commandMode") not in (
        None,
        "prompt",
    ):
        return ""
    return words.typed(text)


def _outcome(call: JsonObject, result: JsonObject, row: JsonObject) -> list[Action]:
    tool, given, text = text_in(call, "name"), object_in(call, "input"), content_in(result, "content")
    if not result.get("is_error"):
        # A subagent's rows have only the text that its model was given.
        return tool_result(tool, given, object_in(row, "toolUseResult") or {"stdout": text})
    if text.startswith("Exit code"):
        return tool_failure(tool, given, text)
    # Any other error is of a call that never ran to its end. An editor passes on the user's words bare.
    is_by_the_user = text_in(row.get("permissionDecision"), "source").startswith("user")
    return words.rejection_in(tool, text, may_be_bare=is_by_the_user and bool(row.get("holdsPersonsWords")))
