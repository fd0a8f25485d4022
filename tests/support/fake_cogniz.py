"""The hosted Cogniz API as its clients describe it, on loopback, with faults to order."""

import json
import re
import threading
import time
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

ROOT = "/wp-json/memory/v1"
# A fault is one of these, or a reply of (status, body) or (status, body, headers).
HANG, LOSE_REPLY = "hang", "lose the reply"


class FakeCogniz:
    key = "test-key-of-the-fake-server"

    def __init__(self):
        self.rows = []
        self.requests = []
        self.fault = lambda method, path, body: None
        self.is_newest_first = True
        self.honours_offset = True
        self.mangles_text = False
        self.delete_route = "memory"
        self.port = 0
        self._released = threading.Event()
        self._server = None
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}{ROOT}"

    def start(self):
        self._released.clear()
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.fake = self
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._released.set()
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    def fail_next_store(self, fault):
        faults = [fault]
        self.fault = lambda method, path, body: faults.pop() if path == "/store" and faults else None

    def add(self, project, content, category="unknown"):
        if self.mangles_text:
            content = " ".join(re.sub(r"<[^>]*>|\\", "", content).split())
        stored_at = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1_700_000_000 + len(self.rows)))
        row = {"memory_id": f"local_{uuid.uuid4()}", "content": content, "category": category}
        self.rows.append(row | {"relevance": None, "stored_at": stored_at, "project": project})
        return row["memory_id"]

    def contents(self, holding=""):
        return [row["content"] for row in self.rows if holding in row["content"]]

    def calls(self, path):
        return [request for request in self.requests if request["path"] == path]

    def answer(self, method, path, query, body):
        if (method, path) == ("POST", "/store"):
            return 200, {
                "success": True,
                "memory_id": self.add(body["project_id"], body["content"], body["category"]),
            }
        if (method, path) == ("GET", "/search"):
            return self._search(query)
        if (method, path) == ("GET", "/projects"):
            names = dict.fromkeys(row["project"] for row in self.rows)
            return 200, {"projects": [{"id": str(at), "project_id": name} for at, name in enumerate(names)]}
        if (method, path) == ("GET", "/user-stats"):
            return 200, {"plan_name": "Starter", "api_calls_month": "12", "api_calls_limit": 1000}
        if method == "DELETE" and path.startswith(f"/{self.delete_route}/"):
            kept = [row for row in self.rows if row["memory_id"] != unquote(path.rpartition("/")[2])]
            self.rows, is_found = kept, len(kept) < len(self.rows)
            return (200, {"success": True}) if is_found else (404, {"code": "not_found"})
        return 404, {"code": "rest_no_route", "message": "No route was found"}

    def _search(self, query):
        if "project_id" not in query:
            return 400, {"code": "missing_parameters", "message": "project_id is required"}
        text = "" if query.get("query", "") in ("*", "all") else query.get("query", "").lower()
        rows = [
            row
            for row in self.rows
            if row["project"] == query["project_id"] and text in row["content"].lower()
        ]
        rows = rows[::-1] if self.is_newest_first else rows
        offset = int(query.get("offset", 0)) if self.honours_offset else 0
        return 200, {"results": rows[offset : offset + min(int(query.get("limit", 10)), 100)]}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        fake, url = self.server.fake, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path, query = url.path.removeprefix(ROOT), dict(parse_qsl(url.query, keep_blank_values=True))
        key = self.headers.get("Authorization", "").removeprefix("Bearer ")
        fake.requests.append({"method": self.command, "path": path, "query": query, "body": body, "key": key})
        fault = fake.fault(self.command, path, body)
        if fault == HANG:
            fake._released.wait(60)
        elif fault == LOSE_REPLY:
            fake.answer(self.command, path, query, body)
        elif fault:
            self._reply(*fault)
        elif key != fake.key:
            self._reply(401, {"code": "invalid_key", "message": f"Unknown key {key}"})
        else:
            self._reply(*fake.answer(self.command, path, query, body))

    do_POST = do_DELETE = do_GET

    def _reply(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):  # Some tests kill the caller.
            self.end_headers()
            self.wfile.write(data)
