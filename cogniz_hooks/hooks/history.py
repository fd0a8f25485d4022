"""Answer a prompt that asks what was done in a period, or where work stopped."""

from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.hooks.injecting import inject
from cogniz_hooks.model.tasks import asks_where_we_were
from cogniz_hooks.parsing.periods import Mention, UnclearDate, find_period
from cogniz_hooks.recall.brief import Brief
from cogniz_hooks.recall.on_prompt import Recall
from cogniz_hooks.recall.period import quote_period
from cogniz_hooks.recall.questions import question_with_a_date, topic_of
from cogniz_hooks.recall.render import Quoted
from cogniz_hooks.recall.triggers import without_keywords
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit
from cogniz_hooks.search.gate import Occasion
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.sync.asking import ask

_WHERE_WE_WERE, _PERIOD = "where work stopped", "question about a period"


def answer_from_history(run: HookRun, session: Session, prompt: str) -> bool:
    """False if the prompt is to be treated like any other."""
    if asks_where_we_were(prompt):
        if not run.reply.context:  # Some agents get their brief with the first prompt.
            inject(run, Brief(run.workspace, run.store, Session("")).quote(), _WHERE_WE_WERE)
        return True
    try:
        mention = find_period(question_with_a_date(prompt))
    except UnclearDate as fault:
        run.reply.report(str(fault), key=f"unclear date {run.event.session} {run.event.at}")
        inject(run, Quoted(f"cogniz-hooks looked nothing up, because {fault}.", []), _PERIOD)
        return True
    if not mention:
        return False
    if topic_of(mention.rest):
        return _answer_on_a_topic(run, session, mention)
    inject(run, quote_period(run.store, Selection().during(mention.period)), _PERIOD)
    return True


def _answer_on_a_topic(run: HookRun, session: Session, mention: Mention) -> bool:
    """False if the period has nothing on it. People misremember dates, so other times are then searched."""
    recall = Recall(run.workspace, run.store, session, Selection().during(mention.period))
    query = without_keywords(mention.rest, run.workspace.settings.search_memories.trigger_keywords)

    def search(similarities: dict[int, float] | None) -> list[Hit]:
        return recall.hits(query, Occasion.ASKED, similarities)

    hits = ask(run.workspace, run.store, Embeddings(run.store), query, search, remotely=run.is_writable)
    if hits:
        inject(run, recall.quote(hits), _PERIOD)
    return bool(hits)
