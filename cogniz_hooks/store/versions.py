"""Which version of a corrected memory stands, and which is hidden or only disputed."""

from collections.abc import Callable

from cogniz_hooks.model.memory import Memory


class Versions:
    def __init__(self, corrections_of: Callable[[str], list[Memory]]) -> None:
        self._corrections_of = corrections_of

    def standing(self, memory: Memory, owner: str) -> Memory:
        """The owner's version that has taken this one's place, or else this one."""
        seen = {memory.id}
        while later := [each for each in self._later(memory) if each.owner == owner and each.id not in seen]:
            memory = later[-1]
            seen.add(memory.id)
        return memory

    def visibility(self, memory: Memory) -> tuple[bool, str]:
        """Whether a later version hides this one, and who disputes it with a version of their own."""
        is_hidden, disputed_by = False, ""
        for later in self._later(memory):
            if _may_replace(later, memory):
                is_hidden = True
            else:
                disputed_by = later.owner or later.author or "another user"
        return is_hidden, disputed_by

    def ids_affected_by(self, memory: Memory) -> set[str]:
        """Its own, those of what it corrects, and those of the other corrections of that."""
        ids = {memory.id, *memory.corrected_ids}
        for old_id in memory.corrected_ids:
            ids.update(each.id for each in self._corrections_of(old_id))
        return ids

    def _later(self, memory: Memory) -> list[Memory]:
        """Its corrections. Failing one by its owner, that owner's newer corrections of the same thing."""
        later = [each for each in self._corrections_of(memory.id) if each.id != memory.id]
        if any(_may_replace(each, memory) for each in later):
            return later
        for old_id in memory.corrected_ids:
            for rival in self._corrections_of(old_id):
                is_newer = (rival.created_at, rival.id) > (memory.created_at, memory.id)
                if is_newer and _may_replace(rival, memory) and not self._is_corrected_by_its_owner(rival):
                    later.append(rival)
        return later

    def _is_corrected_by_its_owner(self, memory: Memory) -> bool:
        return any(_may_replace(each, memory) for each in self._corrections_of(memory.id))


def _may_replace(later: Memory, memory: Memory) -> bool:
    """Only its owner replaces a memory, but a section of a file belongs to all who edit the file."""
    return later.owner == memory.owner or bool(later.document and memory.document)
