"""Turn text into the normalised terms that the index stores and queries look for.

This runs inside every save, so it uses string methods: compiling one regex would cost as much as the work.
"""

from __future__ import annotations

LONGEST_WORD = 48  # anything longer is a hash or encoded data

_PUNCTUATION_TO_SPACE = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256)
)
_UNSPACED_SCRIPTS = (
    ("\u0e00", "\u0eff"),  # Thai, Lao
    ("\u1000", "\u109f"),  # Myanmar
    ("\u1780", "\u17ff"),  # Khmer
    ("\u3005", "\u30ff"),  # kana
    ("\u3400", "\u9fff"),  # Han
    ("\uac00", "\ud7af"),  # Hangul has spaces, but joins particles to its words
    ("\U00020000", "\U0003ffff"),  # rare Han
)
_VOWELS = frozenset("aeiouy")


def terms_of(text: str) -> list[str]:
    """The terms of a text, in order. An identifier gives its parts and also itself as one word."""
    known: dict[str, list[str]] = {}
    terms: list[str] = []
    for word in words_of(text):
        if word not in known:
            known[word] = terms_of_word(word)
        terms += known[word]
    return terms


def words_of(text: str) -> list[str]:
    """The runs of letters, digits and underscores, as they were written."""
    words = text.encode("utf-8", "replace").translate(_PUNCTUATION_TO_SPACE).decode().split()
    if text.isascii():
        return words
    return [piece for word in words for piece in ((word,) if word.isascii() else _split_unicode(word))]


def terms_of_word(word: str) -> list[str]:
    if not word.isascii():
        if is_unspaced(word[0]):
            return [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        word = _without_accents(word)
    if len(word) > LONGEST_WORD and "_" not in word:
        return []
    if word.isalpha() and (word.islower() or word.istitle()):
        return [stem(word.casefold())]
    parts = [part.casefold() for piece in word.split("_") for part in _split_camel_case(piece)]
    if len(parts) > 1:
        parts.append("".join(parts))
    return [stem(part) for part in parts if len(part) <= LONGEST_WORD]


def is_unspaced(character: str) -> bool:
    """Is it from a script whose words cannot be told apart, and so are indexed as pairs of characters?"""
    return character >= "\u0e00" and any(first <= character <= last for first, last in _UNSPACED_SCRIPTS)


def stem(word: str) -> str:
    """Strip English inflections from a lower-case word."""
    if len(word) < 4:
        return word
    if word[-1] == "s" and word[-2] not in "su":
        word = word[:-1]
    if word.endswith(("ing", "ed")):
        root = word[:-3] if word[-1] == "g" else word[:-2]
        if len(root) > 2 and not _VOWELS.isdisjoint(root):
            word = root
    if len(word) > 3:
        if word[-1] == "e" or word[-1] == word[-2]:
            return word[:-1]
        if word[-1] == "y":
            return word[:-1] + "i"
    return word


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

    pieces = [""]
    in_unspaced = False
    for character in unicodedata.normalize("NFKC", word):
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

    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
