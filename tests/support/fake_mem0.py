"""The REST server of open-source mem0, with its traps."""

import operator
import uuid

from support.fake_service import FakeService, cosine

_SCOPES = ("user_id", "agent_id", "run_id")
_SWALLOWED = ("id", "data", "hash", "role", "created_at", *_SCOPES)
_STORED_AT = "2026-03-04T10:11:12.123456+00:00"
_UNKNOWN = 502, {"detail": "Upstream provider error.", "code": "unknown", "request_id": "1"}
_BAD_REQUEST = 502, {"detail": "Provider rejected the request as malformed.", "code": "provider_bad_request"}


class FakeMem0(FakeService):
    key = "admin-key-of-the-fake-mem0"

    def __init__(self):
        self.rows = []
        self.history = []
        self.model_calls = 0
        self.is_old = False  # From before `infer`.
        self.index_misses = False
        self.longest_embedded = 32_000  # Characters, for its default embedder's 8,192 tokens.
        super().__init__()

    def add(self, text, metadata=None, **ids):
        kept = {name: value for name, value in (metadata or {}).items() if name not in _SWALLOWED}
        row = {"id": str(uuid.uuid4()), "memory": text, "metadata": kept or None, "score": None, **ids}
        self.rows.append(row | {"created_at": (metadata or {}).get("created_at", _STORED_AT)})
        self.history.append(text)
        return row["id"]

    def contents(self, holding=""):
        return [row["memory"] for row in self.rows if holding in row["memory"]]

    def answer(self, request):
        if request.route == "GET /openapi.json":
            fields = {"messages": {}} | ({} if self.is_old else {"infer": {}})
            return 200, {"components": {"schemas": {"MemoryCreate": {"properties": fields}}}}
        if self.key and ("Authorization" in request.headers or request.headers["X-API-Key"] != self.key):
            return 401, {"detail": "Invalid API key."}
        if request.route == "POST /memories":
            return self._store(request.body)
        if request.route == "GET /memories":
            return self._list(request.query)
        if request.route == "POST /search":
            return self._search(request.body)
        if request.method == "DELETE" and request.path.removeprefix("/memories/") not in ("", request.path):
            return self._delete(request.path.removeprefix("/memories/"))
        return 404, {"detail": "Not Found"}

    def _store(self, body):
        if refusal := _bad_scope(body):
            return refusal
        results = []
        for text in (each["content"] for each in body["messages"] if each["role"] != "system"):
            if "\0" in text:
                return _UNKNOWN
            if len(text) > self.longest_embedded:
                return _BAD_REQUEST
            if self.is_old or body.get("infer", True):
                self.model_calls += 1
                text = f"User says {text[:20]}"
            row_id = self.add(text, body.get("metadata"), **_scope(body))
            results.append({"id": row_id, "memory": text, "event": "ADD"})
        return 200, {"results": results}

    def _list(self, query):
        if (limit := int(query.get("top_k", 20))) > 1000:
            return 422, {"detail": [{"msg": "Input should be less than or equal to 1000"}]}
        return _bad_scope(query) or (200, {"results": self._where(_scope(query))[:limit]})

    def _search(self, body):
        filters = body.get("filters", {})
        if refusal := _bad_scope(filters) or (not body["query"].strip() and (400, {"detail": "Empty query"})):
            return refusal
        if len(body["query"]) > self.longest_embedded:
            return _BAD_REQUEST
        rows = [] if self.index_misses else self._where(filters)
        scored = [row | {"score": cosine(body["query"], row["memory"])} for row in rows]
        near = [row for row in scored if row["score"] >= body.get("threshold", 0.1)]
        return 200, {"results": sorted(near, key=lambda row: -row["score"])[: body.get("top_k", 20)]}

    def _delete(self, row_id):
        if len(row_id) != 36:
            return _UNKNOWN
        if not (found := [row for row in self.rows if row["id"] == row_id]):
            return 404, {"detail": f"Memory with id {row_id} not found"}
        self.rows.remove(found[0])
        return 200, {"message": "Memory deleted successfully"}

    def _where(self, filters):
        def fits(value, wanted):
            if not isinstance(wanted, dict):
                return value == wanted or (wanted == "*" and value is not None)
            tests = {"gte": operator.ge, "lte": operator.le}
            return value is not None and all(tests[name](value, bound) for name, bound in wanted.items())

        return [
            row
            for row in self.rows
            if all(fits(((row["metadata"] or {}) | row).get(name), each) for name, each in filters.items())
        ]


def _scope(given):
    return {name: given[name] for name in _SCOPES if name in given}


def _bad_scope(given):
    if not _scope(given) or any(len(value.split()) != 1 for value in _scope(given).values()):
        return 400, {"detail": "One of user_id, agent_id and run_id is required, without whitespace."}
    return None
