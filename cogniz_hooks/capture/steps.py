"""Filter, redact and cut an event down to the step that it adds to a turn."""

from __future__ import annotations

import os

from cogniz_hooks import turn
from cogniz_hooks.event import Answered, CommandFailed, Edited, Prompted, SessionEnded
from cogniz_hooks.text import one_line, without_frames

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cogniz_hooks.config.workspace import Workspace
    from cogniz_hooks.event import Event

SESSION_END = "End"

_PROMPT_LENGTH, _ANSWER_LENGTH, _COMMAND_LENGTH, _OUTPUT_LENGTH = 4000, 6000, 300, 900


class Step:
    """Safe to write anywhere. Its attributes are plain values, so it can wait in a spool file."""

    def __init__(
        self, label: str, text: str, *, agent: str, session: str, turn: str, at: float, branch: str
    ) -> None:
        self.label = label
        self.text = text
        self.agent = agent
        self.session = session
        self.turn = turn
        self.at = at
        self.branch = branch


def step_for(workspace: Workspace, event: Event) -> Step | None:
    """None if nothing of the event is to be kept."""
    action = event.action
    text: str | None
    if isinstance(action, Prompted):
        label, text = turn.ASKED, workspace.passage(action.text, _PROMPT_LENGTH)
    elif isinstance(action, Answered):
        label, text = turn.ANSWER, workspace.passage(action.text, _ANSWER_LENGTH)
    elif isinstance(action, Edited):
        label, text = turn.CHANGED, _change(workspace, action, event.cwd)
    elif isinstance(action, CommandFailed):
        label, text = turn.FAILED, _failure(workspace, action, event.cwd)
    elif isinstance(action, SessionEnded):
        label, text = SESSION_END, ""
    else:
        return None
    if text is None:
        return None
    branch = workspace.branch() if event.branch is None else workspace.label(event.branch)
    return Step(
        label, text, agent=event.agent, session=event.session, turn=event.turn, at=event.at, branch=branch
    )


def _change(workspace: Workspace, edit: Edited, cwd: str) -> str | None:
    from cogniz_hooks.capture import filters
    from cogniz_hooks.capture.excerpt import change_between, notebook_source

    path = filters.project_path(workspace, os.path.join(cwd, edit.path))
    if path is None or not filters.is_wanted_type(workspace, path) or "\0" in edit.after:
        return None
    is_ignored = filters.is_ignored(workspace, path)
    if is_ignored:
        return None
    rules, name = workspace.settings.auto_save, workspace.label(path)
    if is_ignored is None or edit.size < rules.min_content_length:
        return name
    before, after = edit.before, edit.after
    if path.lower().endswith(".ipynb") and not edit.is_cell:
        before, after = notebook_source(before), notebook_source(after)
    change = change_between(before, after, lambda text: without_frames(workspace.redact(text)))
    return f"{name}\n{change.excerpt(rules.max_content_length)}".rstrip()


def _failure(workspace: Workspace, failure: CommandFailed, cwd: str) -> str | None:
    from cogniz_hooks.capture.filters import names_sensitive_file

    if names_sensitive_file(workspace, failure.command, cwd):
        return None
    command = one_line(workspace.passage(failure.command, _COMMAND_LENGTH))
    # What our own command prints is already in the store, or was forgotten on purpose.
    output = "" if "cogniz-hooks " in failure.command else failure.output
    return f"{command}\n{workspace.passage(output, _OUTPUT_LENGTH)}".rstrip()
