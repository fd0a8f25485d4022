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


def mark_of(project: str) -> str:
    return digest(project, length=12)


def marked_content(record: Outgoing, project: str) -> str:
    """Several projects may be set to use one agent id or dataset."""
    return wire.with_fact(record, "project", mark_of(project)).content


def concerns(content: str, project: str) -> bool:
    """True of this project's records and of other tools'. False of ours where the service spoilt the id."""
    facts = wire.footer_of(content)[1]
    is_readable = "id" not in facts or re.fullmatch(ID_PATTERN, unquote(facts["id"]))
    return bool(is_readable) and facts.get("project") in (None, mark_of(project))


def is_about(content: str, memory_id: str) -> bool:
    return wire.footer_of(content)[1].get("id") == wire.search_term(memory_id)
