"""From a payload to a reply: take each event to its project, and turn any fault into a line for the user."""

import json
import os
import sqlite3

from cogniz_hooks import agents
from cogniz_hooks.capture import off_record
from cogniz_hooks.hooks.payload import MAX_PAYLOAD_BYTES
from cogniz_hooks.hooks.reply import Reply, append_to_debug_log
from cogniz_hooks.model.event import AboutToAct, Event, SessionStarted, SubagentStarted
from cogniz_hooks.project.installed import is_installed, shared_name
from cogniz_hooks.project.locate import locate
from cogniz_hooks.project.workspace import Workspace, open_workspace
from cogniz_hooks.store.database import explain
from cogniz_hooks.system.errors import ConfigFault, Fault
from cogniz_hooks.system.process import HOOK_SECONDS, time_allowance
from cogniz_hooks.system.text import digest

RETRY = "--again"  # An option of the scripts, which hooks/client.sh gives.

_INVITATION = "This team's agents share a memory. To take part, run `cogniz-hooks install` here."
_DEFAULT_EVENTS = {
    "session-start": "SessionStart",
    "search-memories": "UserPromptSubmit",
    "auto-save": "PostToolUse",
}


@time_allowance(HOOK_SECONDS)
def respond(hook: str, data: bytes, options: list[str]) -> str:
    """`hook` is the entry script's name, and `options` are its arguments. Returns what it is to print."""
    agent_name = options[options.index("--agent") + 1] if "--agent" in options else agents.DEFAULT_AGENT
    registered = agents.load(agent_name)
    if len(data) > MAX_PAYLOAD_BYTES:
        notice = f"cogniz-hooks: an event of over {MAX_PAYLOAD_BYTES // 1_000_000} MB was not saved"
        return registered.reply(registered.events_of({}, _DEFAULT_EVENTS[hook])[0], "", notice)
    text = data.decode("utf-8-sig", "replace")
    payload = json.loads(text)
    if not payload or not isinstance(payload, dict):
        return ""
    agent = agents.sender_of(payload, agent_name)
    if agent is None:
        return ""
    events = agent.events_of(payload, _DEFAULT_EVENTS[hook])
    first = events[0]
    if agents.INSTALLED_ONLY in options and not _is_installed(first.agent, first):
        return ""
    if agents.SHARED in options and not _is_installed(shared_name(agent_name), first):
        return agent.reply(first, "", _INVITATION) if isinstance(first.action, SessionStarted) else ""
    reply = Reply(hook, first)
    fingerprint = digest(text.strip())  # A shell drops the last newline.
    for event in events:
        event.fingerprint = event.fingerprint or fingerprint
        event.is_retried = RETRY in options
        _dispatch(event, reply)
    if reply.refusal:
        return agent.refusal(first, reply.refusal)
    return agent.reply(first, reply.context, reply.notice())


def _is_installed(agent_name: str, event: Event) -> bool:
    return is_installed(agent_name, locate(event.cwd, event.started_in))


def _dispatch(event: Event, reply: Reply) -> None:
    if os.environ.get("COGNIZ_DISABLE", "").lower() in ("1", "true", "yes", "on"):
        off_record.note(event)
        return
    workspace, cause = None, ""
    try:
        workspace = open_workspace(event.cwd, event.started_in)
        _handle(workspace, event, reply)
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
        append_to_debug_log(workspace.redact(reply.log_line()))


def _handle(workspace: Workspace, event: Event, reply: Reply) -> None:
    """What comes before a call saves nothing, and is quicker without the code that does."""
    if isinstance(event.action, AboutToAct | SubagentStarted):
        from cogniz_hooks.hooks.before_action import handle_before_action

        handle_before_action(workspace, event, reply)
    elif workspace.checkout:
        from cogniz_hooks.hooks.handling import handle

        handle(workspace, event, reply)
    else:
        from cogniz_hooks.hooks.repositories import handle_in_plain_folder

        handle_in_plain_folder(workspace, event, reply)


def _where_raised(error: Exception) -> str:
    """The place alone: the message of an unforeseen error may quote text that is not yet redacted."""
    trace = error.__traceback__
    assert trace
    while trace.tb_next:
        trace = trace.tb_next
    return f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
