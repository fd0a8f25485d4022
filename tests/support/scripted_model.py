"""A model on loopback that follows a script, in each of the four protocols that the agents speak."""

import json
import threading
import time
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TINY_CONTEXT, FULL_CONTEXT = 100, 5_000_000


@contextmanager
def scripted_model(steps, answer, subagent=None):
    """Each step is a tool's name and its input, and may add the input tokens to report.

    A step may also be a function of the request. `subagent` is the parent's prompt, and the steps for the
    requests that lack it.
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.steps, server.answer, server.requests = list(steps), answer, []
    server.subagent, server.subagent_requests = subagent, []
    server.asked_at = []
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def _next_step(self, request):
        requests, steps = self.server.requests, self.server.steps
        if self.server.subagent and self.server.subagent[0] not in request:
            requests, steps = self.server.subagent_requests, self.server.subagent[1]
        requests.append(request)
        step = steps.pop(0) if steps else self.server.answer
        return step(request) if callable(step) else step

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = next((each for part, each in _PROTOCOLS.items() if part in self.path), None)
        if not protocol:
            self.send_error(404)
            return
        if _is_a_side_request(request):
            step = f"<summary>{self.server.answer}</summary>" if protocol is _messages else self.server.answer
        else:
            self.server.asked_at.append(time.monotonic())
            step = self._next_step(json.dumps(request, ensure_ascii=False))
        text, tool, given, tokens = (
            (step, None, None, TINY_CONTEXT) if isinstance(step, str) else (None, *step, TINY_CONTEXT)[:4]
        )
        stream = "".join(protocol(uuid.uuid4().hex[:24], text, tool, given, tokens)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)


def _is_a_side_request(request):
    """For a title, or for a summary at compaction."""
    said = [
        each for each in request.get("messages") or request.get("input") or [] if each.get("role") == "user"
    ]
    last = json.dumps(said[-1:])
    is_compaction = ("TEXT ONLY" in last and "<summary>" in last) or "CONTEXT CHECKPOINT COMPACTION" in last
    return is_compaction or not request.get("tools")


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def _messages(name, text, tool, given, tokens):
    usage = {"input_tokens": tokens, "output_tokens": 10}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if tool:
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    message = {"id": f"msg_{name}", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    yield _event("message_start", message=message)
    yield _event("content_block_start", index=0, content_block=block)
    yield _event("content_block_delta", index=0, delta=delta)
    yield _event("content_block_stop", index=0)
    yield _event("message_delta", delta={"stop_reason": "tool_use" if tool else "end_turn"}, usage=usage)
    yield _event("message_stop")


def _responses(name, text, tool, given, tokens):
    item = {
        "type": "message",
        "role": "assistant",
        "id": f"msg_{name}",
        "content": [{"type": "output_text", "text": text}],
    }
    if isinstance(given, str):
        item = {"type": "custom_tool_call", "call_id": f"call_{name}", "name": tool, "input": given}
    elif tool:
        namespace, _, tool = tool.rpartition("/")
        item = {
            "type": "function_call",
            "call_id": f"call_{name}",
            "name": tool,
            "arguments": json.dumps(given),
        }
        item |= {"namespace": namespace} if namespace else {}
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield _event("response.created", response={"id": f"resp_{name}"})
    yield _event("response.output_item.done", item=item)
    yield _event("response.completed", response={"id": f"resp_{name}", "usage": usage})


def _chat_completions(name, text, tool, given, tokens):
    call = {
        "index": 0,
        "id": f"call_{name}",
        "type": "function",
        "function": {"name": tool, "arguments": json.dumps(given)},
    }
    delta = {"role": "assistant"} | ({"tool_calls": [call]} if tool else {"content": text})
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    chunk = {"id": name, "object": "chat.completion.chunk", "created": 1, "model": "m"}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}
    yield f"data: {json.dumps(chunk | {'choices': [{'index': 0, 'delta': delta}]})}\n\n"
    yield f"data: {json.dumps(chunk | {'choices': [ending], 'usage': usage})}\n\n"
    yield "data: [DONE]\n\n"


def _generate_content(name, text, tool, given, tokens):
    part = {"functionCall": {"name": tool, "args": given}} if tool else {"text": text}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
    yield f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


_PROTOCOLS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat_completions,
    ":streamGenerateContent": _generate_content,
}
