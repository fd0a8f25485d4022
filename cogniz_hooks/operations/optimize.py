"""Find what a store could do without: memories that repeat another, and old turns that nothing recalled."""

from collections import defaultdict
from dataclasses import dataclass

from cogniz_hooks.model.memory import COMMIT, TURN, Memory
from cogniz_hooks.search.duplicates import Terms, says_no_more
from cogniz_hooks.store.database import Store

_KEY_TERMS, _MOST_COMPARED = 3, 30


@dataclass
class Removable:
    memory: Memory
    repeats: Memory | None = None  # None for an old turn.


def find_removable(store: Store, *, older_than: float) -> list[Removable]:
    """Never a commit, a teammate's memory, a side of a correction, or what a back end has or is to get."""
    memories = list(store.memories.every())
    corrected_ids = {memory.supersedes for memory in memories}
    verdicts = store.injections.verdicts()
    candidates = []
    for memory in memories:
        is_protected = memory.is_a_teammates or memory.supersedes or memory.id in corrected_ids
        if memory.sealed and memory.kind != COMMIT and not is_protected and verdicts.get(memory.row, 0) >= 0:
            candidates.append(memory)
    found = _repeats(store, candidates)
    repeating_ids = {each.memory.id for each in found}
    used_rows = store.injections.rows_ever_quoted() | verdicts.keys()
    used_rows.update(each.repeats.row for each in found if each.repeats)
    # A session is recalled as a whole, so it is kept or dropped as one.
    live_sessions = set()
    for memory in memories:
        if memory.row in used_rows or memory.created_at >= older_than:
            live_sessions.add(memory.session or memory.id)
    for memory in candidates:
        is_live = (memory.session or memory.id) in live_sessions
        if memory.kind == TURN and not is_live and memory.id not in repeating_ids:
            found.append(Removable(memory))
    return [each for each in found if each.memory.row not in verdicts and _is_only_here(store, each.memory)]


def _is_only_here(store: Store, memory: Memory) -> bool:
    """What a back end holds must stay where the user can see it and forget it."""
    return not store.copies.of(memory.id) and not store.outbox.entries_for(memory.id)


def _repeats(store: Store, memories: list[Memory]) -> list[Removable]:
    """Of two that say the same, the fuller stays, or else the newer."""
    by_row = {memory.row: memory for memory in memories}
    fullest_first = [Terms(document) for document in store.index.documents(by_row)]
    fullest_first.sort(key=lambda each: (-len(each.terms), -each.document.created_at))
    kept: dict[object, list[Terms]] = defaultdict(list)
    found = []
    for own in fullest_first:
        memory = by_row[own.document.row]
        # Look-alikes share their first terms or their last, which saves comparing every pair.
        group = (memory.kind, memory.audience, memory.owner, *sorted(memory.files))
        start, end = (group, *own.terms[:_KEY_TERMS]), (group, *own.terms[-_KEY_TERMS:])
        for other in kept[start][-_MOST_COMPARED:] + kept[end][-_MOST_COMPARED:]:
            twin = by_row[other.document.row]
            if own.is_like(other) and own.adds_nothing_to(other) and says_no_more(memory.text, twin.text):
                found.append(Removable(memory, twin))
                break
        else:
            kept[start].append(own)
            kept[end].append(own)
    return found
