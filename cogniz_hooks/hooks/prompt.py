"""Recall on a prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.hooks.injecting import inject
from cogniz_hooks.recall.on_prompt import Recall
from cogniz_hooks.recall.triggers import looks_back, without_keywords
from cogniz_hooks.redaction import has_unclosed_block
from cogniz_hooks.search import gate

if TYPE_CHECKING:
    from cogniz_hooks.hooks.hook_run import HookRun
    from cogniz_hooks.search.find import Hit

_QUERY_LENGTH = 20_000
_UNCLOSED = "nothing after <private> in this prompt is saved, because no </private> closes it"


def recall_for_prompt(run: HookRun, prompt: str) -> None:
    if has_unclosed_block(prompt):
        run.reply.report(_UNCLOSED, key=f"unclosed {run.event.session} {run.event.at}")
    rules = run.workspace.settings.search_memories
    if not rules.enabled or not prompt.strip():
        return
    text = run.workspace.redact_and_clip(prompt, _QUERY_LENGTH)
    is_asked = looks_back(text, rules.trigger_keywords)
    query = without_keywords(text, rules.trigger_keywords) if is_asked else text
    if not is_asked and not rules.automatic:
        return
    session = run.store.sessions.get(run.event.session)
    recall = Recall(run.workspace, run.store, session)
    if is_asked:
        reason, hits = "keyword", _hits_on_request(run, recall, query)
    elif session.prompts <= 1:
        reason, hits = "first prompt", recall.hits(query, gate.FIRST_PROMPT)
    else:
        reason, hits = "later prompt", recall.hits(query, gate.LATER_PROMPT)
    run.reply.log(f"{len(hits)} passed the bar for a {reason}")
    if hits:
        inject(run, recall.quote(hits), reason)


def _hits_on_request(run: HookRun, recall: Recall, query: str) -> list[Hit]:
    from cogniz_hooks.search.embeddings import Meanings
    from cogniz_hooks.sync.asking import ask

    def search(similarities: dict[int, float] | None) -> list[Hit]:
        return recall.hits(query, gate.ASKED, similarities)

    return ask(run.workspace, run.store, Meanings(run.store), query, search, remotely=run.is_writable)
