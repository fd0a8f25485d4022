"""A search whose query may name a period, alone or with a topic."""

from typing import Protocol

from cogniz_hooks.parsing.periods import UnclearDate, find_period
from cogniz_hooks.recall.questions import topic_of
from cogniz_hooks.search.find import Hit
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.system.clock import Period
from cogniz_hooks.system.text import one_line

_LONGEST_QUERY = 300  # A longer one is pasted, and its dates are a log's.


class Finder(Protocol):
    def find(self, query: str, *, remotely: bool, among: Selection) -> list[Hit]: ...


class DatedQuery:
    def __init__(self, query: str, among: Selection) -> None:
        """Raises UnclearDate."""
        self._query = query
        self._at_any_time = among
        try:
            self._mention = find_period(query) if len(query) <= _LONGEST_QUERY else None
        except UnclearDate as fault:
            raise UnclearDate(f'{fault}. To search for it as text, put it in "double quotes"') from None
        self.among = among
        # It names no topic, and so asks for all that was done.
        self.is_a_listing = among != Selection() and not query.strip()
        if self._mention:
            self.among = among.during(self._mention.period)
            self.is_a_listing = not topic_of(self._mention.rest)

    def find(self, searcher: Finder, *, remotely: bool) -> list[Hit]:
        """Where the period has nothing, the date may be words to look for, as in "the Friday deploy"."""
        if not self._mention:
            return searcher.find(self._query, remotely=remotely, among=self.among)
        words = self._mention.words.lower()
        if not self.is_a_listing:
            if hits := searcher.find(self._mention.rest, remotely=remotely, among=self.among):
                return hits
        elif not words[:4].isdigit():
            return []
        topic = set(terms_of(topic_of(self._mention.rest)))
        hits = []
        for hit in searcher.find(self._query, remotely=False, among=self._at_any_time):
            text = one_line(hit.memory.text)
            is_on_topic = not topic or not topic.isdisjoint(terms_of(text))
            if is_on_topic and words in text.lower():
                hits.append(hit)
        return hits


def nothing_matches(among: Selection) -> str:
    if among.since or among.until:
        return f"Nothing matches {Period(among.since, among.until)}."
    return "Nothing matches."
