"""Read a prompt as a query."""

from __future__ import annotations

from cogniz_hooks.store.terms import terms_of_word, words_of

_STOP_WORDS = """a about after again all also am an and any are as at be been before being but by can could d did
do does for from had has have he her here him his how i if in into is it its just ll m me my no not now of ok on
or our please re s she should so some t than thanks that the their them then there these they this those to too
us ve was we were what when where which who why will with would yes you your"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def _telling_words(text: str) -> list[str]:
    words = list(dict.fromkeys(words_of(text[:8000])))
    return [word for word in words if word.lower() not in STOP_WORDS] or words


def query_terms(text: str) -> list[str]:
    return list(dict.fromkeys(term for word in _telling_words(text) for term in terms_of_word(word)))[:48]


def keywords(text: str, limit: int) -> list[str]:
    """The most telling words of a text as they were written, best first."""
    return sorted(_telling_words(text), key=len, reverse=True)[:limit]
