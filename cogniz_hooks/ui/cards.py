"""A memory as the page shows it."""

from collections.abc import Iterable

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TEAM, WRITTEN_KINDS, Memory, Origin
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.changing import check_can_share, what_forgetting_leaves
from cogniz_hooks.recall import freshness
from cogniz_hooks.store.outbox import STORE, OutboxEntry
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
        "freshness": freshness_tag(label),
        "is_open": not memory.sealed,
        "is_written": memory.kind in WRITTEN_KINDS and memory.origin is not Origin.CAPTURE,
        "is_replaced": store.memories.is_hidden(memory.id),
        "owner": memory.owner,
        "disputed_by": memory.disputed_by,
        "corrects": corrected and mention(corrected),
        "corrections": [mention(each) for each in store.memories.corrections_of(memory.id)],
        "times_quoted": project.browsing.times_quoted(memory.row),
        "upload": upload,
        "on_forgetting": what_forgetting_leaves(project.workspace, store, memory),
        "why_no_diff": _why_no_diff(project),
        "cannot_share": _why_not_share(project, memory, upload),
    }


def freshness_tag(label: str) -> Json | None:
    return {"label": label, "tone": _TONES.get(label, "unsure")} if label else None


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


def _why_no_diff(project: OpenProject) -> str:
    """Of a change that has only its file's name."""
    shortest = project.workspace.settings.auto_save.min_content_length if project.workspace else 0
    if shortest:
        return (
            f"No lines were kept. Edits under {shortest} characters keep none, as `min_content_length` is set"
        )
    return "No lines were kept, as happens where a command made the change, or in the middle of a long turn"


def _state_of_upload(project: OpenProject, memory: Memory) -> str | None:
    """As far as its audience goes: what the user's personal back end holds, the team has not got."""
    store = project.store
    passed_over = [each.url for each in project.connections if each.is_personal and memory.audience == TEAM]
    for entry in store.outbox.entries_for(memory.id):
        if entry.action == STORE and entry.url not in passed_over:
            return _why_it_waits(project, entry)
    # Until a share is delivered, the team has nothing, whatever was uploaded before.
    if any(
        copy.serves(memory.audience) and copy.url not in passed_over for copy in store.copies.of(memory.id)
    ):
        return "uploaded"
    if memory.audience == TEAM and not memory.is_a_teammates:
        return "unsent"
    return None


def _why_it_waits(project: OpenProject, entry: OutboxEntry) -> str:
    if entry.refusal:
        return "refused"
    if project.workspace and all(each.url != entry.url for each in project.connections):
        return "logged out"
    remote = project.store.remotes.get(entry.url)
    return "failing" if remote and remote.fault else "waiting"


def _why_not_share(project: OpenProject, memory: Memory, upload: str | None) -> str:
    if project.workspace and project.workspace.is_personal:
        return "personal memory is never shared"
    try:
        check_can_share(project.store, memory)
    except Fault as fault:
        return str(fault)
    # Sharing again sends what is older than the connection.
    if memory.audience == TEAM and (upload != "unsent" or not project.connection):
        return "it is already for the team"
    return ""
