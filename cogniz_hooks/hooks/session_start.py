"""Give a starting session the brief, which recall/brief.py writes."""

from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.hooks.injecting import BRIEF, inject
from cogniz_hooks.importers.git_log import take_in
from cogniz_hooks.project.workspace import personal_workspace
from cogniz_hooks.recall.brief import Brief
from cogniz_hooks.search.model_client import load_shared_model
from cogniz_hooks.sync import launch
from cogniz_hooks.system.text import counted


def brief_the_agent(run: HookRun) -> None:
    workspace, store = run.workspace, run.store
    if workspace.settings.search_memories.enabled:
        load_shared_model()
    is_wanted = workspace.settings.session_start.enabled and run.event.takes_context
    if run.is_writable and (is_wanted or not run.event.carries_brief):
        _refresh(run, waits=is_wanted)
    if not is_wanted:
        return
    brief = Brief(workspace, store, store.sessions.get(run.event.session))
    if run.is_writable and run.is_saving and (unread := brief.ids_to_take_in()):
        take_in(workspace, store, unread)
    quoted = brief.quote()
    if any(each.memories.has_rules() for each in run.stores()):
        from cogniz_hooks.hooks.rules import with_standing_rules

        quoted = with_standing_rules(run, quoted)
    if inject(run, quoted, BRIEF):
        loaded = f"{workspace.project.title}: loaded {counted(len(quoted.records), 'memory', 'memories')}"
        run.set_status(f"{loaded}; capture is paused" if is_paused(workspace) else loaded)


def _refresh(run: HookRun, *, waits: bool) -> None:
    """Pull the personal store too, in a worker of its own that runs beside the project's."""
    if not run.personal or not any(each.is_personal for each in run.workspace.connections):
        launch.refresh(run.workspace, run.store, waits=waits)
        return
    personal = personal_workspace()
    requests = launch.request_pulls(personal, run.personal)
    if launch.has_work(personal, run.personal):
        launch.start_worker(personal)
    launch.refresh(run.workspace, run.store, waits=waits)
    if waits:
        launch.wait_for(personal, run.personal, requests)
