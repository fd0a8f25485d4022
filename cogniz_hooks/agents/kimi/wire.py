"""Kimi's Stop event lacks the answer, which is at the end of the session's log."""

from __future__ import annotations

import os

from cogniz_hooks.agents.fields import last_lines, object_in, text_in
from cogniz_hooks.light import from_json
from cogniz_hooks.system.files import names_in

_END_BYTES = 2_000_000


def user_folder() -> str:
    return os.environ.get("KIMI_CODE_HOME") or os.path.expanduser(os.path.join("~", ".kimi-code"))


def last_answer(session: str) -> str:
    """Empty if the log has not got that far. The worker then reads it later."""
    sessions = os.path.join(user_folder(), "sessions")
    folders = (os.path.join(sessions, name) for name in names_in(sessions))
    folder = next((each for each in folders if session in names_in(each)), "")
    texts: list[str] = []
    for line in (
        last_lines(os.path.join(folder, session, "agents", "main", "wire.jsonl"), _END_BYTES)
        if folder
        else ()
    ):
        if line.startswith((b'{"type":"turn.ended"', b'{"type":"turn.prompt"')):
            break
        try:
            row = from_json(line.decode("utf-8", "replace")) if b'"context.append_loop_event"' in line else {}
        except ValueError:
            continue
        event = object_in(row, "event") if isinstance(row, dict) else {}
        if event.get("type") in ("step.begin", "tool.call"):
            return "".join(reversed(texts)) if event["type"] == "step.begin" else ""
        texts.append(text_in(object_in(event, "part"), "text"))
    return ""
