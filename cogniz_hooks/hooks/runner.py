"""The boundary of a hook process: it owns stdin and stdout, and exits 0 whatever happens."""

from __future__ import annotations

import gc

gc.disable()  # The process is over in milliseconds, and collections during the imports would add one.

import json
import os
import sys

from cogniz_hooks import agents
from cogniz_hooks.hooks.dispatch import dispatch
from cogniz_hooks.hooks.reply import Reply
from cogniz_hooks.model.event import Event
from cogniz_hooks.system.process import restart_if_ascii
from cogniz_hooks.system.text import digest

MAX_PAYLOAD_BYTES = 16_000_000

_DEFAULT_EVENTS = {
    "session-start": "SessionStart",
    "search-memories": "UserPromptSubmit",
    "auto-save": "PostToolUse",
}


def run(hook: str) -> None:
    try:
        restart_if_ascii()
        sys.stdout.buffer.write(_respond(hook).encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # Everything is on disk, and tidying up the interpreter takes a tenth of the run.


def _respond(hook: str) -> str:
    options = sys.argv[1:]
    agent = agents.load(
        options[options.index("--agent") + 1] if "--agent" in options else agents.DEFAULT_AGENT
    )
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        while sys.stdin.buffer.read(1 << 20):  # An agent may take a closed pipe for a failed hook.
            pass
        notice = f"cogniz-hooks: an event of over {MAX_PAYLOAD_BYTES // 1_000_000} MB was not saved"
        return agent.reply(agent.events_of({}, _DEFAULT_EVENTS[hook])[0], "", notice)
    text = data.decode("utf-8", "replace").removeprefix("\ufeff")
    payload = json.loads(text)
    if not payload or not isinstance(payload, dict):
        return ""
    events = agent.events_of(payload, _DEFAULT_EVENTS[hook])
    if agents.INSTALLED_ONLY in options and not _is_installed(events[0]):
        return ""
    reply, fingerprint = Reply(hook, events[0]), digest(text)
    for event in events:
        event.fingerprint = fingerprint
        dispatch(event, reply)
    return agent.reply(events[0], reply.context, reply.notice())


def _is_installed(event: Event) -> bool:
    from cogniz_hooks.project.installed import is_installed
    from cogniz_hooks.project.locate import locate

    return is_installed(event.agent, locate(event.cwd, event.started_in))
