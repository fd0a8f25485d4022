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
        self.says_healthy = True  # Its report is cached, and covers only the first of its embedders.
        self.longest_embedded = math.inf
        self.unrelated_cosine = 0  # About 0.5 with its default embedder.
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

    def backfill(self, cut=4000):
        for row in self.rows.values():
            if not row["is_indexed"]:
                row.update(is_indexed=True, indexed_text=row["summary"][:cut])

    def answer(self, request):
        if request.route == "GET /health":
            health = {"status": "ok" if self.says_healthy else "degraded", "version": "4.15.0"}
            return 200, health | {"reasoning": {"healthy": True}, "embedding": {"healthy": self.says_healthy}}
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
        if not isinstance(request.body.get("max_age_days", 0), int):
            return 422, {"detail": [{"msg": "Input should be a valid integer"}]}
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
            self.rows.get((agent_id, old), {}).update(is_indexed=False, is_superseded=True)
        is_indexed = self.has_embedder and len(summary) <= self.longest_embedded
        state = {"summary": summary, "category": category, "is_indexed": is_indexed, "indexed_text": summary}
        self.rows[agent_id, row_id] = body | state
        return {"status": "archived", "memory_id": row_id}

    def _chunks(self, body):
        self.model_calls += body.get("expand") is not False
        hidden = body.get("exclude_categories", ["session_log"])
        indexed, on_disk = [], []
        for (agent_id, row_id), row in self.rows.items():
            if agent_id != body["agent_id"] or row["category"] in hidden:
                continue
            if row.get("age_days", 0) > body.get("max_age_days", math.inf):
                continue
            similarity = cosine(body["prompt"], row["indexed_text"])
            similarity += self.unrelated_cosine * (1 - similarity)
            facts = "" if self.is_cached else "\n" + "\n".join(row.get("key_facts", []))
            chunk = {"content": row["indexed_text"] + facts, "age_days": row.get("age_days", 0)}
            chunk |= {"memory_id": row_id, "category": row["category"], "relevance": similarity}
            if row["is_indexed"]:
                distance = math.sqrt(max(2 - 2 * similarity, 0))
                indexed.append(chunk | {"cache_tier": "VEC", "relevance": 1 / (1 + distance)})
            elif similarity >= 0.4 and not row.get("is_superseded"):
                on_disk.append(chunk | {"cache_tier": "L3"})
            if row.get("projects_referenced"):
                indexed.append(chunk | {"cache_tier": "L1", "memory_id": None, "category": None})
        return sorted(indexed or on_disk, key=_worth, reverse=True)[: body.get("max_results", 5)]


def _worth(chunk):
    importance = 1 if chunk["category"] == "doctrine" else 0.75
    return 0.55 * chunk["relevance"] + 0.2 * 0.5 ** (chunk["age_days"] / 30) + 0.15 * importance
