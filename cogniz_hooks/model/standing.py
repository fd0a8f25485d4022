"""The rules that hold in a project: its own and the user's personal ones, less those that others override."""

from collections.abc import Sequence
from typing import NamedTuple

from cogniz_hooks.model.matter import are_on_one_matter, say_the_same
from cogniz_hooks.model.memory import Memory, Route
from cogniz_hooks.model.rule import Rule, RuleState, Source


class Draft(NamedTuple):
    """A rule as someone asks for it."""

    text: str
    commands: Sequence[str] = ()
    files: Sequence[str] = ()  # Patterns, from the project's root.
    blocks: bool = False
    everywhere: bool = False
    sources: Sequence[Source] = ()


class Entry(NamedTuple):
    """A rule as it is stored."""

    memory: Memory
    everywhere: bool

    @property
    def rule(self) -> Rule:
        return self.memory.rule or Rule()

    @property
    def is_an_instruction(self) -> bool:
        return self.rule.state is RuleState.ACCEPTED

    @property
    def blocks(self) -> bool:
        return self.rule.blocks and self.is_an_instruction and not self.memory.is_a_teammates

    def draft(self) -> Draft:
        rule = self.rule
        return Draft(self.memory.text, rule.commands, rule.files, rule.blocks, self.everywhere, rule.sources)


def in_force(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.rule.is_in_force and not overriding(entry, entries)]


def overriding(entry: Entry, entries: Sequence[Entry]) -> Entry | None:
    """The rule that holds instead of this one. A rule that only repeats another takes nothing from it."""
    for other in entries:
        if not _outranks(other, entry) or say_the_same(other.memory.text, entry.memory.text):
            continue
        if replaces(other.memory, entry.memory):
            return other
    return None


def replaces(newer: Memory, older: Memory) -> bool:
    """Rules for different files are on different matters, whatever they say."""
    if older.id in newer.corrected_ids:
        return True
    new_files, old_files = (set(each.rule.files if each.rule else ()) for each in (newer, older))
    if new_files and new_files != old_files and (old_files or not say_the_same(older.text, newer.text)):
        return False
    return are_on_one_matter(older.text, newer.text)


def _outranks(one: Entry, other: Entry) -> bool:
    """What this user has not accepted never sets aside what they have, and a teammate's lifts no block."""
    if not one.rule.is_in_force or (other.is_an_instruction and not one.is_an_instruction):
        return False
    if other.blocks and one.memory.is_a_teammates:
        return False
    if one.everywhere != other.everywhere:
        return other.everywhere
    if one.memory.route is other.memory.route is Route.HERE:
        return False  # That was settled when the newer was written.
    return one.memory.created_at > other.memory.created_at
