"""What the tools do. offer.py declares them."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from cogniz_hooks.agents import AGENTS
from cogniz_hooks.agents.descriptor import describe
from cogniz_hooks.capture.off_record import covers_last_request, is_paused
from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.model.memory import (
    KINDS,
    MAX_TEXT_LENGTH,
    RULE,
    TURN,
    WRITTEN_KINDS,
    Memory,
    Origin,
    usual_spelling,
)
from cogniz_hooks.model.turn import is_only_a_request
from cogniz_hooks.operations import changing, rules
from cogniz_hooks.operations.agent_rules import Caller, keep_if_said
from cogniz_hooks.operations.dated_search import DatedQuery, nothing_matches
from cogniz_hooks.operations.opening import find_id_to_forget, find_memory, holder_of, opened, store_holding
from cogniz_hooks.operations.reach import find_holder, other_stores
from cogniz_hooks.operations.rule_drafts import as_pattern
from cogniz_hooks.operations.searching import Searcher
from cogniz_hooks.operations.why import account_for, path_meant, split_location
from cogniz_hooks.project.workspace import Workspace, open_workspace
from cogniz_hooks.recall.freshness import Freshness
from cogniz_hooks.recall.on_prompt import CANDIDATES, Recall
from cogniz_hooks.recall.period import quote_period
from cogniz_hooks.recall.render import Quoted, Record, quote, quote_whole, remark_on_store
from cogniz_hooks.search.find import Hit
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.injections import Injection
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import real_path, relative_to

_MOST_RECORDS, _BUDGET = 5, 4000
_MOST_IDS, _MOST_AROUND = 10, 5
_ASKS_TO_FORGET = r"(?i)\b(forget|erase|memory|memories)\b"
_NO_SESSION = "mcp"  # Not "", which stands for a session that has been told nothing.


class Tools:
    def __init__(self, directory: str, agent: str) -> None:
        self._directory = directory
        self._agent = agent

    def recall(self, query: str, kind: str, file: str, max_age_days: float) -> str:
        kind = _checked_kind(kind, KINDS)
        with self.opened() as (workspace, store):
            path = relative_to(real_path(file), workspace.root) if os.path.isabs(file) else None
            since = time.time() - max_age_days * DAY if max_age_days > 0 else 0
            among = Selection(kind=kind, file=path or file, since=since)
            dated = DatedQuery(query, among)
            if query.strip() and dated.is_a_listing:
                quoted = quote_period(store, dated.among)
            elif query.strip():
                with other_stores(workspace) as others:
                    found = dated.find(Searcher(workspace, store, CANDIDATES, others=others), remotely=True)
                hits = [hit for hit in found if _applies_here(hit)]
                asking = self._turn_under_way(store)
                distinct = [
                    hit for hit in hits if not hit.match.is_repeat and hit.memory.id != (asking and asking.id)
                ]
                quoted = Recall(workspace, store, Session("")).quote(
                    distinct, limit=_MOST_RECORDS, budget=_BUDGET
                )
            else:
                newest = store.memories.newest_among(among, _MOST_RECORDS)
                quoted = quote(labelled(workspace, store, newest), _BUDGET)
            return self.tell(store, quoted, "MCP recall") or nothing_matches(dated.among)

    def why(self, file: str, line: int) -> str:
        with self.opened() as (workspace, store):
            file, line = split_location(f"{file}:{line}" if line else file)
            account = account_for(workspace, store, path_meant(workspace, self._directory, file), line)
            quoted = account.quote()
            return self.tell(
                store, quoted._replace(text=f"{account.doubt}\n{quoted.text}".strip()), "MCP why"
            )

    def get(self, ids: list[str], around: int) -> str:
        if not 0 < len(ids) <= _MOST_IDS:
            raise Fault(f"give 1 to {_MOST_IDS} ids")
        with self.opened() as (workspace, store), other_stores(workspace) as others:
            asked, nearby = {}, {}
            elsewhere: dict[str, str] = {}
            for prefix in ids:
                name, holder = find_holder(store, others, prefix)
                memory = find_memory(holder, prefix)
                asked[memory.id] = memory
                nearby.update({each.id: each for each in _neighbours(holder, memory, around)})
                if name:
                    elsewhere |= {each.id: name for each in (memory, *_neighbours(holder, memory, around))}
            kept, room = [], MAX_TEXT_LENGTH
            for memory in (asked | nearby).values():
                if len(memory.text) <= room:
                    kept.append(memory)
                    room -= len(memory.text)
            kept.sort(key=lambda memory: memory.created_at)
            quoted = quote_whole(labelled(workspace, store, kept, elsewhere))
            if left_out := ", ".join(memory.short_id for memory in asked.values() if memory not in kept):
                quoted = quoted._replace(text=f"{quoted.text}\nToo long to add; ask again for: {left_out}")
            return self.tell(store, quoted, "MCP get")

    def remember(
        self,
        text: str,
        kind: str,
        files: list[str],
        supersedes: str,
        commands: list[str],
        everywhere: bool,
        session: str,
    ) -> str:
        kind = _checked_kind(kind, WRITTEN_KINDS)
        with self.opened() as (workspace, store):
            _check_not_paused(workspace)
            if kind == RULE:
                patterns = [as_pattern(workspace, path, everywhere=everywhere) for path in files]
                draft = rules.Draft(text, commands, patterns, everywhere=everywhere)
                replaces = rules.find_rule(workspace, store, supersedes) if supersedes else None
                caller = Caller(self._agent, session or self._session_of_the_server())
                return _about_the_rule(keep_if_said(workspace, store, draft, caller, replaces))
            if commands or everywhere:
                raise Fault("commands and everywhere are only for a rule")
            corrected = find_memory(store, supersedes) if supersedes else None
            memory, said = changing.remember(
                workspace,
                store,
                text,
                kind=kind or None,
                files=files,
                supersedes=corrected,
                agent=self._agent,
                origin=Origin.AGENT,
            )
        return " ".join([f"Kept as {memory.short_id}.", *said])

    def feedback(self, id: str, is_helpful: bool, reason: str) -> str:
        with self.opened() as project, holder_of(*project, id) as (workspace, store, memory):
            _check_not_paused(project[0])
            said = changing.rate(
                workspace, store, memory, is_helpful=is_helpful, reason=reason, origin=Origin.AGENT
            )
        return " ".join(said)

    def forget(self, id: str) -> str:
        with self.opened() as (workspace, store):
            with store_holding(workspace, store, id) as (home, holder):
                memory_id = find_id_to_forget(holder, id)
                if changing.is_blocking(holder, memory_id):
                    raise Fault("that rule blocks calls, so only the user can withdraw it")
                said = changing.forget(home, holder, memory_id)
            asking = self._turn_under_way(store)
            if asking and is_only_a_request(asking.parts) and re.search(_ASKS_TO_FORGET, asking.text):
                changing.forget(workspace, store, asking.id)
                said.append("This turn is not kept either, since it may repeat what was forgotten.")
        return " ".join(said)

    @contextmanager
    def opened(self) -> Iterator[tuple[Workspace, Store]]:
        workspace = open_workspace(self._directory, self._directory)
        if workspace.settings.disabled:
            raise Fault("memory is switched off here by COGNIZ_DISABLE")
        with opened(workspace) as both:
            yield both

    def tell(self, store: Store, quoted: Quoted, reason: str) -> str:
        """Noted like an injection, so that the agent's echo of it is not remembered again."""
        if quoted.records:
            with store.writing(is_durable=False):
                injection = Injection(_NO_SESSION, self._agent, reason, len(quoted.text), time.time())
                if turn := self._turn_under_way(store):
                    injection = injection._replace(session=turn.session)
                    if not covers_last_request(turn.agent, turn.session):
                        injection = injection._replace(turn_id=turn.id)
                store.injections.add(injection, quoted.quotations(may_continue=True), quoted.passages())
        return quoted.text

    def _session_of_the_server(self) -> str:
        """Codex names its session in each call, and Claude Code when it starts the server."""
        if self._agent not in AGENTS:
            return ""
        return os.environ.get(describe(self._agent).session_variable, "")

    def _turn_under_way(self, store: Store) -> Memory | None:
        """MCP does not say which session calls. None where several of this agent's could be it."""
        open_turns = store.memories.open_turns(untouched_since=time.time())
        turns = [each for each, _ in open_turns if each.agent == self._agent]
        named = [each for each in turns if each.session == os.environ.get("CLAUDE_CODE_SESSION_ID")]
        candidates = named or turns
        return candidates[0] if len(candidates) == 1 else None


def _applies_here(hit: Hit) -> bool:
    """A linked project's rules hold only there."""
    return not hit.memory.rule or hit.match.store in ("", PERSONAL)


def labelled(
    workspace: Workspace, store: Store, memories: list[Memory], elsewhere: Mapping[str, str] | None = None
) -> list[Record]:
    """`elsewhere` has, by id, the name of the store of each memory that is not the project's."""
    freshness, records = Freshness(workspace, store), [Record(memory) for memory in memories]
    for record in records:
        if record.lead.rule and not record.lead.rule.is_in_force:
            record.remarks.append("not in force")
        if elsewhere and record.lead.id in elsewhere:
            record.remarks.append(remark_on_store(elsewhere[record.lead.id]))
            continue
        record.freshness = freshness.label(record.memories)
        if store.memories.is_hidden(record.lead.id):
            standing = store.memories.standing_version(record.lead, record.lead.owner)
            record.remarks.append(f"replaced by {standing.short_id}")
    return records


def _neighbours(store: Store, memory: Memory, count: int) -> list[Memory]:
    count = min(max(count, 0), _MOST_AROUND)
    turns = [each for each in store.memories.of_session(memory.session, TURN) if each.id != memory.id]
    at = len([each for each in turns if each.created_at <= memory.created_at])
    return turns[max(at - count, 0) : at + count]


def _check_not_paused(workspace: Workspace) -> None:
    if is_paused(workspace):
        raise Fault("the user has paused memory, so nothing was kept")


def _checked_kind(given: str, kinds: tuple[str, ...]) -> str:
    if (kind := usual_spelling(given)) not in ("", *kinds):
        raise Fault(f"kind must be one of {', '.join(kinds)}")
    return kind


def _about_the_rule(outcome: rules.Outcome) -> str:
    memory = outcome.entry.memory
    if outcome.entry.rule.is_in_force:
        return " ".join([f"Kept as {memory.short_id}.", *outcome.said])
    return " ".join(["Not in force.", *outcome.said])
