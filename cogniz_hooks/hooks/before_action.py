"""Before a command or an edit: show the rules that are tied to it, or refuse it. Nothing is saved.

This runs before every such call, so whatever only a rule needs is imported once there is one.
"""

from cogniz_hooks.hooks.reply import Reply
from cogniz_hooks.model.event import AboutToAct, Event, SubagentStarted
from cogniz_hooks.project.personal import personal_store
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import FILE_NAME, MigrationDue, Store

_LOCK_WAIT = 1.0


def handle_before_action(workspace: Workspace, event: Event, reply: Reply) -> None:
    if workspace.settings.disabled:
        return
    if not workspace.checkout and isinstance(event.action, AboutToAct):
        from cogniz_hooks.hooks.repositories import repository_of

        if inner := repository_of(workspace, event):
            _handle_in(inner, event, reply)
    if not reply.refusal:
        _handle_in(workspace, event, reply)


def _handle_in(workspace: Workspace, event: Event, reply: Reply) -> None:
    try:
        store = Store(workspace.data_path(FILE_NAME), _LOCK_WAIT, is_hurried=True)
    except MigrationDue:
        return  # The hooks that save tell the user, and start the migration.
    with store, personal_store(reply.report) as personal:
        is_a_start = isinstance(event.action, SubagentStarted)
        stores = [store, personal] if personal else [store]
        if not any(
            each.memories.has_rules() if is_a_start else each.memories.has_tied_rules() for each in stores
        ):
            return
        from cogniz_hooks.hooks.hook_run import HookRun
        from cogniz_hooks.hooks.injecting import withdraw
        from cogniz_hooks.hooks.rules import apply_rules, brief_subagent

        run = HookRun(workspace, store, event, reply, None, is_saving=False, personal=personal)
        if event.is_retried:
            withdraw(run)
        if is_a_start:
            brief_subagent(run)
        else:
            apply_rules(run)
