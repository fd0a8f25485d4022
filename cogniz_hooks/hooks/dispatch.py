"""Take an event to its project, and turn whatever goes wrong into a line for the user."""

from __future__ import annotations

import os
import sqlite3
from typing import TYPE_CHECKING

from cogniz_hooks.capture import off_record
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.project.workspace import open_workspace
from cogniz_hooks.store.database import explain
from cogniz_hooks.system.errors import ConfigFault, Fault
from cogniz_hooks.system.process import time_allowance

if TYPE_CHECKING:
    from cogniz_hooks.hooks.reply import Reply
    from cogniz_hooks.model.event import Event


# For all the git commands of one event together. The agent waits for them.
_GIT_SECONDS = 4


@time_allowance(_GIT_SECONDS)
def dispatch(event: Event, reply: Reply) -> None:
    workspace, cause = None, ""
    if os.environ.get("COGNIZ_DISABLE", "").lower() in ("1", "true", "yes", "on"):
        off_record.note(event)
        return
    try:
        workspace = open_workspace(event.cwd, event.started_in)
        if workspace.checkout:
            HookRun(workspace, event, reply).handle()
        else:
            from cogniz_hooks.hooks.repositories import handle_in_plain_folder

            handle_in_plain_folder(workspace, event, reply)
    except ConfigFault as fault:
        reply.report(f"nothing is saved or recalled until this is fixed: {fault}", is_blocking=True)
    except Fault as fault:
        cause = str(fault)
    except (sqlite3.Error, OSError) as error:
        cause = str(explain(error))
    except Exception as error:
        cause = f"an internal error ({type(error).__name__} in {_where_raised(error)})"
    if cause:
        reply.report(f"memory is not working: {cause}. Run `cogniz-hooks doctor`", is_blocking=True)
    if workspace and workspace.settings.debug:
        from cogniz_hooks.hooks.debug_log import append

        append(workspace.redact(reply.log_line()))


def _where_raised(error: Exception) -> str:
    """The place alone: the message of an unforeseen error may quote text that is not yet redacted."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}" if trace else "?"
