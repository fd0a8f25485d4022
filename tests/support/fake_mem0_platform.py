"""mem0's hosted platform, from its SDK and its OpenAPI description."""

import time
import uuid

from cogniz_hooks.system.clock import to_iso
from support.fake_service import FakeService, cosine

_SCOPES = ("user_id", "agent_id", "app_id", "run_id")
_FILTERS = ("AND", "OR", "created_at", "updated_at", "metadata", *_SCOPES)


class FakeMem0Platform(FakeService):
    key = "m0-KeyOfTheFakePlatform0123456789"

    def __init__(self):
        self.rows = []
        self.model_calls = 0
        super().__init__()

    def add(self, text, **fields):
        now = to_iso(time.time())
        row = {
            "id": str(uuid.uuid4()),
            "memory": text,
            "created_at": now,
            "updated_at": now,
            "metadata": None,
        }
        self.rows.append(dict.fromkeys(_SCOPES) | row | fields)
        return row["id"]

    def contents(self, holding=""):
        return [row["memory"] for row in self.rows if holding in row["memory"]]

    def answer(self, request):
        if request.headers["Authorization"] != f"Token {self.key}":
            return 401, {"detail": "Invalid API key."}
        if request.route == "GET /v1/ping/":
            return 200, {
                "status": "ok",
                "org_id": "org",
                "project_id": "project",
                "user_email": "d@example.com",
            }
        if request.route == "POST /v3/memories/add/":
            return self._store(request.body)
        if request.method == "DELETE" and request.path.startswith("/v1/memories/"):
            return self._delete(request.path)
        if request.route not in ("POST /v3/memories/", "POST /v3/memories/search/"):
            return 404, {"detail": "Not found."}
        if request.body.keys() & set(_SCOPES) or not request.body["filters"].keys() <= set(_FILTERS):
            return 400, {"error": "Top-level key must be a logical operator or an allowed field"}
        rows = [row for row in self.rows if _fits(row, request.body["filters"])]
        if request.path == "/v3/memories/":
            return _page(rows, int(request.query.get("page", 1)), int(request.query.get("page_size", 100)))
        scored = [row | {"score": cosine(request.body["query"], row["memory"])} for row in rows]
        near = [row for row in scored if row["score"] >= request.body.get("threshold", 0.1)]
        return 200, {"results": sorted(near, key=lambda row: -row["score"])[: request.body.get("top_k", 10)]}

    def _store(self, body):
        if body.get("infer", True):
            self.model_calls += 1
            return 200, {"status": "PENDING", "event_id": str(uuid.uuid4())}
        ids = {name: body[name] for name in _SCOPES if name in body}
        results = []
        for text in (message["content"] for message in body["messages"]):
            if not any(_fits(row, ids | {"memory": text}) for row in self.rows):
                row_id = self.add(text, metadata=body.get("metadata"), **ids)
                results.append({"id": row_id, "data": {"memory": text}, "event": "ADD"})
        return 200, {"message": "Memories stored successfully", "status": "SUCCEEDED", "results": results}

    def _delete(self, path):
        for row in self.rows:
            if path == f"/v1/memories/{row['id']}/":
                self.rows.remove(row)
                return 200, {"message": "Memory deleted successfully!"}
        return 404, {"error": "Memory not found!"}


def _page(rows, page, size):
    if size > 200:
        return 400, {"error": "page_size is at most 200"}
    following = f"https://next.invalid/?page={page + 1}" if page * size < len(rows) else None
    return 200, {"count": len(rows), "next": following, "results": rows[(page - 1) * size : page * size]}


def _fits(row, filters):
    return all(_passes(row, name, wanted) for name, wanted in filters.items())


def _passes(row, name, wanted):
    if name == "AND":
        return all(_fits(row, each) for each in wanted)
    if name == "OR":
        return any(_fits(row, each) for each in wanted)
    if name == "metadata":
        return wanted.items() <= (row["metadata"] or {}).items()
    if isinstance(wanted, dict):
        return row[name] >= wanted["gte"]
    return row[name] == wanted
