"""Put a memory into the search index and the cues, or take it out of both."""

import sqlite3

from cogniz_hooks.model.memory import TURN, WRITTEN_KINDS, Memory
from cogniz_hooks.store.cues import Cues
from cogniz_hooks.store.rows import is_bare
from cogniz_hooks.store.search_index import SearchIndex

_SUBJECT_LENGTH = 200


def put_in_index(db: sqlite3.Connection, memory: Memory) -> None:
    if is_bare(memory):
        return
    Cues(db).put(memory)
    subject, body = _subject_and_body(memory)
    SearchIndex(db).put(
        memory.row,
        subject=subject,
        body=body,
        files=memory.files,
        conversation=memory.session if memory.kind == TURN else "",
        created_at=memory.created_at,
        written=memory.kind in WRITTEN_KINDS,
    )


def take_from_index(db: sqlite3.Connection, memory: Memory) -> None:
    SearchIndex(db).remove(memory.row)
    db.execute("DELETE FROM cues WHERE row = ?", (memory.row,))


def _subject_and_body(memory: Memory) -> tuple[str, str]:
    """The text to search, without the labels of its parts."""
    text = "\n".join(part.text for part in memory.parts)
    end = len(text.partition("\n")[0])
    if end > _SUBJECT_LENGTH:
        end = max(text.rfind(" ", 0, _SUBJECT_LENGTH), 0) or _SUBJECT_LENGTH
    return text[:end], text[end:]
