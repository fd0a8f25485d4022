"""Split text into sentences, and judge which ones carry a rule or a reason."""

from __future__ import annotations

from cogniz_hooks.store.terms import words_of

_RULING = """always never must mustn should shouldn only don doesn cannot not no instead rather except unless
    exactly least most every keep stay stays leave avoid require required requires rule policy limit cap max
    allowed forbidden agreed decided decision settled anymore longer whatever regardless"""
_REASONING = "because since so therefore otherwise why cause caused means reason avoid avoids prevents fixes"
_RECAPPING = "recap summary summarise summarize summing sum overall final finally conclusion settled tldr"
_OBJECTING = "no nope not don wrong wait actually stop revert undo but hmm nah won doesn can't"

_RULE_WORDS, _REASON_WORDS, _RECAP_WORDS, _OBJECTIONS = (
    frozenset(words.split()) for words in (_RULING, _REASONING, _RECAPPING, _OBJECTING)
)
_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "etc.", "cf.")
_LIST_MARKS = ("- ", "* ", "+ ", "• ", "#", "|", ">", "```")


def split_line(line: str) -> list[str]:
    for mark in ".!?":
        line = line.replace(f"{mark} ", f"{mark}\n")
    if not line.isascii():
        for mark in "。！？":
            line = line.replace(mark, f"{mark}\n")
    sentences: list[str] = []
    for piece in filter(None, map(str.strip, line.split("\n"))):
        if sentences and (sentences[-1].endswith(_ABBREVIATIONS) or sentences[-1][:-1].isdigit()):
            sentences[-1] += " " + piece
        else:
            sentences.append(piece)
    return sentences


def unwrapped(text: str) -> list[str]:
    """Lines, with those that were only broken for width joined again."""
    lines: list[str] = []
    was_full = False
    for line in map(str.strip, text.split("\n")):
        if was_full and line and not line.startswith(_LIST_MARKS) and not line[:2].rstrip(".").isdigit():
            lines[-1] += " " + line
        else:
            lines.append(line)
        was_full = 50 <= len(line) <= 100 and len(lines) > 1
    return [line for line in lines if line]


class Wording:
    def __init__(self, sentence: str) -> None:
        words = words_of(sentence.lower())
        self.length = len(words)
        self.rules = len(_RULE_WORDS.intersection(words))
        self.gives_reason = not _REASON_WORDS.isdisjoint(words)
        self.recaps = not _RECAP_WORDS.isdisjoint(words[:6])
        self.objects = not _OBJECTIONS.isdisjoint(words[:3])
        self.has_number = any(word[0].isdigit() for word in words)
        self.is_question = sentence.endswith(("?", "？"))
        # Logs and code are mostly digits and punctuation, where prose is words between spaces.
        tokens = sentence.split()
        plain = sum(token.strip(".,:;!?()*\"'’").replace("'", "").isalpha() for token in tokens)
        self.is_prose = plain * 2 >= len(tokens) or not sentence.isascii()
