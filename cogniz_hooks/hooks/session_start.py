"""Give a starting session the brief, which recall/brief.py writes."""

from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.hooks.injecting import BRIEF, inject
from cogniz_hooks.hooks.rules import with_standing_rules
from cogniz_hooks.importers.git_log import take_in
from cogniz_hooks.recall.brief import Brief
from cogniz_hooks.sync import launch
from cogniz_hooks.system.text import counted


def brief_the_agent(run: HookRun) -> None:
    workspace, store = run.workspace, run.store
    is_wanted = workspace.settings.session_start.enabled and run.event.takes_context
    if run.is_writable and (is_wanted or not run.event.carries_brief):
        launch.refresh(workspace, store, waits=is_wanted)
    if not is_wanted:
        return
    brief = Brief(workspace, store, store.sessions.get(run.event.session))
    if run.is_writable and run.is_saving and (unread := brief.ids_to_take_in()):
        take_in(workspace, store, unread)
    quoted = with_standing_rules(run, brief.quote())
    if inject(run, quoted, BRIEF):
        loaded = f"{workspace.project.title}: loaded {counted(len(quoted.records), 'memory', 'memories')}"
        run.set_status(f"{loaded}; capture is paused" if is_paused(workspace) else loaded)
