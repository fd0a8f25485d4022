"""Search as the user types: finish a half-typed word, and find the words that a search matched."""

from collections import Counter
from collections.abc import Collection

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations.narrowing import authors_in, with_the_named_authors
from cogniz_hooks.operations.searching import Searcher
from cogniz_hooks.search.find import Hit, search
from cogniz_hooks.store.selection import NarrowedIndex, Selection
from cogniz_hooks.store.terms import terms_of_word, words_of
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import OpenProject

_SHORTEST_START = 3
_LONGEST_ENDING = 5
_MEMORIES_READ = 20


class TypedSearch:
    """A search for what is being typed. It stays on this machine, and keeps what it last searched for."""

    def __init__(self, project: OpenProject) -> None:
        self._project = project
        self.query = ""
        self.among = Selection()

    def find(self, query: str, *, remotely: bool, among: Selection) -> list[Hit]:
        """Where it names an author and a topic, that author's matches come first."""
        store = self._project.store
        named = authors_in(store, query, among)
        is_only_a_name = named and not named.topic
        self.query, self.among = query if is_only_a_name else _completed(self._project, query), among
        hits = self._by_words(self.query, among)
        if named and named.topic:
            theirs = self._by_words(_completed(self._project, named.topic), named.among)
            rows = {hit.memory.row for hit in theirs}
            hits = theirs + [hit for hit in hits if hit.memory.row not in rows]
        return with_the_named_authors(hits, store, named, 2 * PAGE_LENGTH)

    def _by_words(self, query: str, among: Selection) -> list[Hit]:
        workspace, store = self._project.workspace, self._project.store
        if not workspace:
            return search(store, query, PAGE_LENGTH, index=NarrowedIndex(store.db, among))
        return Searcher(workspace, store, PAGE_LENGTH, by_meaning=False).find(
            query, remotely=False, among=among
        )


def _completed(project: OpenProject, query: str) -> str:
    """With its last word finished as recent memories would, unless some memory has it as it is."""
    typed = (words_of(query) or [""])[-1]
    terms = terms_of_word(typed) if typed else []
    if not terms or not query.endswith(typed) or project.store.index.rows_with(terms, 1):
        return query
    start = typed.lower().replace("_", "")
    # What was typed may already reach past the stem, as "validati" does.
    for length in range(len(start), max(len(start) - _LONGEST_ENDING, _SHORTEST_START - 1), -1):
        texts = project.browsing.texts_with_prefix(start[:length], _MEMORIES_READ)
        words = Counter(word for word in words_of(" ".join(texts)) if word.lower().startswith(typed.lower()))
        if words:
            return query.removesuffix(typed) + words.most_common(1)[0][0]
    return query


def matching_words(memory: Memory, terms: Collection[str]) -> list[str]:
    """The memory's words that the search matched, as it spells them."""
    # Stemming is the slow part, and a word that matches holds the start of its term.
    starts = {term[:2] for term in terms}
    matching = []
    for word in set(words_of(" ".join([memory.text, *memory.files]))):
        is_likely = not word.isascii() or any(start in word.lower() for start in starts)
        if is_likely and any(term in terms for term in terms_of_word(word)):
            matching.append(word)
    return sorted(matching)
