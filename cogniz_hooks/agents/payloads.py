"""What the adapters share: the actions that every agent's tools come to, and the shape of a reply."""

import json
import os
import re
import time
from collections.abc import Iterable

from cogniz_hooks.model.event import (
    Action,
    CommandFailed,
    CommandPassed,
    Edited,
    Event,
    Found,
    SessionEnded,
    Steered,
    ToolCalled,
)
from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.error_lines import reports_failure
from cogniz_hooks.system.json_fields import JsonObject, objects_in, text_in
from cogniz_hooks.system.text import one_line

_ID_LENGTH = 200
# In the name of an MCP tool, these say that it changes no file.
_READING_WORDS = "browser cogniz fetch find get list query read search view"
_WRITING_WORDS = "create delete edit insert move rename replace write"


def id_in(data: object, name: str) -> str:
    return text_in(data, name)[:_ID_LENGTH].encode("utf-8", "replace").decode()


def joined_text(blocks: Iterable[JsonObject]) -> str:
    texts = [text_in(block, "text") for block in blocks]
    return "\n".join(text for text in texts if text)


def content_in(data: object, name: str) -> str:
    """The text of a field that may be a string or a list of blocks."""
    return text_in(data, name) or joined_text(objects_in(data, name))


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


def subagents_report(text: str) -> Found:
    return Found("by a subagent", text, is_a_report=True)


def web_search(given: JsonObject, text: str) -> Found:
    return Found(f"by a web search for {text_in(given, 'query')}", text)


def mcp_call(tool: str, given: JsonObject) -> Action:
    words = set(re.findall(r"[a-z]+", re.sub(r"(?=[A-Z])", " ", tool).lower()))
    if words.intersection(_READING_WORDS.split()) and not words.intersection(_WRITING_WORDS.split()):
        return Action()
    # Unescaped, so that a word at the start of a line stays a word.
    return ToolCalled(re.sub(r"\\[nrt]", " ", json.dumps(given, ensure_ascii=False)))


def rejection(tool: str, words: str) -> Action:
    if not words.strip():
        return Action()
    return Steered(f"{words.strip()} (on rejecting {tool or 'a tool call'})")


def answers(pairs: Iterable[tuple[str, object]]) -> list[Action]:
    """Of questions, each with the user's answer, which may be a list of choices."""
    actions: list[Action] = []
    for question, answer in pairs:
        if isinstance(answer, list):
            answer = ", ".join(map(str, answer))
        if isinstance(answer, str) and answer.strip():
            choice = answer.replace(" (Recommended)", "").strip()
            actions.append(Steered(f"{choice} (in answer to: {one_line(question)})"))
    return actions


def live_events(actions: list[Action], agent: str, name: str, payload: JsonObject) -> list[Event]:
    """At least one."""
    session = id_in(payload, "session_id") or "unknown"
    cwd = text_in(payload, "cwd") or os.getcwd()
    return [Event(action, agent, session, time.time(), cwd, name=name) for action in actions or [Action()]]


def hook_output(event: Event, context: str, notice: str) -> str:
    """The shape that Claude Code, Codex and Gemini all take. Codex drops a reply with any other key."""
    output: JsonObject = {}
    if context:
        output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
    if notice and not isinstance(event.action, SessionEnded):
        output["systemMessage"] = notice
    if not output:
        return ""
    return json.dumps(output)


def denial(event: Event, reason: str) -> str:
    """Claude Code's shape for refusing a call, which others take too. We never print its opposite."""
    decision = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": decision})


def first_present(folder: str, *names: str) -> list[str]:
    """For an agent that reads one of these files, and passes over the rest."""
    paths = [os.path.join(folder, name) for name in names]
    return [path for path in paths if os.path.isfile(path)][:1]


def last_lines(path: str, size: int) -> list[bytes]:
    """The end of an agent's transcript, last line first. Empty if it cannot be read."""
    if not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - size, 0))
            return file.read(size).split(b"\n")[::-1]
    except OSError:
        return []
