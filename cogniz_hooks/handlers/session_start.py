"""The brief."""

from __future__ import annotations

from cogniz_hooks.recall.brief import brief
from cogniz_hooks.sync import launch
from cogniz_hooks.text import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cogniz_hooks.handlers.hook_run import HookRun


def brief_the_agent(run: HookRun) -> None:
    workspace, store = run.workspace, run.store
    if run.is_writable:
        launch.refresh(workspace, store, waits=workspace.settings.session_start.enabled)
    if not workspace.settings.session_start.enabled:
        return
    quoted = brief(workspace, store, store.sessions.get(run.event.session))
    run.inject(quoted, "brief", may_continue=True)
    run.status = f"{workspace.project.title}: loaded {counted(len(quoted.records), 'memory', 'memories')}"
