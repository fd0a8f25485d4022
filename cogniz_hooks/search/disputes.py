"""Where one user has corrected another's memory, whoever finds one side is shown the other too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.search.find import Hit

if TYPE_CHECKING:
    from collections.abc import Collection

    from cogniz_hooks.model.memory import Memory
    from cogniz_hooks.store.database import Store

_MOST_OBJECTIONS = 2


def with_both_sides(store: Store, hits: list[Hit], skip_rows: Collection[int]) -> list[Hit]:
    """The other side follows the one that matched, and passes any bar that it does."""
    found: dict[str, Hit] = {}
    for hit in hits:
        found.setdefault(hit.memory.id, hit)
        for other in _other_sides(store, hit.memory):
            if other.row not in skip_rows and other.id not in found:
                found[other.id] = Hit(other, hit.match.lent_to(other.row))
    return list(found.values())


def _other_sides(store: Store, memory: Memory) -> list[Memory]:
    sides = store.memories.corrections_of(memory.id)[-_MOST_OBJECTIONS:] if memory.disputed_by else []
    if memory.supersedes and (corrected := store.memories.get(memory.supersedes)):
        sides.append(corrected)
    return [each for each in sides if each.owner != memory.owner and not store.memories.is_hidden(each.id)]
