"""Split text into sentences, and read from their wording what they do in a conversation."""

from __future__ import annotations

_RULING = """
    always never must mustn't should shouldn't only don't dont doesn't cannot can't not no instead rather
    except unless exactly least most every everyone everything anyone anything keep stay stays leave avoid
    require required requires rule policy limit cap max allowed forbidden agreed decided decision settled
    anymore longer whatever whenever regardless until within
"""
_REASONING = "because since so therefore otherwise why cause caused means reason avoid avoids prevents fixes"
_RECAPPING = """recap summary summarise summarize sum overall final conclusion settled tl tldr writeup write
    changelog description short"""
_OBJECTING = "no nope not don't dont wrong wait actually stop revert undo but hmm nah won't doesn't can't"
_AGREEING = "ok okay k yes yeah yep sure fine good great agreed right go do ship sounds perfect makes"
_DIGRESSING = "unrelated separately btw also while another different otherwise"

_RULE_WORDS, _REASON_WORDS, _RECAP_WORDS, _OBJECTIONS, _AGREEMENTS, _DIGRESSIONS = (
    frozenset(words.encode().split())
    for words in (_RULING, _REASONING, _RECAPPING, _OBJECTING, _AGREEING, _DIGRESSING)
)
_PAST, _SPEAKER = frozenset((b"was", b"were", b"had")), ([b"i"], [b"i've"])
_TO_WORDS = (
    bytes(ord(chr(byte).lower()) if chr(byte).isalnum() or byte == 39 else 32 for byte in range(128))
    + b"x" * 128
)
_OF_PROSE = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ ,'`*-" + bytes(range(128, 256))
_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "etc.", "cf.")
_LIST_MARKS = ("- ", "* ", "+ ", "• ", "#", "|", ">", "```")


def split_line(line: str) -> list[str]:
    line = line.replace(". ", ".\n").replace("! ", "!\n").replace("? ", "?\n")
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
    """The cues are English. Other languages are judged by who spoke, where, and of what."""

    def __init__(self, sentence: str) -> None:
        self._bytes = sentence.replace("’", "'").encode("utf-8", "replace")
        self.words = self._bytes.translate(_TO_WORDS).split()
        self.is_question = sentence.endswith(("?", "？"))

    def is_prose(self) -> bool:
        """Logs and code are full of digits and punctuation."""
        is_phrase = len(self.words) > 2 or not self._bytes.isascii()
        return is_phrase and 4 * len(self._bytes.translate(None, _OF_PROSE)) < len(self._bytes)

    def rules(self) -> int:
        return len(_RULE_WORDS.intersection(self.words))

    def gives_reason(self) -> bool:
        return not _REASON_WORDS.isdisjoint(self.words)

    def tells_state(self) -> float:
        """Above zero for how things are now; below for how they were, or what the speaker did."""
        words = self.words
        return 1.2 * (b"now" in words) - 0.6 * (not _PAST.isdisjoint(words)) - 0.6 * (words[:1] in _SPEAKER)

    def recaps(self) -> bool:
        return not _RECAP_WORDS.isdisjoint(self.words[:8])

    def objects(self) -> bool:
        return not _OBJECTIONS.isdisjoint(self.words[:3])

    def only_agrees(self) -> bool:
        return 0 < len(self.words) <= 8 and self.words[0] in _AGREEMENTS and not self.is_question

    def digresses(self) -> bool:
        return not _DIGRESSIONS.isdisjoint(self.words[:3])
