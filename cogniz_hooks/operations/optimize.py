"""Find what a store could do without: memories that repeat another, and old turns that nothing recalled."""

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
    corrected = {memory.supersedes for memory in memories}
    verdicts = store.injections.verdicts()
    loose = [
        memory
        for memory in memories
        if memory.sealed
        and memory.kind != COMMIT
        and not (memory.is_a_teammates or memory.supersedes or memory.id in corrected)
        and verdicts.get(memory.row, 0) >= 0
    ]
    found = _repeats(store, loose)
    # A conversation is recalled as a whole, so it is kept or dropped as one.
    used = (
        store.injections.rows_ever_quoted()
        | verdicts.keys()
        | {each.repeats.row for each in found if each.repeats}
    )
    live = {each.session or each.id for each in memories if each.row in used or each.created_at >= older_than}
    repeated = {each.memory.id for each in found}
    found += [
        Removable(memory)
        for memory in loose
        if memory.kind == TURN and (memory.session or memory.id) not in live and memory.id not in repeated
    ]
    return [each for each in found if each.memory.row not in verdicts and _is_only_here(store, each.memory)]


def _is_only_here(store: Store, memory: Memory) -> bool:
    """What a back end holds must stay where the user can see it and forget it."""
    return not store.copies.of(memory.id) and not store.outbox.entries_for(memory.id)


def _repeats(store: Store, memories: list[Memory]) -> list[Removable]:
    """Of two that say the same, the fuller stays, or else the newer."""
    by_row = {memory.row: memory for memory in memories}
    wordings = sorted(
        map(Terms, store.index.documents(by_row)),
        key=lambda each: (-len(each.terms), -each.document.created_at),
    )
    kept: dict[object, list[Terms]] = {}
    found = []
    for wording in wordings:
        memory = by_row[wording.document.row]
        # Look-alikes share their first terms or their last, which saves comparing every pair.
        ends = (tuple(wording.terms[:_KEY_TERMS]), tuple(wording.terms[-_KEY_TERMS:]))
        keys = [(memory.kind, memory.audience, memory.owner, *sorted(memory.files), end) for end in ends]
        others = (other for key in keys for other in kept.get(key, [])[-_MOST_COMPARED:])
        alike = (
            by_row[each.document.row]
            for each in others
            if wording.is_like(each) and wording.adds_nothing_to(each)
        )
        if twin := next((each for each in alike if says_no_more(memory.text, each.text)), None):
            found.append(Removable(memory, twin))
        else:
            for key in keys:
                kept.setdefault(key, []).append(wording)
    return found
