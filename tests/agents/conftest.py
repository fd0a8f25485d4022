"""Hooks and imports that run inside the test's process, so that many inputs cost little."""

import json
import re
import time
import uuid
from datetime import datetime, timezone

import pytest
from support.inside import opened, workspace_of

from cogniz_hooks.hooks.dispatch import respond
from cogniz_hooks.operations.past import past_imports
from cogniz_hooks.sync import launch


class Desk:
    def __init__(self, project):
        self.project = project

    def hook(self, name, session="s", agent="claude", **fields):
        payload = {"hook_event_name": name, "session_id": session, "cwd": str(self.project.root), **fields}
        with workspace_of(self.project):
            reply = respond("auto-save", json.dumps(payload).encode(), ["--agent", agent])
        assert "not working" not in reply

    def prompt(self, text, session="s", turn="p1"):
        self.hook("UserPromptSubmit", session, prompt=text, prompt_id=turn)

    def tool(self, name, given, response=None, session="s", **fields):
        call = {"tool_name": name, "tool_input": given, "tool_use_id": str(uuid.uuid4())}
        self.hook("PostToolUse", session, tool_response=response or {}, **call, **fields)

    def stop(self, answer="It is done now.", session="s"):
        self.hook("Stop", session, last_assistant_message=answer)

    def transcript(self, *rows, name="s.jsonl", home=".claude", age=0):
        """Claude Code's. The rows are a millisecond apart, unless they have times of their own."""
        folder = re.sub(r"[^A-Za-z0-9]", "-", str(self.project.root))
        common = {"cwd": str(self.project.root), "sessionId": "s"}
        began = time.time() - age - len(rows) / 1000
        rows = [common | {"timestamp": self.iso(began + at / 1000)} | row for at, row in enumerate(rows)]
        return self.lines(f"{home}/projects/{folder}/{name}", rows)

    def lines(self, name, rows):
        text = "".join(json.dumps(row) + "\n" for row in rows)
        return self.project.at(self.project.machine.home).put(name, text)

    def take_in(self):
        with opened(self.project) as (workspace, store):
            imports = past_imports(workspace, store, only_new=False)
            return sum(imports["turn"]) + sum(imports["note"])

    def memories(self, kind="turn"):
        with opened(self.project) as (_, store):
            return [memory for memory in store.memories.every() if memory.kind == kind]

    def parts(self):
        return [[(part.kind, part.text) for part in memory.parts] for memory in self.memories()]

    def said(self, kind):
        return [text for parts in self.parts() for its_kind, text in parts if its_kind == kind]

    def files(self, session="s"):
        return sorted(
            path for memory in self.memories() if memory.session == session for path in memory.files
        )

    @staticmethod
    def iso(moment):
        return datetime.fromtimestamp(moment, timezone.utc).isoformat()


@pytest.fixture
def desk(project, monkeypatch):
    monkeypatch.setattr(launch, "start_worker", lambda workspace: None)
    moved = (
        "CODEX_HOME",
        "COPILOT_HOME",
        "GEMINI_CLI_HOME",
        "KIMI_CODE_HOME",
        "QWEN_HOME",
        "QWEN_RUNTIME_DIR",
    )
    for name in (*moved, "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    project.commit("Start", {"cart.py": "limit = 1\n"}, GIT_COMMITTER_DATE="2020-01-01T00:00:00Z")
    return Desk(project)
