"""A Markdown file as its sections, each of which becomes a memory."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from cogniz_hooks.capture.off_record import without_paused_lines
from cogniz_hooks.model.memory import ANTI_PATTERN, DECISION, RULE_KINDS, Origin
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.text import clip, digest, one_line

MAX_FILE_BYTES = 1_000_000

_KIND_WORD = re.compile(r"\W*(?:\w+\W)?(?:(?P<decision>decisions?|adr)|anti.?patterns?|pitfalls?)\b", re.I)
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)\1[ \t]*(?:\n|$)", re.S)
_NOT_STANDING_KIND = "research"
_SUMMARY_LENGTH = 200


class Section(NamedTuple):
    title: str
    text: str  # With the title. It is empty if all of it was written during a pause.
    kind: str
    status: str = ""  # Why it does not stand, such as "Rejected".
    is_partial: bool = False  # Lines that were written during a pause have been left out.


@dataclass
class MarkdownDocument:
    key: str  # The same on every machine that has this document.
    sections: dict[str, Section]  # By name, which is a digest of the title.
    changed_at: float
    origin: Origin
    agent: str = ""


def kind_named_in(title: str) -> str:
    found = _KIND_WORD.match(title)
    if not found:
        return ""
    return DECISION if found["decision"] else ANTI_PATTERN


def split_front_matter(text: str) -> tuple[str, str]:
    found = _FRONT_MATTER.match(text)
    if not found or not re.search(r"^[\w\"' -]+[:=]", found[2], re.M):
        return "", text
    return found[2], text[found.end() :]


def by_name(workspace: Workspace, key: str, sections: list[Section]) -> dict[str, Section]:
    """The sections as they are to be remembered."""
    named: dict[str, Section] = {}
    for section in sections:
        title = section.title
        while digest(title) in named:
            title += "'"
        section = _without_paused_lines(workspace, section)
        if section.status and section.text:
            section = _not_standing(key, section)
        named[digest(title)] = section
    return named


def _without_paused_lines(workspace: Workspace, section: Section) -> Section:
    text = without_paused_lines(workspace, section.text).strip()
    if text == section.text:
        return section
    if text == section.title and not section.status:
        text = ""
    return section._replace(text=text, is_partial=True)


def _not_standing(key: str, section: Section) -> Section:
    """A decision is cut to one line, so that no excerpt can show its wording without its status."""
    text = section.text
    if section.kind in RULE_KINDS:
        lines = [line for line in text.split("\n") if line.strip("-= ")]
        # A whole record's title says what was decided, and a heading may only name the subject.
        summary = ": ".join(lines[: 2 if section.title else 1])
        text = f"{clip(one_line(summary), _SUMMARY_LENGTH)} (see {'/'.join(key.split('/')[-3:])})"
    return section._replace(text=f"{section.status}, not in force: {text}", kind=_NOT_STANDING_KIND)
