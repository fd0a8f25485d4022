"""Keep projects apart on a service that has no projects of its own."""

import re
from urllib.parse import unquote

from cogniz_hooks.model.memory import ID_PATTERN
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Outgoing
from cogniz_hooks.system.text import digest

_PLAIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_DERIVED = re.compile(r".*--[0-9a-f]{16}")


def name_for(project: str) -> str:
    """An agent id or dataset name that every service takes, and that no other project gets."""
    # Capitals are not plain, because a service may keep each name in a folder that ignores case.
    if _PLAIN.fullmatch(project) and not _DERIVED.fullmatch(project):
        return project
    stem = re.sub(r"[^a-z0-9]+", "-", project.lower())[:40].strip("-") or "project"
    return f"{stem}--{digest(project, length=16)}"


def tag_of(project: str) -> str:
    """What a project's records are tagged with, as several may be set to use one agent id or dataset."""
    return digest(project, length=12)


def tagged_content(record: Outgoing, project: str) -> str:
    return wire.with_fact(record, "project", tag_of(project)).content


def belongs_to(content: str, project: str) -> bool:
    """True of this project's records and of other tools'. False of ours where the service spoilt the id."""
    _, facts = wire.footer_of(content)
    if "id" in facts and not re.fullmatch(ID_PATTERN, unquote(facts["id"])):
        return False
    return facts.get("project") in (None, tag_of(project))


def is_copy_of(content: str, memory_id: str) -> bool:
    _, facts = wire.footer_of(content)
    return facts.get("id") == wire.search_term(memory_id)
