"""Copy all that one store holds into another. Doing it twice changes nothing more."""

from dataclasses import replace

from cogniz_hooks.model.memory import TEAM, Memory
from cogniz_hooks.store.database import Store

# Their rows refer to nothing that a store numbers for itself. Where both have a row, the target's stays.
_PLAIN_TABLES = ("tombstones", "copies", "remotes", "sessions", "turn_owners", "calls", "moves")
_OUTBOX_COLUMNS = "url, memory_id, action, audience, queued_at, may_have_arrived"
_INJECTION_COLUMNS = "session, agent, turn_id, event, at, reason, size, prompt_digest"


def merge_stores(source: Store, target: Store) -> None:
    """Each must have forgotten what the other has. The search index follows; upkeep embeds anew."""
    with target.writing():
        new_rows = {}
        for (memory_id,) in source.db.execute("SELECT id FROM memories ORDER BY created_at, row").fetchall():
            memory = source.memories.get(memory_id)
            if memory and (kept := _merge_memory(target, memory)):
                new_rows[memory.row] = kept.row
        _drop_unused_remotes(source, target)
        for table in _PLAIN_TABLES:
            _copy_rows(source, target, table)
        _copy_rows(source, target, "outbox", _OUTBOX_COLUMNS)
        for row, score in source.db.execute("SELECT row, score FROM feedback"):
            if row in new_rows:
                target.db.execute("INSERT OR IGNORE INTO feedback VALUES (?, ?)", (new_rows[row], score))
        _merge_injections(source, target, new_rows)
        _merge_state(source, target)


def _merge_memory(target: Store, memory: Memory) -> Memory | None:
    """The memory as the target now has it. Of two versions, the shared one wins, and then the fuller one."""
    held = target.memories.get(memory.id)
    if held is None:
        target.memories.add(replace(memory))
        return target.memories.get(memory.id)
    if (memory.audience == TEAM, len(memory.parts)) > (held.audience == TEAM, len(held.parts)):
        target.memories.update(replace(memory, row=held.row), memory.created_at)
    return held


def _drop_unused_remotes(source: Store, target: Store) -> None:
    """A back end that the target has never synced with gives way to what the source knows of it."""
    for (url,) in source.db.execute("SELECT url FROM remotes WHERE project != ''"):
        target.db.execute("DELETE FROM remotes WHERE url = ? AND project = ''", (url,))


def _copy_rows(source: Store, target: Store, table: str, columns: str = "*") -> None:
    rows = source.db.execute(f"SELECT {columns} FROM {table}")
    names = [column[0] for column in rows.description]
    placeholders = ", ".join("?" for _ in names)
    target.db.executemany(f"INSERT OR IGNORE INTO {table} ({', '.join(names)}) VALUES ({placeholders})", rows)


def _merge_injections(source: Store, target: Store, new_rows: dict[int, int]) -> None:
    present = set(target.db.execute(f"SELECT {_INJECTION_COLUMNS} FROM injections"))
    for number, *fields in source.db.execute(f"SELECT number, {_INJECTION_COLUMNS} FROM injections"):
        if tuple(fields) in present:
            continue
        insert = f"INSERT INTO injections ({_INJECTION_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        new_number = target.db.execute(insert, fields).lastrowid or 0
        target.injections.keep_passages(new_number, source.injections.passages(number))
        quotations = "SELECT row, is_settled, shown FROM quotations WHERE injection = ?"
        for row, is_settled, shown in source.db.execute(quotations, (number,)):
            if row in new_rows:
                target.db.execute(
                    "INSERT INTO quotations (injection, row, is_settled, shown) VALUES (?, ?, ?, ?)",
                    (new_number, new_rows[row], is_settled, shown),
                )


def _merge_state(source: Store, target: Store) -> None:
    for (key,) in source.db.execute("SELECT key FROM state"):
        value, held = source.state.get(key), target.state.get(key)
        if held is None:
            target.state.set(key, value)
        elif isinstance(value, dict) and isinstance(held, dict):  # Such as the files that are followed.
            target.state.set(key, value | held)
