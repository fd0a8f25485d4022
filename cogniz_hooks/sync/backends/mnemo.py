"""Mnemo Cortex, which can be written to and searched, but not listed. A project is an agent id."""

import re
import time

from cogniz_hooks.model.memory import ANTI_PATTERN, DECISION, PROBLEM, SOLUTION, TURN
from cogniz_hooks.sync.backends import scope
from cogniz_hooks.sync.backends.base import Incoming, Outgoing, Question, RemoteFault, Target, UnclearFault
from cogniz_hooks.sync.backends.http import Http
from cogniz_hooks.sync.backends.rest import MODEL_SECONDS, RestBackend, key_header
from cogniz_hooks.system.clock import DAY, to_iso
from cogniz_hooks.system.json_fields import JsonObject, field_in, number_in, text_in
from cogniz_hooks.system.text import digest

_MOST_RESULTS, _SEARCH_LIMIT = 20, 10
# A cosine of 0.5, whether a tier reports that or 1 / (1 + distance). Unrelated rows come at about 0.41.
_LEAST_RELEVANCE = 0.5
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
        self._is_health_checked = False

    def check_key(self) -> str:
        health = self._health()
        # A scoped token may search, but is refused the routes that are meant for checking.
        self._context("cogniz-hooks", 1)
        return f"version {text_in(health, 'version')}, agent_id {self._agent}"

    def store(self, record: Outgoing) -> str:
        # With its embedder down the server still says `archived`, of a row that no search would find.
        if not self._is_health_checked and field_in(self._health().get("embedding"), "healthy") is False:
            raise RemoteFault("the server's embedding model is down")
        self._is_health_checked = True
        return self._write(
            record.memory_id,
            record.created_at,
            summary=scope.tagged_content(record, self.target.project),
            category=_CATEGORIES.get(record.category, _USUAL_CATEGORY),
            source="tool" if record.category == TURN else "user",
        )

    def find(self, memory_id: str) -> list[Incoming]:
        """It may miss. Writing again does no harm, and a forgotten row is hidden whenever it turns up."""
        records = self._context(memory_id, _MOST_RESULTS)
        return [record for record in records if scope.is_copy_of(record.content, memory_id)]

    def search(self, question: Question) -> list[Incoming]:
        return self._context(question.text, _SEARCH_LIMIT)

    def delete(self, remote_id: str) -> None:
        """Supersede it with a row of the category that searches leave out."""
        fields = {"summary": f"Withdrawn: {remote_id}", "category": _HIDDEN_CATEGORY, "source": "tool"}
        self._write(f"withdrawn {remote_id}", 0, supersedes=[remote_id], **fields)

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

    def _context(self, prompt: str, limit: int) -> list[Incoming]:
        body = {
            "prompt": prompt,
            "agent_id": self._agent,
            "max_results": limit,
            "expand": False,  # Or an LLM would rephrase a weak query.
            "exclude_categories": [_HIDDEN_CATEGORY],
        }
        chunks = self.as_objects(field_in(self.call("POST", "/context", json=body), "chunks"))
        # A chunk without an id is a second copy of a row, which outlives that row's hiding.
        records = [_incoming(chunk) for chunk in chunks if _id_in(chunk)]
        return [record for record in records if scope.belongs_to(record.content, self.target.project)]

    def _health(self) -> JsonObject:
        health = self.call("GET", "/health")
        if not isinstance(health, dict) or "embedding" not in health:
            raise self.wrong_server()
        return health


def _id_in(item: object) -> str:
    remote_id = text_in(item, "memory_id")
    return remote_id if re.fullmatch(r"[\w-]{1,128}", remote_id) else ""


def _incoming(chunk: JsonObject) -> Incoming:
    return Incoming(
        remote_id=_id_in(chunk),
        content=text_in(chunk, "content"),
        category=text_in(chunk, "category"),
        stored_at=time.time() - (number_in(chunk, "age_days") or 0) * DAY,
        is_near=(number_in(chunk, "relevance") or 0) >= _LEAST_RELEVANCE,
    )
