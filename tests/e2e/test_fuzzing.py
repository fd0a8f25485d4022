"""Whatever an agent, a transcript or a server says, the parsers answer or refuse. FUZZ_EXAMPLES runs more."""

import io
import json
import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.machine import DATA
from support.secret_samples import SETTINGS, TOKEN_SAMPLES

from cogniz_hooks import agents
from cogniz_hooks.agents.apply_patch import edits_in
from cogniz_hooks.capture.steps import step_for
from cogniz_hooks.config.backends import BACKENDS
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Route
from cogniz_hooks.model.record import from_record
from cogniz_hooks.parsing import diffs
from cogniz_hooks.parsing.error_lines import error_lines
from cogniz_hooks.project.workspace import open_workspace
from cogniz_hooks.redaction import redact
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Question, Target, backend_class
from cogniz_hooks.sync.backends.http import Http, HttpReply
from cogniz_hooks.sync.backends.team import TeamServer
from cogniz_hooks.system.errors import Fault

fuzzing = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

PIECES = [
    "\n",
    " ",
    "\0",
    "\ud800",
    "é漢",
    '"',
    "'",
    "\\",
    "=",
    ": ",
    "|",
    "&&",
    "../",
    "/",
    "<private>",
    "-----BEGIN ",
]
PIECES += [
    "*** Add File: ",
    "*** Update File: ",
    "*** Move to: ",
    "@@",
    "+",
    "-",
    "diff --git ",
    "--- ",
    "+++ ",
]
PIECES += [
    "password",
    "Bearer ",
    "://",
    "@",
    "Error: ",
    "Asked: ",
    "cogniz-hooks: id=a",
    " at=1e999",
    "9" * 30,
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "id", "type"]), inner)
    ),
    max_leaves=4,
)


@st.composite
def mutated(draw, value):
    """A real message with one part replaced, however deep."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 9)):
        key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
        copy = value.copy()
        copy[key] = draw(mutated(value[key]))
        return copy
    return draw(TEXTS if isinstance(value, str) and draw(st.booleans()) else VALUES)


@pytest.fixture
def workspace(project, monkeypatch):
    monkeypatch.chdir(project.root)
    return open_workspace(str(project.root))


def recorded(path, workspace):
    return path.read_text().replace("/home/dev/shop", workspace.root)


def assert_can_be_stored(workspace, event):
    if step := step_for(workspace, event):
        "".join((step.text, step.session, step.turn, step.branch, step.call)).encode()
        assert "\0" not in step.text
    assert isinstance(event.at, float | int) and 0 <= event.at < 1e11


@pytest.mark.parametrize("cwd", ["\0", "\ud800"], ids=["nul", "surrogate"])
def test_an_edit_in_an_impossible_folder_is_outside_the_project(workspace, cwd):
    payload = json.loads(recorded(DATA / "kimi/post-tool-use-edit.json", workspace)) | {"cwd": cwd}
    (event,) = agents.load("kimi").events_of(payload, "PostToolUse")
    assert step_for(workspace, event) is None


@pytest.mark.parametrize("name", agents.AGENTS)
@fuzzing
@given(st.data())
def test_payloads(workspace, name, data):
    path = data.draw(st.sampled_from(sorted((DATA / name).glob("*.json"))))
    payload = data.draw(mutated(json.loads(recorded(path, workspace))))
    payload = payload if isinstance(payload, dict) else {}
    for event in (agents.sender_of(payload, name) or agents.load(name)).events_of(payload, "PostToolUse"):
        assert_can_be_stored(workspace, event)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude", "codex", "kimi", "gemini", "copilot", "qwen"])
@fuzzing
@given(st.data())
def test_transcripts(workspace, tmp_path, name, data):
    (source,) = (DATA / name).glob("transcript*.jsonl")
    lines = recorded(source, workspace).splitlines()
    for at in data.draw(st.sets(st.integers(0, len(lines) - 1), max_size=8)):
        lines[at] = json.dumps(data.draw(mutated(json.loads(lines[at]))))
    text = "\n".join(lines).encode()[: data.draw(st.none() | st.integers(0, 30_000))]
    path = Path(tmp_path, "a/b/c/transcript.jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text)
    reader = import_module(
        f"cogniz_hooks.agents.{name}.{'transcript' if name in ('claude', 'codex') else 'history'}"
    )
    for _, event in reader.events(io.BytesIO(text), path):
        assert_can_be_stored(workspace, event)


@fuzzing
@given(st.lists(TEXTS).map("\n".join))
def test_patches_output_and_turns(text):
    assert all(edit.path in text.replace("\r\n", "\n") for edit in edits_in(text))
    assert all(line in text for patch in diffs.parse_diff(text) for line in patch.added)
    assert len(error_lines(text)) <= 5
    part = turn.Part(turn.ANSWERED, text)
    assert from_record({"id": "1", "kind": "turn", "text": f"{part}\nAnswer: x"}, Route.FILE).parts[0] == part


RECORD = {
    "memory_id": "7",
    "id": "7",
    "content": "Fact",
    "memory": "Fact",
    "text": "Fact",
    "status": "stored",
}
RECORD |= {
    "stored_at": "2026-03-04 10:11:12",
    "metadata": {"at": "1", "files": ["a"]},
    "author": "ann",
    "score": 0.9,
}
REPLY = {
    "results": [RECORD],
    "changes": [RECORD],
    "chunks": [RECORD],
    "memory_id": "7",
    "cursor": "a",
    "user": "ann",
}


@pytest.mark.parametrize("name", [*sorted(BACKENDS.keys() - {"git"}), "team"])
@fuzzing
@given(
    st.sampled_from([200, 200, 200, 201, 400, 401, 404, 409, 429, 500]),
    mutated(REPLY) | mutated([RECORD]),
    TEXTS,
)
def test_replies(monkeypatch, name, status, body, pause):
    headers = httpx.Headers({"Retry-After": "99" + pause.encode("ascii", "ignore").decode()})
    monkeypatch.setattr(Http, "__init__", lambda *_, **__: None)
    monkeypatch.setattr(Http, "request", lambda *_, **__: HttpReply(status, headers, json.dumps(body), body))
    site = Target("http://127.0.0.1:9", "key", "shop", memo={"user": "ann"})
    backend = TeamServer(site, Http()) if name == "team" else backend_class(name)(site)
    record = wire.tombstone("7", "me")
    calls = [backend.check_key, lambda: backend.search(Question("fact", ["fact"]))]
    calls += [lambda: backend.store_batch([record]) if backend.batch_size else backend.store(record)]
    calls += [lambda: next(backend.arrivals(everything=True), [])] if backend.can_list else []
    for at, call in enumerate(calls):
        with suppress(Fault):
            answer = call()
            for found in answer if at % 2 else ():
                arrival = wire.received(found)
                assert arrival.memory is None or isinstance(arrival.memory.text, str)


@fuzzing
@given(TEXTS, st.sampled_from(sorted(TOKEN_SAMPLES.values())), st.sampled_from(SETTINGS), TEXTS)
def test_the_redactor_finds_a_token_among_any_text(before, token, setting, after):
    redacted = redact(f"{before}\n{setting.format(token)}\n{token}\n{after}", [])
    assert token[-12:] not in redacted
