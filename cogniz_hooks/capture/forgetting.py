"""Erase a memory and all that repeats it, and arrange for its copies to go."""

import re
import time
from typing import NamedTuple

from cogniz_hooks.capture import off_record
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.model import turn
from cogniz_hooks.model.matter import say_the_same
from cogniz_hooks.model.memory import COMMIT, HANDOFF, ME, TEAM, TURN, Memory, Origin
from cogniz_hooks.model.rule import Source
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import SEARCH
from cogniz_hooks.store.outbox import DELETE, FORGET
from cogniz_hooks.store.state import HAS_DELETED_TEXT
from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.system.text import digest

_SHORTEST_TELLING_LINE = 20  # A shorter one, such as "Fix a typo", may well be written again.
_MOST_COMPARED = 1000


class Forgotten(NamedTuple):
    urls: set[str]  # The back ends that may hold a copy.
    derived: list[Memory]  # What went with it.


def forget(store: Store, memory_id: str, *, tombstone_at: str = "") -> Forgotten:
    """Follow it with `erasing.erase`.

    `tombstone_at` is the back end that told us of the forgetting, if one did.
    """
    with store.writing():
        memory = store.memories.get(memory_id)
        forgotten = Forgotten(_queue_deletions(store, memory_id, memory, tombstone_at), [])
        is_only_here = memory is not None and memory.is_a_teammates and not forgotten.urls
        store.memories.replace_with_tombstone(memory_id, time.time(), only_here=is_only_here)
        if memory is None:
            return forgotten
        if memory.kind == COMMIT:
            store.memories.replace_with_tombstone(lasting_id(memory), time.time())
        if memory.session and memory.origin is Origin.CAPTURE:
            _bar_retelling(store, memory)
        erase_quotations(store, memory)
        erase_sources(store, memory)
        for derived in _derived_from(store, memory):
            if not store.memories.is_forgotten(derived.id):
                more = forget(store, derived.id)
                forgotten.urls.update(more.urls)
                forgotten.derived.extend([derived, *more.derived])
    return forgotten


def keep_its_lines_out(store: Store, forgotten: Memory) -> None:
    """So that no reworded commit, squash or rearranged file brings a forgotten text back."""
    if forgotten.kind != COMMIT and not forgotten.document:
        return
    telling = [line for line in forgotten.text.split("\n") if len(line) >= _SHORTEST_TELLING_LINE]
    only_its_own = [line for line in telling if not _is_in_another_import(store, line)]
    off_record.keep_lines_out(store, off_record.line_digests("\n".join(only_its_own)))


def _is_in_another_import(store: Store, line: str) -> bool:
    """Whether a commit or document that is still remembered has the line too, as many have a trailer."""
    terms, digests = terms_of(line), off_record.line_digests(line)
    if not terms or not digests:
        return False
    for row in store.index.rows_with(terms, _MOST_COMPARED):
        other = store.memories.at_rows([row]).get(row)
        is_imported = other and (other.kind == COMMIT or other.document)
        if other and is_imported and digests <= off_record.line_digests(other.text):
            return True
    return False


def lasting_id(commit: Memory) -> str:
    """What a commit is known by after a rebase has given it a new hash."""
    return digest(COMMIT, int(commit.created_at), commit.text)


def erase_quotations(store: Store, memory: Memory) -> None:
    """A quotation of one turn may draw on the others of its session. Drop the lines that drew on this one."""
    words = _words(memory.text)
    for quotation in store.injections.quotations_from(memory.session):
        quoted = store.memories.at_rows([quotation.row])[quotation.row]
        telling_words = words - _words(quoted.text)
        kept = [line for line in quotation.shown.split("\n") if not _words(line) & telling_words]
        if "\n".join(kept) != quotation.shown:
            store.injections.rewrite(quotation, "\n".join(kept))
            store.injections.erase_passages(quoted.id, only_in=quotation.injection)


def erase_sources(store: Store, memory: Memory) -> None:
    """A rule stands when the turn that it rests on is forgotten, but no longer quotes it."""
    if memory.kind != TURN:
        return
    for quoting in store.memories.rules(with_hidden=True):
        assert quoting.rule
        kept = tuple(source for source in quoting.rule.sources if not _is_from(source, memory))
        if kept != quoting.rule.sources:
            with store.writing():
                store.memories.set_rule(quoting, quoting.rule._replace(sources=kept))
                store.state.set(HAS_DELETED_TEXT, time.time())


def _is_from(source: Source, memory: Memory) -> bool:
    return source.turn == memory.id or (
        source.session == memory.session and _words(source.words) <= _words(memory.text)
    )


def _bar_retelling(store: Store, memory: Memory) -> None:
    off_record.bar_summaries(memory.agent, memory.session)
    for item_id in turn.todo_items(memory.parts):
        off_record.bar_todo_item(memory.agent, memory.session, item_id)
    for kind in (SEARCH, Connection(is_personal=True).job(SEARCH)):
        store.jobs.finish(store.jobs.waiting(kind))  # A question that waits for a back end may be its prompt.


def _queue_deletions(store: Store, memory_id: str, memory: Memory | None, tombstone_at: str) -> set[str]:
    copies = store.copies.of(memory_id)
    unsure_urls = set()
    for entry in store.outbox.entries_for(memory_id):
        store.outbox.remove(entry)
        if entry.may_have_arrived:
            unsure_urls.add(entry.url)
    audience = ME
    if (memory and memory.audience == TEAM) or any(copy.audience == TEAM for copy in copies):
        audience = TEAM
    urls = {copy.url for copy in copies} | unsure_urls
    for url in urls:
        action = DELETE if url == tombstone_at else FORGET
        store.outbox.add(url, memory_id, action, audience=audience, may_have_arrived=url in unsure_urls)
    return urls


def _derived_from(store: Store, memory: Memory) -> list[Memory]:
    derived = [each for each in store.memories.derived_from(memory.id) if each.owner == memory.owner]
    if memory.rule:  # Marking or saying a rule again makes a version with the same words.
        for other in store.memories.rules(with_hidden=True):
            is_a_version = other.id in memory.corrected_ids or memory.id in other.corrected_ids
            if is_a_version and other.owner == memory.owner and say_the_same(other.text, memory.text):
                derived.append(other)
    if memory.origin is not Origin.CAPTURE or memory.kind not in (TURN, HANDOFF):
        return derived
    # A summary retells all that came before it. A fix of record version 1 has no links to go by.
    lines = {line for part in memory.parts for line in part.body.split("\n") if line}
    for other in store.memories.left_by(memory.session):
        if other.derives_from or other.created_at < memory.created_at:
            continue
        if other.kind == HANDOFF or any(lines.intersection(part.body.split("\n")) for part in other.parts):
            derived.append(other)
    return derived


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
