"""Turn text into the normalised terms that the index stores and queries look for.

This runs inside every save, so it uses string methods: compiling one regex would cost as much as the work.
"""

from __future__ import annotations

from functools import lru_cache

LONGEST_WORD = 48  # anything longer is a hash or encoded data

_PUNCTUATION_TO_SPACE = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256)
)
_UNSPACED_SCRIPTS = (
    ("\u3400", "\u9fff"),  # Han
    ("\u3005", "\u30ff"),  # kana
    ("\uac00", "\ud7af"),  # Hangul has spaces, but joins particles to its words
    ("\u0e00", "\u0eff"),  # Thai, Lao
    ("\u1000", "\u109f"),  # Myanmar
    ("\u1780", "\u17ff"),  # Khmer
    ("\U00020000", "\U0003ffff"),  # rare Han
)
_VOWELS = frozenset("aeiouy")
# Endings that derive one word from another, each with what replaces it.
_SUFFIXES = (
    ("ification", "ifi"),
    ("ation", ""),
    ("ate", ""),
    ("tion", "t"),
    ("sion", "s"),
    ("ment", ""),
    ("ly", ""),
)
_SUFFIX_ENDINGS = tuple(suffix for suffix, _ in _SUFFIXES)

_STOP_WORDS = """
a about above across actually after again against ago ah all almost along already also although always am
among an and another any anybody anyhow anyone anything anyway anywhere apparently are aren around as at
away basically be because been before being below besides between both btw but by can cannot cheers could
couldn d dear definitely did didn do does doesn doing don done during each eg either else enough especially
etc even ever every everybody everyone everything few for from further fyi get gets getting go goes going
gone gonna got gotta had hadn has hasn have haven having he hello her here hers herself hey hi him himself
his hm hmm honestly how however i ie if im in indeed instead into is isn it its itself just kinda kindly
least less let lets ll lol lot lots m many may maybe me meanwhile might mine more most mostly much must my
myself nah neither never no nobody nope nor not nothing now obviously of off often oh ok okay on once one
ones only onto oops or other others otherwise ought our ours ourselves out over own per perhaps please pls
pretty probably quite rather re really s same shall she should shouldn since so some somebody somehow
someone something sometimes somewhere soon sorry still such sure t than thank thanks that the their theirs
them themselves then there therefore these they this those though through thus thx till to too toward
towards uh um under unless until up upon us ve very via wanna was wasn we well went were weren what whatever
when whenever where whereas wherever whether which while who whoever whom whose why will with within without
won would wouldn wow yeah yep yes yet you your yours yourself yup
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def terms_of(text: str) -> list[str]:
    """The terms of a text, in order and without stop words."""
    return terms_of_words(words_of(text))


def terms_of_words(words: list[str]) -> list[str]:
    terms = {word: _known_terms(word) for word in set(words)}
    return [term for word in words for term in terms[word]]


@lru_cache(maxsize=2000)
def _known_terms(word: str) -> list[str]:
    """A turn is indexed anew at each of its events. The list is shared, and must not be changed."""
    return terms_of_word(word)


def stop_words_among(words: list[str]) -> list[str]:
    return sorted(STOP_WORDS.intersection(map(str.lower, words)))


def words_of(text: str) -> list[str]:
    """The runs of letters, digits and underscores, as they were written."""
    if "--" in text:
        text = _flags_as_identifiers(text)
    words = text.encode("utf-8", "replace").translate(_PUNCTUATION_TO_SPACE).decode().split()
    if text.isascii():
        return words
    return [piece for word in words for piece in ((word,) if word.isascii() else _split_unicode(word))]


def terms_of_word(word: str) -> list[str]:
    """An identifier gives its parts and then itself as one word, so that userId is user_id."""
    if not word.isascii():
        if is_unspaced(word[0]):
            return [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        word = _without_accents(word)
    if word.isalpha() and (word.islower() or word.istitle()):
        word = word.casefold()
        return [] if word in STOP_WORDS or len(word) > LONGEST_WORD else [stem(word)]
    if len(word) > LONGEST_WORD and "_" not in word:
        return []
    parts = [part.casefold() for piece in word.split("_") for part in _split_camel_case(piece)]
    if len(parts) > 1:
        parts.append("".join(parts))
    return [stem(part) for part in parts if part not in STOP_WORDS and len(part) <= LONGEST_WORD]


def is_unspaced(character: str) -> bool:
    """Is it from a script whose words cannot be told apart, and so are indexed as pairs of characters?"""
    if character >= "\u0e00":
        for first, last in _UNSPACED_SCRIPTS:
            if first <= character <= last:
                return True
    return False


def stem(word: str) -> str:
    """Strip English endings from a lower-case word, much as Porter's stemmer does but with fewer rules."""
    if len(word) < 4:
        return "id" if word == "ids" else word
    if not word.isascii():
        # Slavic languages inflect mostly by their last vowels.
        return word[:3] + word[3:].rstrip("аеиоуыьэюяі")
    if word[-1] == "s" and word[-2] not in "su":
        word = word[:-1]
    if word.endswith(("ing", "ed")) and not word.endswith("eed"):
        root = word[:-3] if word[-1] == "g" else word[:-2]
        if len(root) > 1 and not _VOWELS.isdisjoint(root):
            word = root + "e" if _is_short(root) or root.endswith("at") else root
    if word.endswith(_SUFFIX_ENDINGS):
        for suffix, replacement in _SUFFIXES:
            if word.endswith(suffix) and len(word) - len(suffix) > 3:
                word = word[: -len(suffix)] + replacement
                break
    if word[-1] == "e" and not _is_short(word[:-1]):
        word = word[:-1]
    if word[-1] == "y":
        return word[:-1] + "i"
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


def _is_short(root: str) -> bool:
    """Is it one short syllable, which a final e would turn into another word, as in "plan" and "plane"?"""
    return (
        len(root) > 1 and root[-1] not in "aeiouwxy" and root[-2] in _VOWELS and _VOWELS.isdisjoint(root[:-2])
    )


def _flags_as_identifiers(text: str) -> str:
    """Write --no-cache as no_cache, so that it is told from --cache."""
    pieces = text.split("--")
    for at in range(1, len(pieces)):
        if pieces[at][:1].islower() and not pieces[at - 1][-1:].isalnum():
            rest = pieces[at].lstrip("abcdefghijklmnopqrstuvwxyz0123456789-")
            pieces[at] = pieces[at].removesuffix(rest).replace("-", "_") + rest
    return " ".join(pieces)


def _split_camel_case(word: str) -> list[str]:
    if word.islower() or word.isupper() or word.isdigit():
        return [word]
    parts = []
    start = 0
    for at in range(1, len(word)):
        if not word[at].isupper():
            continue
        # "HTTPServer" divides before its last capital, but "URLs" is one word.
        following = word[at + 1 : at + 3]
        if not word[at - 1].isupper() or (len(following) == 2 and following.islower()):
            parts.append(word[start:at])
            start = at
    return [*parts, word[start:]] if word else []


def _split_unicode(word: str) -> list[str]:
    """Divide at punctuation and symbols, and where an unspaced script begins or ends."""
    import unicodedata

    word = unicodedata.normalize("NFKC", word)
    if word.isalnum() and max(word) < "\u0e00":
        return [word]
    pieces = [""]
    in_unspaced = False
    for character in word:
        if character.isalnum() or character == "_":
            if is_unspaced(character) != in_unspaced:
                in_unspaced = not in_unspaced
                pieces.append("")
            pieces[-1] += character
        elif pieces[-1] and unicodedata.category(character) in ("Mn", "Mc"):
            pieces[-1] += character
        else:
            pieces.append("")
    return [piece for piece in pieces if piece]


def _without_accents(word: str) -> str:
    import unicodedata

    word = unicodedata.normalize("NFD", word)
    return word if word.isalnum() else "".join(c for c in word if not unicodedata.combining(c))
