"""Run the real Claude Code against a model on loopback that follows a script."""

import json
import os
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.machine import CLONE

BINARY = CLONE / "tests" / "agents" / "node_modules" / ".bin" / "claude"

# In CI a missing agent is a failure.
needs_claude_code = pytest.mark.skipif(
    not BINARY.exists() and not os.environ.get("CI"), reason="run `npm install --prefix tests/agents` first"
)


@dataclass
class Run:
    requests: list[str]  # What the model was sent on each step of the conversation.
    hooks: list[dict]
    session_id: str

    def injected(self, event):
        replies = [json.loads(hook["stdout"] or "{}") for hook in self.hooks if hook["hook_event"] == event]
        return "\n".join(
            reply.get("hookSpecificOutput", {}).get("additionalContext", "") for reply in replies
        )


def run_claude(project, prompt, *steps, answer="Done.", options=()):
    """Each step is a tool's name and its input."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Model)
    server.steps, server.answer, server.requests = list(steps), answer, []
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    output = ("--output-format", "stream-json", "--verbose", "--include-hook-events")
    permissions = (
        "--permission-mode",
        "acceptEdits",
        "--allowedTools=Read,Write,Edit,NotebookEdit,Bash,TaskCreate",
    )
    try:
        done = project.run(
            [BINARY, "-p", prompt, *output, *permissions, *options],
            ANTHROPIC_BASE_URL=f"http://127.0.0.1:{server.server_port}",
            ANTHROPIC_API_KEY="key-of-the-scripted-model",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_TELEMETRY="1",
            DISABLE_AUTOUPDATER="1",
            CLAUDE_CODE_MAX_RETRIES="0",
            NO_PROXY="127.0.0.1",
        )
    finally:
        server.shutdown()
        server.server_close()
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    hooks = [line for line in lines if line.get("subtype") == "hook_response"]
    assert all(hook["outcome"] == "success" for hook in hooks), hooks
    return Run(server.requests, hooks, lines[-1]["session_id"])


class _Model(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        last_words = json.dumps([each for each in request.get("messages", []) if each["role"] == "user"][-1:])
        if not request.get("tools") or ("TEXT ONLY" in last_words and "<summary>" in last_words):
            step = f"<summary>{self.server.answer}</summary>"
        else:
            self.server.requests.append(json.dumps(request, ensure_ascii=False))
            step = self.server.steps.pop(0) if self.server.steps else self.server.answer
        stream = "".join(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"
            for kind, fields in _stream(step, request.get("model"))
        ).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)


def _stream(step, model):
    name, usage = uuid.uuid4().hex[:24], {"input_tokens": 100, "output_tokens": 10}
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": step[0], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}, "tool_use"
    message = {"id": f"msg_{name}", "role": "assistant", "model": model, "content": [], "usage": usage}
    yield "message_start", {"message": message}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
