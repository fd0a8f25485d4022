"""Ask the agent to keep what the user corrected, and tell the user of each rule that it kept."""

from cogniz_hooks.capture.store_access import open_store
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.hooks.injecting import CORRECTION, note_as_told
from cogniz_hooks.hooks.reply import Reply
from cogniz_hooks.learning.announcements import replaced_by
from cogniz_hooks.learning.corrections import MOST_NUDGES, NUDGE, correction_in
from cogniz_hooks.model import turn
from cogniz_hooks.project.workspace import has_personal_store, personal_workspace
from cogniz_hooks.recall.render import PROMPT_BUDGET, Quoted
from cogniz_hooks.store.database import Store


def nudge_the_agent(run: HookRun, message: turn.Part) -> None:
    settings, store, event = run.workspace.settings.search_memories, run.store, run.event
    if not (settings.enabled and settings.automatic and event.takes_context and _fits(run.reply)):
        return
    turns = store.memories.turns_of(event.session, 2)
    turn_before = None
    if turns and message in turns[-1].parts[1:]:  # It was typed while the agent was at work.
        message = turn.Part(turn.STEERED, message.text)
    elif len(turns) == 2 and message.kind == turn.ASKED:
        turn_before = turns[0]
    if not (words := correction_in(message, turn_before)):
        return
    with store.writing(is_durable=False):
        session = store.sessions.get(event.session)
        if session.nudges >= MOST_NUDGES or not store.sessions.claim_call(f"{session.id} {words}", event.at):
            return
        session.nudges += 1
        store.sessions.save(session)
    run.reply.add_context(NUDGE)
    note_as_told(run, Quoted(NUDGE, []), CORRECTION)
    run.reply.log("asked the agent to keep a preference")


def _fits(reply: Reply) -> bool:
    """The line must not be what takes a prompt over its budget."""
    room = PROMPT_BUDGET - len(reply.context)
    return reply.has_room_for(NUDGE) and not 0 <= room <= len(NUDGE)


def announce(run: HookRun, rule_ids: list[str]) -> None:
    for rule_id in rule_ids:
        if run.store.memories.get(rule_id):
            _announce(run, run.store, rule_id, "this project")
        elif has_personal_store():
            with open_store(personal_workspace(), is_hurried=True) as personal:
                _announce(run, personal, rule_id, "all your projects")


def _announce(run: HookRun, holder: Store, rule_id: str, where: str) -> None:
    memory = holder.memories.get(rule_id)
    if not (memory and memory.rule and memory.rule.is_in_force):
        return
    line = f'kept a rule for {where}: "{memory.text}"'
    if replaced := replaced_by(holder, memory):
        line += ", in place of " + " and ".join(f'"{older.text}"' for older in replaced)
    run.reply.report(f"{line}. To undo: cogniz-hooks rules reject {memory.short_id}")
