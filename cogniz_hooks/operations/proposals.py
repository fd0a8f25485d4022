"""Propose as rules what the user has asked for in several sessions, and Claude Code's feedback notes."""

from cogniz_hooks.importers.markdown.agent_notes import feedback_notes
from cogniz_hooks.learning import recurrence
from cogniz_hooks.learning.grounding import source_of
from cogniz_hooks.learning.recurrence import Habit, Request, ask_the_same, telling_stances
from cogniz_hooks.model.memory import Memory, Origin
from cogniz_hooks.model.rule import MAX_RULE_LENGTH, MAX_SOURCES, RuleState, Source
from cogniz_hooks.operations import rules
from cogniz_hooks.operations.rules import Draft, Entry
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.search.paraphrases import paraphrases_among
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import clip, counted, digest, one_line

_TURNS_READ = 2000
_MOST_HABITS_WAITING = 10  # About two minutes of review. The next come when these are settled.
# In the state, as digests: what was last looked at, and what has led to a proposal.
_LOOKED_AT, _USED = "proposals:looked at", "proposals:used"


def propose_what_is_new(workspace: Workspace, store: Store) -> int:
    """Returns how many it made. Words that led to one proposal lead to no other, whatever became of it."""
    requests, notes = past_requests(store), feedback_notes(store)
    _drop_outdated(store)
    known = rules.list_rules(workspace, store)
    room = _MOST_HABITS_WAITING - len([entry for entry in known if _is_a_waiting_habit(entry)])
    looked_at = digest(room > 0, *map(_key_of, requests), *(note.id for note in notes))
    if looked_at == store.state.get(_LOOKED_AT):
        return 0
    used = set(store.state.get(_USED, []))
    drafts: list[tuple[Draft, str]] = []  # Each with the agent whose note it is from.
    for habit in recurrence.habits_among(requests, paraphrases_among):
        keys = set(map(_key_of, habit.requests))
        if used.isdisjoint(keys) and not is_settled(habit.text, known):
            if len(drafts) >= room:
                continue
            drafts.append((_draft_of_habit(habit), ""))
        used |= keys
    for note in notes:
        text = _rule_in(note)
        if digest(note.document, text) not in used and not is_settled(text, known):
            drafts.append((Draft(text, sources=[Source("", at=note.created_at, turn=note.id)]), note.agent))
        used.add(digest(note.document, text))
    with store.writing():
        if looked_at == store.state.get(_LOOKED_AT):  # Another process has been quicker.
            return 0
        for draft, agent in drafts:
            if not any(store.memories.is_forgotten(source.turn) for source in draft.sources):
                rules.propose(workspace, store, draft, agent=agent)
        store.state.set(_USED, sorted(used))
        store.state.set(_LOOKED_AT, looked_at)
    return len(drafts)


def waiting(workspace: Workspace, store: Store) -> list[Entry]:
    """Those with the most quotations first."""
    entries = [each for each in rules.list_rules(workspace, store) if each.rule.state is RuleState.PROPOSED]
    return sorted(entries, key=lambda entry: (-len(entry.rule.sources), entry.memory.created_at))


def invitation(count: int) -> str:
    return (
        f"{counted(count, 'rule')} proposed from past sessions; `cogniz-hooks rules review` goes through them"
    )


def past_requests(store: Store) -> list[Request]:
    return recurrence.requests_in(store.memories.own_turns(_TURNS_READ))


def past_sources(store: Store, text: str) -> list[Source]:
    """What the user has said like this in any session, to be shown at the review."""
    stances, sources = telling_stances(text), {}
    for request in past_requests(store):
        if stances & request.stances and source_of(text, request.sentence):
            sources[request.turn.session] = _source_of(request)
    return list(sources.values())[:MAX_SOURCES]


def is_settled(text: str, known: list[Entry]) -> bool:
    """Whether one of these rules, in whatever state, asks for the same."""
    stances = telling_stances(text)
    return any(ask_the_same(stances, telling_stances(entry.memory.text)) for entry in known)


def _is_a_waiting_habit(entry: Entry) -> bool:
    memory = entry.memory
    return entry.rule.state is RuleState.PROPOSED and memory.origin is Origin.CAPTURE and not memory.agent


def _key_of(request: Request) -> str:
    return digest(request.turn.id, request.text, length=12)


def _source_of(request: Request) -> Source:
    return Source(request.sentence, request.turn.session, request.turn.created_at, request.turn.id)


def _draft_of_habit(habit: Habit) -> Draft:
    return Draft(habit.text, sources=[_source_of(request) for request in habit.requests[:MAX_SOURCES]])


def _rule_in(note: Memory) -> str:
    """A note has its description, then the rule, and then its reasons."""
    description, _, body = note.text.partition("\n")
    rule = one_line(body.partition("\n\n")[0].partition("**Why")[0].replace("**", ""))
    if not rule or len(rule) > MAX_RULE_LENGTH or rule.startswith("#") or rule.endswith(":"):
        rule = description
    return clip(rule, MAX_RULE_LENGTH)


def _drop_outdated(store: Store) -> None:
    """The proposal from a note that has since been rewritten to say something else."""
    for memory in store.memories.rules():
        if memory.rule and memory.rule.state is RuleState.PROPOSED:
            for note in filter(None, map(store.memories.get, memory.derives_from)):
                latest = store.memories.standing_version(note, note.owner)
                if note.document and _rule_in(latest) != _rule_in(note):
                    with store.writing():
                        store.memories.remove(memory)
