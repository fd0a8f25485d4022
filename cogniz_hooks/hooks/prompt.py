"""Recall on a prompt."""

import sqlite3
from contextlib import suppress
from dataclasses import replace

from cogniz_hooks.capture.recorder import StoredTurn
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.hooks.injecting import inject
from cogniz_hooks.hooks.learning import nudge_the_agent
from cogniz_hooks.model import turn
from cogniz_hooks.model.tasks import asks_where_we_were
from cogniz_hooks.recall.on_prompt import Recall
from cogniz_hooks.recall.questions import question_with_a_date
from cogniz_hooks.recall.triggers import looks_back, without_keywords
from cogniz_hooks.redaction import has_unclosed_block
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit
from cogniz_hooks.search.gate import Occasion
from cogniz_hooks.sync.asking import ask

_QUERY_LENGTH = 20_000
_UNCLOSED = "nothing after <private> in this prompt is saved, because no </private> closes it"


def recall_for_prompt(run: HookRun, prompt: str) -> None:
    if has_unclosed_block(prompt):
        run.reply.report(_UNCLOSED, key=f"unclosed {run.event.session} {run.event.at}")
    rules = run.workspace.settings.search_memories
    if not rules.enabled or not prompt.strip() or not run.event.takes_context:
        return
    text = run.workspace.redact_and_clip(prompt, _QUERY_LENGTH)
    is_asked = looks_back(text, rules.trigger_keywords)
    if not is_asked and not rules.automatic:
        return
    session = run.store.sessions.get(run.event.session)
    if asks_where_we_were(text) or question_with_a_date(text):
        from cogniz_hooks.hooks.history import answer_from_history  # Few prompts need what this loads.

        if answer_from_history(run, session, text):
            return
    recall = Recall(run.workspace, run.store, session, personal=run.personal)
    if is_asked:
        occasion = Occasion.ASKED
        hits = _hits_on_request(run, recall, without_keywords(text, rules.trigger_keywords))
    else:
        occasion = Occasion.FIRST_PROMPT if session.prompts <= 1 else Occasion.LATER_PROMPT
        hits = recall.hits(text, occasion, Embeddings(run.store).for_a_prompt(text))
    run.reply.log(f"{len(hits)} passed the bar for a {occasion.value}")
    if not hits:
        return
    quoted = recall.quote([hit for hit in hits if not hit.memory.rule], is_asked=is_asked)
    if rule_ids := {hit.memory.id for hit in hits if hit.memory.rule}:
        from cogniz_hooks.hooks.rules import with_rules_on_the_subject

        quoted = with_rules_on_the_subject(run, rule_ids, quoted)
    inject(run, quoted, occasion.value)


def recall_for_the_turn(run: HookRun) -> None:
    """For an agent that takes nothing with a prompt: the turn's first tool call brings what it is due."""
    event, store = run.event, run.store
    session = store.sessions.get(event.session)
    piece = StoredTurn(store, event.agent, session.id, session.turn).open_piece
    if not run.is_writable or not piece or not (asked := turn.of_kind(piece.parts, turn.ASKED)):
        return
    claim, is_first = f"recall for {piece.id}", False
    if not store.sessions.has_call(claim):
        with suppress(sqlite3.OperationalError), store.writing(is_durable=False):
            is_first = store.sessions.claim_call(claim, event.at)
    if is_first:
        # As an event of its own, since the call may also have something recalled.
        prompted = replace(event, fingerprint=f"{event.fingerprint} prompt")
        recall_for_prompt(replace(run, event=prompted), asked[0].text)
        nudge_the_agent(run, asked[0])


def _hits_on_request(run: HookRun, recall: Recall, query: str) -> list[Hit]:
    def search(similarities: dict[int, float] | None) -> list[Hit]:
        return recall.hits(query, Occasion.ASKED, similarities)

    return ask(run.workspace, run.store, Embeddings(run.store), query, search, remotely=run.is_writable)
