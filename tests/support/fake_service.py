"""What the fakes of mem0, Mnemo Cortex, Cognee and a model share: a loopback port, and faults to order."""

import json
import math
import re
import threading
import zlib
from collections import Counter
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx

from support.fake_cogniz import LOSE_REPLY

# Words that the stand-in for an embedding model takes to mean the same.
_SYNONYMS = {"reimbursements": "refunds", "authoriser": "approver"}


def embedding(text, dimensions=1536):
    vector = [0.0] * dimensions
    for word, weight in _weights(text).items():
        vector[zlib.crc32(word.encode()) % dimensions] += weight
    return vector


def _weights(text):
    counts = Counter(_SYNONYMS.get(word, word) for word in re.findall(r"\w{4,}", text.lower()) or [""])
    length = math.hypot(*counts.values())
    return {word: count / length for word, count in counts.items()}


def cosine(one, other):
    ours, theirs = _weights(one), _weights(other)
    return sum(weight * theirs.get(word, 0) for word, weight in ours.items())


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    data: bytes
    target: str

    @property
    def route(self):
        return f"{self.method} {self.path}"

    @property
    def body(self):
        return json.loads(self.data or "{}")


class FakeService:
    """`fault` is given each request, and returns None, LOSE_REPLY or a reply of (status, body)."""

    def __init__(self):
        self.requests = []
        self.fault = lambda request: None
        self.headers = {}  # Sent with every reply.
        self.port = 0
        self._server = None
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.fake = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def fail_next(self, route, fault):
        faults = [fault]
        self.fault = lambda request: faults.pop() if request.route == route and faults else None

    def calls(self, route):
        return [request for request in self.requests if request.route == route]

    def answer(self, request):
        raise NotImplementedError


class Relay(FakeService):
    """Stands before a real server, so that its requests too can be seen and made to fail."""

    def __init__(self, site):
        self._client = httpx.Client(base_url=site, trust_env=False, verify=False, timeout=120)
        super().__init__()

    def answer(self, request):
        passed_on = ("authorization", "x-api-key", "content-type")
        headers = {name: value for name, value in request.headers.items() if name.lower() in passed_on}
        reply = self._client.request(request.method, request.target, headers=headers, content=request.data)
        self._client.cookies.clear()
        return reply.status_code, reply.content, reply.headers.get("Content-Type", "")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        fake, url = self.server.fake, urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        request = Request(self.command, unquote(url.path), query, self.headers, data, self.path)
        fake.requests.append(request)
        fault = fake.fault(request)
        if fault == LOSE_REPLY:
            fake.answer(request)
            return
        status, body, *given_type = fault or fake.answer(request)
        usual_type = "text/plain" if isinstance(body, str) else "application/json"
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", given_type[0] if given_type else usual_type)
        self.send_header("Content-Length", str(len(body)))
        for name, value in fake.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_DELETE = do_GET
