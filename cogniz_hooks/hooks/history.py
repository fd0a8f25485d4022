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
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit
from cogniz_hooks.search.gate import Occasion
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.sync.asking import ask

_WHERE_WE_WERE, _PERIOD = "where work stopped", "question about a period"


def answer_from_history(run: HookRun, session: Session, prompt: str) -> bool:
    """False if the prompt is to be treated like any other."""
    try:
        mention = find_period(question_with_a_date(prompt))
    except UnclearDate as fault:
        run.reply.report(str(fault), key=f"unclear date {run.event.session} {run.event.at}")
        inject(run, Quoted(f"cogniz-hooks looked nothing up, because {fault}.", []), _PERIOD)
        return True
    if mention:
        inject(run, _about(run, session, mention), _PERIOD)
    elif asks_where_we_were(prompt):
        if not (run.event.carries_brief and session.prompts <= 1):  # Or this very reply has the brief.
            inject(run, Brief(run.workspace, run.store, Session("")).quote(), _WHERE_WE_WERE)
    else:
        return False
    return True


def _about(run: HookRun, session: Session, mention: Mention) -> Quoted:
    during = Selection().during(mention.period)
    topic = topic_of(mention.rest)
    if not topic:
        return quote_period(run.store, during)
    if found := _search(run, Recall(run.workspace, run.store, session, during), topic):
        return found
    # People misremember dates.
    if found := _search(run, Recall(run.workspace, run.store, session, personal=run.personal), topic):
        remark = f"Nothing on this is recorded {mention.period}. These records are from other times."
        return found._replace(text=f"{remark}\n{found.text}")
    return Quoted("", [])


def _search(run: HookRun, recall: Recall, topic: str) -> Quoted | None:
    def search(similarities: dict[int, float] | None) -> list[Hit]:
        return recall.hits(topic, Occasion.ASKED, similarities)

    hits = ask(run.workspace, run.store, Embeddings(run.store), topic, search, remotely=run.is_writable)
    return recall.quote(hits) if hits else None
