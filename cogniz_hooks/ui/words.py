"""The index holds whole, stemmed words. Finish a half-typed one for it, and find those that it matched."""

from collections import Counter
from collections.abc import Collection

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.store.terms import terms_of_word, words_of
from cogniz_hooks.ui.stores import OpenProject

_SHORTEST_START = 3
_LONGEST_ENDING = 5
_MEMORIES_READ = 20


def completed(project: OpenProject, query: str) -> str:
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
