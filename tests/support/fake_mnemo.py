"""Mnemo Cortex 4.15, with its traps."""

import hashlib
import math
import re
import uuid

from support.fake_service import FakeService, cosine

_CATEGORIES = (
    *("topology", "current_state", "doctrine", "incident", "identity"),
    *("relationship", "decision", "idea", "session_log", "unknown"),
)


class FakeMnemo(FakeService):
    key = "token-of-the-fake-mnemo"

    def __init__(self):
        self.rows = {}
        self.model_calls = 0
        self.token_agent = None  # Makes the token a scoped one.
        self.is_paused = False
        self.has_embedder = True
        self.is_cached = False
        self.ids_follow_text = False  # As from 4.18.3.
        super().__init__()

    def add(self, text, agent_id, **fields):
        body = {"session_id": uuid.uuid4().hex, "summary": text, "agent_id": agent_id, "category": "decision"}
        return self._write(body | {"force": True} | fields)["memory_id"]

    def contents(self, holding=""):
        """What a search could return."""
        rows = (row for row in self.rows.values() if row["is_indexed"] and row["category"] != "session_log")
        return [row["summary"] for row in rows if holding in row["summary"]]

    def backfill(self):
        for row in self.rows.values():
            row["is_indexed"] = True

    def answer(self, request):
        if request.route == "GET /health":
            health = {"status": "ok" if self.has_embedder else "degraded", "version": "4.15.0"}
            return 200, health | {"reasoning": {"healthy": True}, "embedding": {"healthy": self.has_embedder}}
        if self.key and request.headers["X-API-KEY"] != self.key:
            return 401, "Unauthorized"
        agent_id = request.body.get("agent_id", "")
        if self.token_agent not in (None, agent_id):
            return 403, {"detail": f"Token is scoped to agent '{self.token_agent}'"}
        if request.route not in ("POST /writeback", "POST /context"):
            return 404, {"detail": "Not Found"}
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", agent_id):
            return 400, {"detail": "Invalid agent_id"}
        if request.path == "/writeback":
            return 200, self._write(request.body)
        if not 1 <= request.body.get("max_results", 5) <= 20:
            return 422, {"detail": [{"msg": "Input should be less than or equal to 20"}]}
        if not self.has_embedder:
            return 503, {"detail": "Embedding unavailable"}
        return 200, {"chunks": self._chunks(request.body)}

    def _write(self, body):
        agent_id, category = body["agent_id"], body.get("category")
        summary = re.sub(r"\bmnemo-secret\S*", "[REDACTED:token]", body["summary"])
        if self.is_paused and (category == "session_log" or body.get("source") == "tool"):
            return {"status": "paused", "memory_id": ""}
        others = (row["summary"] for (agent, _), row in self.rows.items() if agent == agent_id)
        if not body.get("force") and any(cosine(summary, other) > 0.8 for other in others):
            return {"status": "held", "memory_id": ""}
        self.model_calls += category not in _CATEGORIES
        inputs = f"{body['session_id']}:{body.get('timestamp') or uuid.uuid4()}"
        row_id = hashlib.sha256((inputs + summary * self.ids_follow_text).encode()).hexdigest()[:16]
        for old in body.get("supersedes", []):
            self.rows.get((agent_id, old), {})["is_indexed"] = False
        state = {"summary": summary, "category": category, "is_indexed": self.has_embedder}
        self.rows[agent_id, row_id] = body | state
        return {"status": "archived", "memory_id": row_id}

    def _chunks(self, body):
        self.model_calls += body.get("expand") is not False
        hidden, chunks = body.get("exclude_categories", ["session_log"]), []
        for (agent_id, row_id), row in self.rows.items():
            if agent_id != body["agent_id"] or row["category"] in hidden:
                continue
            distance = math.sqrt(max(2 - 2 * cosine(body["prompt"], row["summary"]), 0))
            facts = "" if self.is_cached else "\n" + "\n".join(row.get("key_facts", []))
            chunk = {"content": row["summary"] + facts, "relevance": 1 / (1 + distance), "age_days": 2.0}
            if row["is_indexed"]:
                chunks.append(chunk | {"memory_id": row_id, "category": row["category"]})
            if row.get("projects_referenced"):
                chunks.append(chunk | {"memory_id": None, "category": None})
        return sorted(chunks, key=lambda chunk: -chunk["relevance"])[: body.get("max_results", 5)]
