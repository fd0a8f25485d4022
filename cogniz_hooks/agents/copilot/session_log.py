"""The end of a session's log, which has the answer that Stop lacks. The CLI and VS Code write it alike."""

import os
import time

from cogniz_hooks.agents.payloads import last_lines
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in

AGENT_NAME = "copilot"

_END_BYTES = 1_000_000
_LOG_DELAY = 3.0  # The most seconds to wait for the CLI, which writes its log in the background.
_NOT_THE_USERS = ("<system_notification>", "<system_reminder>", "[Terminal ")


def typed(message: str) -> str:
    if message.lstrip().startswith(_NOT_THE_USERS):
        return ""
    return message


def answer_in(row: JsonObject) -> str:
    """Of an assistant's message. What it says while calling a tool is no answer."""
    message = object_in(row, "data")
    if message.get("toolRequests"):
        return ""
    return text_in(message, "content")


def last_answer(path: str) -> str:
    for line in last_lines(path, _END_BYTES):
        if b'.message"' not in line or (row := parse_object(line)).get("agentId"):
            continue
        if row.get("type") == "assistant.message":
            return answer_in(row)
        if row.get("type") == "user.message":
            break
    return ""


def wait_until_written(path: str, timestamp: str) -> None:
    """Until the log has reached the time of an event. Its ISO times are all in UTC, and so sort as text."""
    deadline = time.monotonic() + _LOG_DELAY
    while os.path.isdir(os.path.dirname(path)) and _newest_time(path) < timestamp:
        if time.monotonic() > deadline:
            return
        time.sleep(0.02)


def _newest_time(path: str) -> str:
    for line in last_lines(path, _END_BYTES):
        if timestamp := text_in(parse_object(line), "timestamp"):
            return timestamp
    return ""
