"""What a session is told when it starts."""

from __future__ import annotations

from cogniz_hooks.memory import COMMIT, TURN, WRITTEN_KINDS, Memory
from cogniz_hooks.recall.frame import BRIEF_BUDGET, Quoted, Record, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cogniz_hooks.config.workspace import Workspace
    from cogniz_hooks.store.database import Store
    from cogniz_hooks.store.sessions import Session

_STANDING = ("decision", "anti_pattern")


def brief(workspace: Workspace, store: Store, session: Session) -> Quoted:
    rules = workspace.settings.session_start
    if not rules.load_recent_memories:
        return Quoted("", [])
    limit = rules.memory_limit
    known = store.sessions.told(session).shown
    own = store.sessions.rows_in_context(session)

    def newest(*kinds: str) -> list[Memory]:
        found = store.memories.newest_of(kinds, limit + len(own))
        return [memory for memory in found if memory.row not in own]

    standing = newest(*_STANDING)
    recent = newest(TURN, *(kind for kind in WRITTEN_KINDS if kind not in _STANDING))
    standing = standing[: max(limit // 2, limit - len(recent))]
    recent = (recent + newest(COMMIT))[: limit - len(standing)]
    records = [Record(memory, heading="Standing notes:") for memory in standing]
    records += [Record(memory, heading="Recent work:") for memory in recent]
    records = [record for record in records if record.lead.id not in known]
    return quote(records, BRIEF_BUDGET, each=rules.context_length)
