"""A rule that an agent writes, through MCP or in its shell. It is in force only if the user said so."""

import importlib
import os
import re
import time
from typing import NamedTuple

from cogniz_hooks.agents import AGENTS
from cogniz_hooks.agents.descriptor import all_agents
from cogniz_hooks.capture.recorder import IDLE_SECONDS
from cogniz_hooks.learning import announcements
from cogniz_hooks.learning.grounding import is_said_of_every_project, source_of
from cogniz_hooks.learning.recurrence import telling_stances
from cogniz_hooks.learning.typed import typed_sentences
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Origin
from cogniz_hooks.model.rule import RuleState, Source
from cogniz_hooks.operations import rules
from cogniz_hooks.operations.proposals import past_sources
from cogniz_hooks.operations.rules import Draft, Entry, Outcome
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.system.errors import Fault

_PLAIN_COMMAND = r"[\w.*/-]+(?: [\w.*/-]+){0,2}"
_MOST_NEW_WORDS = 2  # In a command or file, beyond those of the rule.
_UNKNOWN_SESSION = "It is not certain which session this is, so the user's words could not be checked."
_NOT_SAID = (
    "The user has not said this in this session. If they said something like it, "
    "write it again in their words and add nothing."
)
_ONLY_HERE = "It holds in this project only, since the user did not say that it is for all of them."


class Caller(NamedTuple):
    agent: str
    session: str = ""  # As far as the agent tells.


class _Ground(NamedTuple):
    source: Source
    is_for_every_project: bool


def caller_in_this_shell(store: Store) -> Caller | None:
    """The agent whose shell tool runs this process, if one does."""
    at_work = _turns_under_way(store).values()
    for agent in reversed(all_agents()):  # A fork is listed later, and may set its parent's variable too.
        if any(map(os.environ.get, agent.shell_variables)):
            return Caller(agent.name, os.environ.get(agent.session_variable, ""))
    for agent in all_agents():
        # One that leaves no mark is known by being at work, and by giving its commands no terminal.
        if not agent.shell_variables and agent.name in at_work and not any(map(os.isatty, (0, 1, 2))):
            return Caller(agent.name)
    return None


def check_is_the_user(store: Store, act: str) -> None:
    if caller_in_this_shell(store):
        raise Fault(f"an agent runs this command, and only the user can {act}, in a terminal of their own")


def keep_if_said(
    workspace: Workspace, store: Store, draft: Draft, caller: Caller, replaces: Entry | None = None
) -> Outcome:
    """Otherwise it is proposed."""

    def proposed(reason: str) -> Outcome:
        # Even a proposal must not turn up in another project.
        local = draft._replace(everywhere=False, sources=past_sources(store, draft.text))
        outcome = rules.propose(workspace, store, local, origin=Origin.AGENT, agent=caller.agent)
        if outcome.entry.rule.state is not RuleState.PROPOSED:
            return outcome
        return outcome._replace(said=[reason, *outcome.said])

    if draft.blocks:
        return proposed("Only the user can make a rule block, in a terminal of their own.")
    session = _session_of(store, caller)
    if not session:
        return proposed(_UNKNOWN_SESSION)
    ground = _ground_of(store, session, draft.text)
    if not ground and _hear_the_rest(workspace, store, caller.agent):
        ground = _ground_of(store, session, draft.text)
    if not ground:
        return proposed(_NOT_SAID)
    known = rules.list_rules(workspace, store)
    if any(entry.rule.state is RuleState.REJECTED and _rests_on(entry, ground.source) for entry in known):
        return proposed("The user has withdrawn the rule that rested on these words.")

    everywhere = draft.everywhere and ground.is_for_every_project
    checked = _with_plain_ties(draft, workspace.root)._replace(everywhere=everywhere, sources=[ground.source])
    if replaces and (
        replaces.everywhere != everywhere or not _share_a_word(replaces.memory.text, draft.text)
    ):
        replaces = None
    outcome = rules.keep(
        workspace, store, checked, origin=Origin.AGENT, agent=caller.agent, replaces=replaces
    )
    if outcome.entry.rule.is_in_force:
        announcements.add(store, outcome.entry.memory.id)
        _drop_first_attempts(store, known, draft.text, since=ground.source.at)
    if draft.everywhere and not everywhere:
        outcome.said.append(_ONLY_HERE)
    return outcome


def _session_of(store: Store, caller: Caller) -> str:
    """Empty unless it is certain. An agent calls a tool only while a turn of its session is under way."""
    under_way, session = _turns_under_way(store), caller.session
    # An MCP server outlives `/clear`, and then still has the id of the session that ended.
    if not session or store.sessions.get(session).has_ended:
        candidates = [each for each, agent in under_way.items() if agent == caller.agent]
        if len(candidates) != 1:
            return ""
        session = candidates[0]
    # The prompt of a headless run may have been written by the agent that is at work beside it.
    if store.sessions.is_scripted(session) and under_way.keys() - {session}:
        return ""
    return session


def _turns_under_way(store: Store) -> dict[str, str]:
    """By session, its agent."""
    now = time.time()
    open_turns = store.memories.open_turns(untouched_since=now)
    return {memory.session: memory.agent for memory, at in open_turns if now - at < IDLE_SECONDS}


def _ground_of(store: Store, session: str, text: str) -> _Ground | None:
    said_since: list[str] = []
    for memory in reversed(store.memories.turns_of(session)):
        if memory.owner:
            continue
        for part in reversed(turn.of_kind(memory.parts, *turn.USERS_WORDS)):
            said_since += typed_sentences(part.text)
            if words := source_of(text, part.text):
                source = Source(words, session, memory.created_at, memory.id)
                return _Ground(source, is_said_of_every_project(words, said_since))
    return None


def _hear_the_rest(workspace: Workspace, store: Store, agent: str) -> bool:
    """No hook fires for some of what the user says, such as a rejection. False if nothing may be read."""
    if agent not in AGENTS or not workspace.settings.history.enabled:
        return False
    list(importlib.import_module(f"cogniz_hooks.agents.{agent}.history").import_sessions(workspace, store))
    return True


def _rests_on(entry: Entry, source: Source) -> bool:
    return any((each.turn, each.words) == (source.turn, source.words) for each in entry.rule.sources)


def _with_plain_ties(draft: Draft, root: str) -> Draft:
    """Commands and files are shown with the rule, so they must not carry a message of their own."""

    def says_little(tie: str) -> bool:
        return len(set(terms_of(tie.replace("_", " "))) - set(terms_of(draft.text))) <= _MOST_NEW_WORDS

    commands = []
    for command in draft.commands:
        if (
            re.fullmatch(_PLAIN_COMMAND, command)
            and _share_a_word(command, draft.text)
            and says_little(command)
        ):
            commands.append(command)
    files = [pattern for pattern in draft.files if says_little(_beyond_what_exists(pattern, root))]
    return draft._replace(commands=commands, files=files)


def _beyond_what_exists(pattern: str, root: str) -> str:
    steps = pattern.split("/")
    while steps and os.path.exists(root := os.path.join(root, steps[0])):
        del steps[0]
    return "/".join(steps)


def _share_a_word(first: str, second: str) -> bool:
    return not set(terms_of(first)).isdisjoint(set(terms_of(second)) - {"use"})


def _drop_first_attempts(store: Store, known: list[Entry], text: str, *, since: float) -> None:
    """The agent's proposals of this rule in words of its own, which need no review now."""
    with store.writing():
        for entry in known:
            memory = entry.memory
            is_an_attempt = memory.origin is Origin.AGENT and memory.created_at >= since
            is_waiting = entry.rule.state is RuleState.PROPOSED and not entry.everywhere
            if is_an_attempt and is_waiting and telling_stances(text) & telling_stances(memory.text):
                store.memories.remove(memory)
