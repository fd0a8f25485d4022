"""The Cogniz Memory Platform's REST API, and servers that imitate it."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import (
    Backend,
    Blocked,
    Incoming,
    Outgoing,
    Question,
    Refused,
    Site,
    Troubled,
)
from cogniz_hooks.sync.backends.cogniz_replies import (
    NoRoute,
    checked,
    first,
    has_no_route,
    id_in,
    incoming,
    items_in,
    message_in,
)
from cogniz_hooks.sync.backends.cogniz_survey import Survey
from cogniz_hooks.sync.backends.http import Http
from cogniz_hooks.sync.backends.listing import Page, read_listing
from cogniz_hooks.sync.backends.replies import objects_in
from cogniz_hooks.sync.backends.team import EXTENSION, TeamServer
from cogniz_hooks.system.text import digest

_SEARCH_LIMIT, _PAGE_SIZE = 25, 100
# The vendor's own clients disagree on which of these exists.
_DELETE_ROUTES = ("/memory/{}", "/delete/{}")


class Cogniz(Backend):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        headers = {"X-Memory-Platform-Client": "cogniz-hooks"}
        self._http = Http(site.url, headers | ({"Authorization": f"Bearer {site.key}"} if site.key else {}))
        self._wildcard = ""
        self._stats: dict[str, Any] = {}
        self._delete_routes = list(_DELETE_ROUTES)
        self._count_before = "", 0

    def best_dialect(self, *, ask_again: bool) -> Backend:
        """Calls to the hosted service count against a quota, so the answer is kept for each key."""
        memo, key = self.site.memo, digest(self.site.key, length=8)
        if ask_again or memo.get("key") != key:
            try:
                extensions = self._user_stats().get("extensions")
            except NoRoute:
                return self
            is_ours = isinstance(extensions, list) and EXTENSION in extensions
            user = first(self._stats, "user") if is_ours else ""
            if user != memo.get("user"):
                memo.clear()
            memo.update(key=key, user=user)
        return TeamServer(self.site, self._http) if memo["user"] else self

    def check_key(self) -> str:
        stats = self._user_stats()
        facts = [f"plan {plan}"] if (plan := first(stats, "plan_name", "plan")) else []
        if (used := first(stats, "api_calls_month")) and (limit := first(stats, "api_calls_limit")):
            facts.append(f"{used} of {'unlimited' if limit == '-1' else limit} calls used this month")
        return ", ".join(facts)

    def projects(self) -> list[str]:
        items = items_in(self._call("GET", "/projects"), "projects")
        return [first(item, "project_id") for item in items if isinstance(item, dict)]

    def store(self, record: Outgoing) -> str:
        body = {
            "content": record.content,
            "project_id": self.site.project,
            "project_name": self.site.title,
            "category": record.category,
            "metadata": record.metadata,
            "ai_platform": "cogniz-hooks",
            "infer": False,
            "auto_expire": False,
        }
        answer = self._call("POST", "/store", json=body)
        if isinstance(answer, dict) and (remote_id := id_in(answer, "memory_id")):
            return remote_id
        raise Troubled(f"the server answered without a memory id{message_in(answer)}")

    def find(self, memory_id: str) -> list[Incoming]:
        return self._search(query=wire.search_term(memory_id), limit=_SEARCH_LIMIT).records

    def search(self, question: Question) -> list[Incoming]:
        # The server matches substrings, so a question as a whole would find nothing.
        found = []
        for keyword in question.keywords:
            try:
                found += self._search(query=keyword, limit=_SEARCH_LIMIT).records
            except Refused:
                continue
        return found

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        return read_listing(self.site, self.page, _PAGE_SIZE, everything=everything)

    def page(self, offset: int) -> Page:
        try:
            return self._search(query=self._wildcard, limit=_PAGE_SIZE, offset=offset)
        except Refused:
            if self._wildcard:
                raise
            self._wildcard = "*"
            return self.page(offset)

    def delete(self, remote_id: str) -> None:
        # An empty id or a dot would leave the URL of the route that deletes everything.
        if not remote_id.strip("./ "):
            raise Refused("the copy has no usable id")
        for route in self._delete_routes:
            reply = self._http.request("DELETE", route.format(quote(remote_id, safe="")))
            if has_no_route(reply):
                continue
            self._delete_routes = [route]
            if reply.status not in (204, 404):
                checked(reply)
            return
        raise Refused("the server has no route for deleting")

    def survey(self, probe: Outgoing, store: Callable[[Outgoing], str]) -> Iterator[tuple[str, str]]:
        self._count_before = self._calls_counted(), self._http.requests_made
        return Survey(probe, lambda **asked: objects_in(self._items(**asked)), store).answers()

    def closing_survey(self) -> Iterator[tuple[str, str]]:
        if len(self._delete_routes) == 1:
            yield "delete route", f"DELETE {self._delete_routes[0].format('{id}')}"
        counted, made = self._count_before
        if counted.isdigit() and (now := self._calls_counted()).isdigit():
            yield (
                "quota",
                f"{int(now) - int(counted)} of the last {self._http.requests_made - made} calls counted",
            )

    def close(self) -> None:
        self._http.close()

    def _user_stats(self) -> dict[str, Any]:
        if not self._stats:
            stats = self._call("GET", "/user-stats")
            if not isinstance(stats, dict) or not stats.keys() - {"message", "code", "error"}:
                raise Blocked("the answer is not that of a Cogniz API")
            self._stats = stats
        return self._stats

    def _calls_counted(self) -> str:
        stats = self._http.request("GET", "/user-stats").data
        return first(stats, "api_calls_month") if isinstance(stats, dict) else ""

    def _items(self, **parameters: object) -> list[Any]:
        answer = self._call("GET", "/search", params={"project_id": self.site.project, **parameters})
        return items_in(answer, "results")

    def _search(self, **parameters: object) -> Page:
        items = self._items(**parameters)
        records = [incoming(item) for item in items if isinstance(item, dict)]
        return Page([record for record in records if record.remote_id and record.content], len(items))

    def _call(self, method: str, path: str, **options: Any) -> Any:
        return checked(self._http.request(method, path, **options))
