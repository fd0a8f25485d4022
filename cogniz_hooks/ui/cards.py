"""A memory as the page shows it."""

from collections.abc import Iterable

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TEAM, WRITTEN_KINDS, Memory, Origin
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.changing import check_can_share
from cogniz_hooks.recall import freshness
from cogniz_hooks.store.outbox import STORE
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import clip
from cogniz_hooks.ui.stores import OpenProject

Json = dict[str, object]

_SUMMARY_LENGTH = 160
_TONES = {
    **dict.fromkeys((freshness.PRESENT, freshness.UNCHANGED), "good"),
    **dict.fromkeys((freshness.REPLACED, freshness.UNDONE, freshness.GONE), "bad"),
}


def cards(project: OpenProject, memories: Iterable[Memory]) -> list[Json]:
    if not project.workspace:
        return [card(project, memory, freshness.UNKNOWN) for memory in memories]
    judge = freshness.Freshness(project.workspace, project.store)
    return [card(project, memory, judge.label([memory])) for memory in memories]


def card(project: OpenProject, memory: Memory, label: str) -> Json:
    store = project.store
    corrected = store.memories.get(memory.supersedes) if memory.supersedes else None
    upload = _state_of_upload(project, memory)
    return {
        **summary_of(memory),
        "short_id": memory.short_id,
        "parts": parts_of(memory),
        "freshness": {"label": label, "tone": _TONES.get(label, "unsure")} if label else None,
        "is_open": not memory.sealed,
        "is_written": memory.kind in WRITTEN_KINDS and memory.origin is not Origin.CAPTURE,
        "is_replaced": store.memories.is_hidden(memory.id),
        "owner": memory.owner,
        "disputed_by": memory.disputed_by,
        "corrects": corrected and mention(corrected),
        "corrections": [mention(each) for each in store.memories.corrections_of(memory.id)],
        "times_quoted": project.browsing.times_quoted(memory.row),
        "upload": upload,
        "has_copy": bool(store.copies.of(memory.id)),
        "cannot_share": _why_not_share(project, memory, upload),
    }


def mention(memory: Memory) -> Json:
    """Enough to name it and link to it."""
    return {
        "id": memory.id,
        "short_id": memory.short_id,
        "kind": memory.kind,
        "author": memory.author,
        "owner": memory.owner,
        "summary": clip(memory.text.partition("\n")[0], _SUMMARY_LENGTH),
    }


def parts_of(memory: Memory) -> list[dict[str, str]]:
    return [{"label": turn.LABELS.get(part.kind, ""), "text": part.text} for part in memory.parts]


def _state_of_upload(project: OpenProject, memory: Memory) -> str | None:
    for entry in project.store.outbox.entries_for(memory.id):
        if entry.action == STORE:
            return "refused" if entry.refusal else "waiting"
    # Until a share is delivered, the team has nothing, whatever was uploaded before.
    if any(copy.serves(memory.audience) for copy in project.store.copies.of(memory.id)):
        return "uploaded"
    if memory.audience == TEAM and not memory.is_a_teammates:
        return "unsent"
    return None


def _why_not_share(project: OpenProject, memory: Memory, upload: str | None) -> str:
    try:
        check_can_share(project.store, memory)
    except Fault as fault:
        return str(fault)
    # Sharing again sends what is older than the connection.
    if memory.audience == TEAM and (upload != "unsent" or not project.connection):
        return "it is already for the team"
    return ""
