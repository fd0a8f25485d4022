"""Narrow to a branch or an author, which takes more than comparing a column."""

from typing import NamedTuple

from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.task_state import MAIN_BRANCHES
from cogniz_hooks.search.find import Hit
from cogniz_hooks.search.match import Match
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.store.terms import terms_of, words_of

_LONGEST_LOG_BYTES = 100_000_000


class NamedAuthors(NamedTuple):
    among: Selection  # Narrowed to them.
    topic: str  # The query's other words, if it has any that can be searched for.


def with_its_commits(workspace: Workspace | None, store: Store, among: Selection) -> Selection:
    """A commit is stored without a branch, so git is asked which ones the selected branch has."""
    if not among.branch:
        return among
    checkout = workspace.checkout if workspace else None
    if not checkout:  # Most commits of a repository that is gone were on its main branch.
        return among.with_commits(store.db, lambda _: among.branch in MAIN_BRANCHES)
    for place in ("heads", "remotes/origin", "remotes"):
        ref = f"refs/{place}/{among.branch}"
        log = checkout.run("rev-list", ref, "--", max_bytes=_LONGEST_LOG_BYTES)
        if log.status == 0:
            return among.with_commits(store.db, set(log.output.split()).__contains__)
    return among


def by_author(store: Store, among: Selection, name: str) -> Selection:
    """Any part of the name will do, in any case."""
    if not name:
        return among
    authors = [each for each in store.memories.authors() if name.casefold() in each.casefold()]
    return among._replace(authors=tuple(authors) or (name,))


def authors_in(store: Store, query: str, among: Selection) -> NamedAuthors | None:
    """Those of whose names the query has the most words. None if it names nobody."""
    asked = {word.casefold() for word in words_of(query) if terms_of(word)}
    names = {}
    for author in among.authors or store.memories.authors():
        names[author] = asked.intersection(words_of(author.casefold()))
    most_words = max(map(len, names.values()), default=0)
    if not most_words:
        return None
    authors = tuple(author for author, words in names.items() if len(words) == most_words)
    named = {word for author in authors for word in names[author]}
    topic = " ".join(word for word in words_of(query) if word.casefold() not in named and terms_of(word))
    return NamedAuthors(among._replace(authors=authors), topic)


def with_the_named_authors(
    hits: list[Hit], store: Store, named: NamedAuthors | None, limit: int
) -> list[Hit]:
    """Where a query is only a name, that author's newest memories follow those that mention it."""
    if not named or named.topic:
        return hits
    joined = {hit.memory.id: hit for hit in hits}
    for memory in store.memories.newest_among(named.among, limit):
        for document in store.index.documents([memory.row]):
            joined.setdefault(memory.id, Hit(memory, Match(document, {}, {"its author": 0}, 0)))
    return list(joined.values())[:limit]
