"""Mnemo Cortex, which can be written to and searched, but not listed. A project is an agent id.

The memo holds the ids of the rows that were withdrawn from here, since the server's backfill revives them.
"""

import re
import statistics
import time
from contextlib import suppress
from dataclasses import replace

from cogniz_hooks.model.memory import ANTI_PATTERN, DECISION, PROBLEM, SOLUTION, TURN
from cogniz_hooks.sync.backends import scope, wire
from cogniz_hooks.sync.backends.base import Incoming, Outgoing, Question, RemoteFault, Target, UnclearFault
from cogniz_hooks.sync.backends.http import Http
from cogniz_hooks.sync.backends.rest import MODEL_SECONDS, RestBackend, key_header
from cogniz_hooks.system.clock import DAY, to_iso
from cogniz_hooks.system.json_fields import JsonObject, field_in, number_in, text_in
from cogniz_hooks.system.text import digest

_MOST_RESULTS, _SEARCH_LIMIT = 20, 10
# The server's backfill cuts a text at 4,000 characters, and at as few as 500 if its embedder refuses more.
_USUAL_CUT, _SHORTEST_CUT = 4000, 500
# This tier scans the server's files, and only while its index has nothing to give.
_UNINDEXED_TIER = "L3"
# Each embedder gives unrelated texts a cosine of its own. A result is near in meaning if it has come this
# share of the way from there to 1.
_LEAD_OVER_THE_CROWD = 0.2
_SMALLEST_CROWD = 3
_UNRELATED_PROMPT = "The violinist fed pears to a sleepy walrus."
# A missing category costs an LLM call, and so in the end does the hidden one.
_USUAL_CATEGORY, _HIDDEN_CATEGORY = "current_state", "session_log"
_CATEGORIES = {
    DECISION: "decision",
    "pivot": "decision",
    ANTI_PATTERN: "doctrine",
    PROBLEM: "incident",
    SOLUTION: "incident",
    "plan": "idea",
    "research": "idea",
}


class Mnemo(RestBackend):
    name = "Mnemo Cortex"
    can_list = False
    can_delete = False
    searches_by_meaning = True
    keeps_after_forgetting = (
        "Mnemo Cortex cannot delete: a forgotten memory is hidden from its search, "
        "but the text stays on its disk and on other machines that fetched it."
    )

    def __init__(self, target: Target) -> None:
        super().__init__(target, Http(target.url, key_header("X-API-KEY", target.key), MODEL_SECONDS))

    def check_key(self) -> str:
        health = self.call("GET", "/health")
        if not isinstance(health, dict) or "embedding" not in health:
            raise self.wrong_server()
        # A scoped token may search, but is refused the routes that are meant for checking.
        self._context("cogniz-hooks", 1)
        return f"version {text_in(health, 'version')}, agent_id {self._agent}"

    def store(self, record: Outgoing) -> str:
        content = scope.tagged_content(record, self.target.project)
        if len(content) > _SHORTEST_CUT:
            content = wire.with_header(content)
        remote_id = self._write(
            record.memory_id,
            record.created_at,
            summary=content,
            category=_CATEGORIES.get(record.category, _USUAL_CATEGORY),
            source="tool" if record.category == TURN else "user",
        )
        if remote_id in self._withdrawn:
            self._withdrawn.remove(remote_id)
        # The server says `archived` of a row that it could not index, and its health report may be wrong
        # either way. So only finding the row shows that it was stored.
        chunks = self._context(content[:_USUAL_CUT], _MOST_RESULTS, max_age_days=1)
        if not any(_id_in(chunk) == remote_id and _is_indexed(chunk) for chunk in chunks):
            raise UnclearFault("the server took it, but its search does not find it; see to its embedder")
        return remote_id

    def find(self, memory_id: str) -> list[Incoming]:
        """It may miss. Writing again does no harm, and a forgotten row is hidden whenever it turns up."""
        records = self._records(self._context(memory_id, _MOST_RESULTS))
        return [record for record in records if scope.is_copy_of(record.content, memory_id)]

    def search(self, question: Question) -> list[Incoming]:
        # The server also orders by category, age and use, so more are asked for than are kept.
        chunks = sorted(self._context(question.text, _MOST_RESULTS), key=_cosine, reverse=True)
        if not chunks:
            return []
        crowd = chunks[1:]
        if len(crowd) < _SMALLEST_CROWD:
            crowd = self._context(_UNRELATED_PROMPT, _MOST_RESULTS) or chunks
        unrelated = statistics.median(map(_cosine, crowd))
        least = unrelated + _LEAD_OVER_THE_CROWD * (1 - unrelated)
        near = {_id_in(chunk) for chunk in chunks if _cosine(chunk) >= least}
        records = self._records(chunks)[:_SEARCH_LIMIT]
        return [replace(record, is_near=record.remote_id in near) for record in records]

    def delete(self, remote_id: str) -> None:
        """Supersede it with a row of the category that searches leave out."""
        fields = {"summary": f"Withdrawn: {remote_id}", "category": _HIDDEN_CATEGORY, "source": "tool"}
        self._write(f"withdrawn {remote_id}", 0, supersedes=[remote_id], **fields)
        if remote_id not in self._withdrawn:
            self._withdrawn.append(remote_id)

    @property
    def _withdrawn(self) -> list[str]:
        withdrawn: list[str] = self.target.memo.setdefault("withdrawn", [])
        return withdrawn

    @property
    def _agent(self) -> str:
        return self.target.options.get("agent_id") or scope.name_for(self.target.project)

    def _write(self, subject: str, created_at: float, **fields: object) -> str:
        """The row's id follows from the session id and timestamp, so a forced retry lands on the same row."""
        body = {
            "session_id": f"cogniz-{digest(self.target.project, subject)}",
            "timestamp": to_iso(int(created_at)),
            "agent_id": self._agent,
            "force": True,
        }
        answer = self.call("POST", "/writeback", json=body | fields)
        status, remote_id = text_in(answer, "status"), _id_in(answer)
        if status == "paused":
            raise RemoteFault("capture is paused on the server")
        if status != "archived" or not remote_id:
            raise UnclearFault(f"the server did not store it (status {status or 'missing'})")
        return remote_id

    def _context(self, prompt: str, limit: int, **filters: object) -> list[JsonObject]:
        body = {
            "prompt": prompt,
            "agent_id": self._agent,
            "max_results": limit,
            "expand": False,  # Or an LLM would rephrase a weak query.
            "exclude_categories": [_HIDDEN_CATEGORY],
        }
        chunks = self.as_objects(field_in(self.call("POST", "/context", json=body | filters), "chunks"))
        # A chunk without an id is a second copy of a row, which outlives that row's hiding.
        return [chunk for chunk in chunks if _id_in(chunk)]

    def _records(self, chunks: list[JsonObject]) -> list[Incoming]:
        """Those of this project and of other tools. A withdrawn row that has come back is hidden again."""
        records = []
        for chunk in chunks:
            record = _incoming(chunk)
            _, facts = wire.footer_of(record.content)
            if facts and not _is_indexed(chunk):  # It must not pass for delivered.
                continue
            if record.remote_id in self._withdrawn and "project" not in facts:
                with suppress(RemoteFault):  # As while its capture is paused. The next search tries again.
                    self.delete(record.remote_id)
            elif scope.belongs_to(record.content, self.target.project):
                records.append(record)
        return records


def _id_in(item: object) -> str:
    remote_id = text_in(item, "memory_id")
    return remote_id if re.fullmatch(r"[\w-]{1,128}", remote_id) else ""


def _is_indexed(chunk: JsonObject) -> bool:
    return text_in(chunk, "cache_tier") != _UNINDEXED_TIER


def _cosine(chunk: JsonObject) -> float:
    """The index gives 1 / (1 + distance) as the relevance, and the other tiers give the cosine itself."""
    relevance = number_in(chunk, "relevance") or 0
    if relevance > 0 and text_in(chunk, "cache_tier") == "VEC":
        return 1 - (1 / relevance - 1) ** 2 / 2
    return relevance


def _incoming(chunk: JsonObject) -> Incoming:
    return Incoming(
        remote_id=_id_in(chunk),
        content=wire.without_header(text_in(chunk, "content")),
        category=text_in(chunk, "category"),
        stored_at=time.time() - (number_in(chunk, "age_days") or 0) * DAY,
        may_be_cut=True,
    )
