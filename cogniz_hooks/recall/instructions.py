"""What an agent reads by itself in CLAUDE.md, AGENTS.md and their like, so that no rule repeats it."""

import os
import re
from collections.abc import Iterable
from functools import cached_property

from cogniz_hooks.model.matter import NEGATIONS, Gist, gist_of

_BYTES_READ = 32_000  # Codex reads no further.
_MOST_FILES = 20
_NO_INSTRUCTION = r"(?s)<!--.*?-->|```.*?```|~~.*?~~"
_MARKER = r"\s*(?:[-*+>#]+|\d+[.)])\s"
_SHORTEST_WRAPPED_LINE = 60
# A label in bold, or a closing remark that makes no exception.
_ASIDE = r"^\W*\*\*[^*]*(?::\*\*|\*\*:)|\((?![^()]*\b(?:except|unless|only|if|when)\b)[^()]*\)\W*$"
_NARROWING = r"^(?:in|for|on|when|if) (?!this |all )|\bonly\b"
_SENTENCE_END = r"[.!](?:\s|$)"


class Instructions:
    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._paths = list(paths)

    def give(self, rule_text: str) -> bool:
        """Whether they have each sentence of the rule, and whole: a longer one may say otherwise."""
        sentences = [each for each in re.split(_SENTENCE_END, rule_text) if each.strip()]
        return gist_of(rule_text) in self._gists or {*map(gist_of, sentences or [rule_text])} <= self._gists

    @cached_property
    def _gists(self) -> set[Gist]:
        gists: set[Gist] = set()
        for text in self._texts():
            for item in _items_in(text):
                plain = re.sub(_ASIDE, "", item)
                gists.update(map(gist_of, [item, plain, *re.split(_SENTENCE_END, plain)]))
        return gists

    def _texts(self) -> list[str]:
        """Also of the files that one includes by `@path`, which AGENTS.md cannot do."""
        paths, texts = [path for path in self._paths if os.path.isfile(path)], []
        for path in paths:
            try:
                with open(path, "rb") as file:
                    text = file.read(_BYTES_READ).decode("utf-8-sig", "replace").replace("\r\n", "\n")
            except OSError:
                continue
            texts.append(re.sub(_NO_INSTRUCTION, "\n\n", text))
            if os.path.basename(path).startswith("AGENTS"):
                continue
            for name in re.findall(r"(?<!\S)@(\S+\.md)\b", re.sub(r"`[^`\n]*`", "", texts[-1])):
                included = os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(name)))
                if included not in paths and len(paths) < _MOST_FILES and os.path.isfile(included):
                    paths.append(included)
        return texts


def _items_in(text: str) -> list[str]:
    """Its list items and paragraphs, but not those whose sense is changed by what they stand under."""
    items, heading, lead_in = [], "", ""
    for line in _unwrapped(text):
        item = re.sub(f"^{_MARKER}", "", line).strip()
        if line.startswith("#"):
            heading = lead_in = ""
        elif not re.match(_MARKER, line):
            lead_in = ""
        if not _changes_the_sense(heading, item) and not _changes_the_sense(lead_in, item):
            items.append(item)
        if line.startswith("#"):
            heading = item
        elif item.rstrip("*").endswith(":"):
            lead_in = item
    return items


def _unwrapped(text: str) -> list[str]:
    """The lines that are not blank, each with those that continue it."""
    lines: list[str] = []
    for before, line in zip(["", *text.split("\n")], text.split("\n"), strict=False):
        goes_on = len(before) >= _SHORTEST_WRAPPED_LINE or line.startswith((" ", "unless ", "except "))
        if not line.strip():
            continue
        if goes_on and before.strip() and not before.startswith("#") and not re.match(_MARKER, line):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line)
    return lines


def _changes_the_sense(title: str, item: str) -> bool:
    """ "Use mocks" under "Never:" or under "In the legacy code:" is not the rule "Use mocks"."""
    words = re.findall(r"\w+", re.sub("['’]", "", title.lower()))
    _, unwanted = gist_of(item)
    return bool(re.search(_NARROWING, " ".join(words))) or (not unwanted and not NEGATIONS.isdisjoint(words))
