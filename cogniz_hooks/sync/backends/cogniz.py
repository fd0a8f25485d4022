"""The Cogniz Memory Platform's REST API, in any of the shapes that its own clients accept."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import (
    Backend,
    Blocked,
    Incoming,
    NoRoute,
    Outgoing,
    Question,
    Refused,
    Target,
    UnclearFault,
)
from cogniz_hooks.sync.backends.http import Http, HttpReply
from cogniz_hooks.sync.backends.listing import Page, read_listing
from cogniz_hooks.sync.backends.rest import RestBackend, key_header, parse_time
from cogniz_hooks.sync.backends.team import EXTENSION, TeamServer
from cogniz_hooks.system.clock import HOUR
from cogniz_hooks.system.json_fields import JsonObject, field_in, object_in, only_objects, text_in, texts_in
from cogniz_hooks.system.text import digest

TIME_FIELDS = ("stored_at", "created_at", "timestamp")

_SEARCH_LIMIT, _PAGE_SIZE = 25, 100


class Cogniz(RestBackend):
    name = "Cogniz"
    quota_pause = HOUR

    def __init__(self, target: Target) -> None:
        headers = key_header("Authorization", target.key, "Bearer ")
        super().__init__(target, Http(target.url, headers | {"X-Memory-Platform-Client": "cogniz-hooks"}))
        # The vendor's own clients disagree on which of these exists. The first deletion settles it.
        self.delete_routes = ["/memory/{id}", "/delete/{id}"]
        self._listing_query = ""
        self._stats: JsonObject = {}

    def most_capable(self, *, ask_again: bool) -> Backend:
        """Calls to the hosted service count against a quota, so the answer is kept for each key."""
        memo = self.target.memo
        key_digest = digest(self.target.key, length=8)
        if ask_again or memo.get("key") != key_digest:
            try:
                stats = self._user_stats()
            except NoRoute:
                # A team server behind a proxy's 404 is down. It has not become another kind of server.
                if memo.get("user"):
                    raise
                return self
            user = text_in(stats, "user") if EXTENSION in texts_in(stats, "extensions") else ""
            if user != memo.get("user"):
                memo.clear()
            memo.update(key=key_digest, user=user)
        if memo["user"]:
            return TeamServer(self.target, self.http)
        return self

    def check_key(self) -> str:
        stats = self._user_stats()
        facts = []
        if plan := first_of(stats, "plan_name", "plan"):
            facts.append(f"plan {plan}")
        used = first_of(stats, "api_calls_month")
        limit = first_of(stats, "api_calls_limit").replace("-1", "unlimited")
        if used and limit:
            facts.append(f"{used} of {limit} calls used this month")
        return ", ".join(facts)

    def projects(self) -> list[str]:
        items = self._list_in(self.call("GET", "/projects"), "projects")
        return [first_of(item, "project_id") for item in only_objects(items)]

    def store(self, record: Outgoing) -> str:
        body = {
            "content": record.content,
            "project_id": self.target.project,
            "project_name": self.target.title,
            "category": record.category,
            "metadata": record.metadata,
            "ai_platform": "cogniz-hooks",
            "infer": False,
            "auto_expire": False,
        }
        reply = self.request("POST", "/store", json=body)
        if remote_id := _id_in(self.checked(reply), "memory_id"):
            return remote_id
        raise UnclearFault(f"the server answered without a memory id ({self.describe(reply)})")

    def find(self, memory_id: str) -> list[Incoming]:
        return self.results(wire.search_term(memory_id), limit=_SEARCH_LIMIT).records

    def search(self, question: Question) -> list[Incoming]:
        # The server matches substrings, so a question as a whole would find nothing.
        found = []
        for keyword in question.keywords:
            with suppress(Refused):
                found += self.results(keyword, limit=_SEARCH_LIMIT).records
        return found

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        return read_listing(self.target, self.page, _PAGE_SIZE, everything=everything)

    def page(self, offset: int) -> Page:
        """A listing is a search for nothing, or for `*` on a server that refuses that."""
        try:
            return self.results(self._listing_query, limit=_PAGE_SIZE, offset=offset)
        except Refused:
            if self._listing_query:
                raise
            self._listing_query = "*"
            return self.page(offset)

    def results(self, query: str, **paging: int) -> Page:
        items = self.raw_results(query, **paging)
        records = [record for record in map(_incoming, items) if record.remote_id and record.content]
        return Page(records, len(items))

    def raw_results(self, query: str, **paging: int) -> list[object]:
        parameters = {"project_id": self.target.project, "query": query, **paging}
        return self._list_in(self.call("GET", "/search", params=parameters), "results")

    def delete(self, remote_id: str) -> None:
        # An empty id or a dot would leave the URL of the route that deletes everything.
        if not remote_id.strip("./ "):
            raise Refused("the copy has no usable id")
        for route in self.delete_routes:
            reply = self.request("DELETE", route.format(id=quote(remote_id, safe="")))
            if _lacks_the_route(reply):
                continue
            self.delete_routes = [route]
            if reply.status != 404:
                self.checked(reply)
            return
        raise Refused("the server has no route for deleting")

    def checked(self, reply: HttpReply) -> Any:
        said = self.describe(reply)
        is_challenge_page = reply.data is None and reply.status in (200, 403, 415)
        if is_challenge_page or "imunify360" in said.lower():
            raise Blocked(
                f"blocked by the site's bot protection (HTTP {reply.status}); ask it to allow this address"
            )
        if reply.status in (403, 413) and re.search(r"quota|storage|plan|upgrade", said.lower()):
            raise self.over_quota(reply)
        if reply.status < 400 and field_in(reply.data, "success") is False:
            raise UnclearFault(f"the server failed ({said})")
        return super().checked(reply)

    def _user_stats(self) -> JsonObject:
        if not self._stats:
            stats = self.call("GET", "/user-stats")
            if not isinstance(stats, dict) or stats.keys() <= {"message", "code", "error"}:
                raise self.wrong_server()
            self._stats = stats
        return self._stats

    def _list_in(self, answer: object, name: str) -> list[object]:
        for items in (answer, field_in(answer, name), field_in(answer, "memories")):
            if isinstance(items, list):
                return items
        raise self.wrong_server()


def first_of(item: object, *names: str) -> str:
    """The first of these fields that holds a text or a whole number."""
    for name in names:
        value = field_in(item, name)
        if type(value) in (str, int) and value != "":
            return str(value)
    return ""


def _incoming(item: object) -> Incoming:
    return Incoming(
        remote_id=_id_in(item, "memory_id") or _id_in(item, "id"),
        content=first_of(item, "content", "memory"),
        category=first_of(item, "category"),
        stored_at=parse_time(first_of(item, *TIME_FIELDS)),
        metadata=object_in(item, "metadata"),
    )


def _id_in(item: object, name: str) -> str:
    remote_id = first_of(item, name).strip()
    if remote_id == "0" or not remote_id.isprintable():
        return ""
    return remote_id


def _lacks_the_route(reply: HttpReply) -> bool:
    """Any other 404 says that the memory is gone already."""
    if reply.status == 404:
        return not isinstance(reply.data, dict) or text_in(reply.data, "code") == "rest_no_route"
    return reply.status == 405
