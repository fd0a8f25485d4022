"""What a session is told when it starts: a handoff."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import (
    COMMIT,
    HANDOFF,
    PROBLEM,
    RULE_KINDS,
    SOLUTION,
    TURN,
    WRITTEN_KINDS,
    Memory,
)
from cogniz_hooks.recall.render import BRIEF_BUDGET, Quoted, Record, quote
from cogniz_hooks.recall.stopping_point import TURNS_READ, StoppingPoint, has_loose_ends

if TYPE_CHECKING:
    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.store.database import Store
    from cogniz_hooks.store.sessions import Session

_RECENT = (TURN, *(kind for kind in WRITTEN_KINDS if kind not in (*RULE_KINDS, HANDOFF)))
_MOST_COMMITS = 4
_SPARE = 10  # Read beyond the limit, since some will prove to be another branch's business.


class Brief:
    def __init__(self, workspace: Workspace, store: Store, session: Session) -> None:
        self._workspace = workspace
        self._store = store
        self._session = session
        self._rules = workspace.settings.session_start
        self._branch = workspace.branch()
        self._own_turns = store.memories.turns_of(session.id, TURNS_READ)
        self._turns = self._turns_to_hand_over()

    def commit_ids(self) -> list[str]:
        """Those since work stopped here, or the last ones if it never began. Newest first."""
        checkout = self._workspace.checkout
        last_seen = self._store.sessions.get(self._turns[-1].session).head if self._turns else ""
        if not checkout or not self._workspace.settings.history.enabled or checkout.head() in ("", last_seen):
            return []
        since = [f"--since=@{int(self._turns[-1].created_at)} +0000"] if self._turns else []
        limits = ("--no-merges", "--ignore-missing", f"-{_MOST_COMMITS}")
        return checkout.ask(
            "rev-list", *limits, "HEAD", *([f"^{last_seen}"] if last_seen else since), "--"
        ).split()

    def quote(self, commit_ids: list[str]) -> Quoted:
        if not self._rules.load_recent_memories:
            return Quoted("", [])
        limit = self._rules.memory_limit
        records = self._stopping_point()[:limit]
        rules = self._newest_of(RULE_KINDS, limit + 1)
        recent = self._recent({record.lead.id for record in records})
        room = limit - len(records)
        # Rules come before more of the recent work, unless nothing else would tell of that.
        standing = rules[: room - (bool(recent) and not records and room > 1)]
        recent = recent[: room - len(standing)]
        commits = [each for each in map(self._store.memories.get, commit_ids) if each and each.kind == COMMIT]
        # Commits since the work are a line each and come free. Others only fill what is left.
        commits = commits if self._turns else commits[: room - len(standing) - len(recent)]
        more = " (the newest; `cogniz-hooks list --kind rules` has all)" * (len(rules) > len(standing))
        heading = f"Standing decisions and anti-patterns{more}:"
        records += [Record(memory, share=2, heading=heading) for memory in standing]
        since = [*self._switch(), *commits]
        heading = "Commits and switches since:" if self._turns else "Latest commits:"
        records += [Record(memory, heading=heading, is_one_line=True) for memory in since]
        records += [Record(_without_noise(memory), share=2, heading="Recent work:") for memory in recent]
        told = self._store.injections.told(self._session).shown
        records = [record for record in records if record.lead.id not in told]
        self._label(records)
        return quote(records, BRIEF_BUDGET, each=self._rules.context_length)

    def _turns_to_hand_over(self) -> list[Memory]:
        if self._own_turns or self._session.compacted_at:
            # A resumed session still has its state; a compacted one gets its own back, and nobody else's.
            is_compacted = all(memory.created_at <= self._session.compacted_at for memory in self._own_turns)
            return self._own_turns if is_compacted else []
        candidates = self._store.memories.last_turns_on(self._branch, _SPARE)
        latest: dict[str, Memory] = {}
        for memory, _ in sorted(candidates, key=lambda pair: -pair[1]):
            if not memory.owner and _is_work(memory):
                latest.setdefault(memory.session, memory)
        first: list[Memory] = []
        for memory in latest.values():
            turns = self._store.memories.turns_of(memory.session, TURNS_READ)
            turns = [each for each in turns if each.branch == self._branch and _is_work(each)] or [memory]
            first = first or turns
            # A question asked since does not end work that was left half done.
            if not all(map(_is_only_talk, turns)):
                return turns if turns is first or has_loose_ends(turns) else first
        return first

    def _stopping_point(self) -> list[Record]:
        place = f" on {self._branch}" if self._branch else ""
        heading = "Where this session was:" if self._own_turns else f"Where work stopped{place}:"
        records: list[Record] = [StoppingPoint(self._turns, heading)] if self._turns else []
        handoff = self._store.memories.last_handoff_on(self._branch)
        # One that a whole later session has followed is spent.
        if handoff and not self._own_turns and not self._has_work_moved_past(handoff):
            is_later = all(
                each.created_at <= handoff.created_at or _is_only_talk(each) for each in self._turns
            )
            records.insert(0 if is_later else 1, Record(handoff, share=4, heading=heading))
        if self._turns and not self._own_turns:
            summaries = self._store.memories.of_session(self._turns[-1].session, HANDOFF, 1)
            records += [Record(memory, share=2, heading=heading) for memory in summaries]
        return records

    def _has_work_moved_past(self, handoff: Memory) -> bool:
        later = self._store.memories.last_turns_on(self._branch, _SPARE)
        worked = (
            each for each, _ in later if each.created_at > handoff.created_at and not _is_only_talk(each)
        )
        return len({memory.session for memory in worked}) > 1

    def _switch(self) -> list[Memory]:
        switch = self._store.memories.get(self._store.state.checkout(self._workspace.root).get("switch", ""))
        return [switch] if switch and self._turns and switch.created_at > self._turns[-1].created_at else []

    def _recent(self, taken: set[str]) -> list[Memory]:
        """Other branches' turns are their own task state, unless they are over and this one has none."""

        def belongs(memory: Memory) -> bool:
            if memory.kind == PROBLEM and memory.supersedes:  # An objection goes with what it objects to.
                return False
            if memory.kind != TURN:  # A captured fix waits for its error.
                return memory.kind != SOLUTION or not memory.text.startswith("Failed: ")
            if self._own_turns or self._session.compacted_at:
                return False
            return memory.branch in ("", self._branch) or (memory.sealed and not self._turns)

        found = self._newest_of(_RECENT, self._rules.memory_limit + _SPARE)
        return [memory for memory in found if memory.id not in taken and belongs(memory)]

    def _newest_of(self, kinds: tuple[str, ...], limit: int) -> list[Memory]:
        wrong = {row for row, verdict in self._store.injections.verdicts().items() if verdict < 0}
        distinct: dict[str, Memory] = {}
        wanted = limit + min(len(wrong), _SPARE) + 2
        # A section of a document may be a rule, but is never recent work.
        for memory in self._store.memories.newest_of(kinds, wanted, with_documents=kinds == RULE_KINDS):
            if memory.row not in wrong:
                distinct.setdefault(memory.text, memory)
        return list(distinct.values())[:limit]

    def _label(self, records: list[Record]) -> None:
        concerned = [record for record in records if not record.is_one_line]
        subjects = [
            record.turns if isinstance(record, StoppingPoint) else record.memories for record in concerned
        ]
        if any(memory.files for memories in subjects for memory in memories):
            from cogniz_hooks.recall.freshness import Freshness

            freshness = Freshness(self._workspace, self._store)
            for record, memories in zip(concerned, subjects, strict=True):
                record.freshness = freshness.label(memories)


def _is_work(memory: Memory) -> bool:
    """A session that has only said hello so far has nothing to hand over."""
    return memory.sealed or "\n" in memory.text or len(memory.text) > 24


def _is_only_talk(memory: Memory) -> bool:
    labels = {part.kind for part in memory.parts}
    return turn.ANSWERED in labels and labels <= {turn.ASKED, turn.ANSWERED}


def _without_noise(memory: Memory) -> Memory:
    """Of a past turn's failures, the command and its error are enough."""
    if memory.kind == TURN and turn.of_kind(memory.parts, turn.FAILED):
        from cogniz_hooks.parsing.shell import working_stages

        parts = [
            turn.failure(part.head, turn.errors_in(part)[:1]) if part.kind == turn.FAILED else part
            for part in memory.parts
            if part.kind != turn.FAILED or working_stages(part.head)
        ]
        memory.parts = parts or memory.parts
    return memory
