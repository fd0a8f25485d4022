"""Filter, redact and cut an event down to the step that it adds to a turn."""

from dataclasses import dataclass, field

from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.edits import change_of
from cogniz_hooks.capture.filters import names_sensitive_file
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import (
    Action,
    Answered,
    CommandFailed,
    CommandPassed,
    Compacted,
    Edited,
    Event,
    Found,
    Planned,
    Prompted,
    SessionEnded,
    Steered,
    TaskChanged,
)
from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.error_lines import error_lines, telling_part
from cogniz_hooks.parsing.fingerprints import Evidence
from cogniz_hooks.parsing.shell_syntax import on_one_line
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.text import clip_middle, one_line

# Steps that are no part of a turn.
SESSION_END, SUMMARY = "End", "Summary"

APPROVED_PLAN = "an approved plan"

_PROMPT_LENGTH = 4000
_PLAN_LENGTH = 6000
_ANSWER_LENGTH = 6000
_SUMMARY_LENGTH = 12_000
_FINDING_LENGTH = 2000
_COMMAND_LENGTH = 400
_OUTPUT_LENGTH = 700
_SEARCHED_LENGTH = 120_000


@dataclass(eq=False, repr=False)
class Step:
    """Safe to write anywhere. Its attributes are plain values, so it can wait in a spool file."""

    kind: str  # Of a part, or SESSION_END or SUMMARY.
    text: str
    agent: str
    session: str
    turn: str
    at: float
    branch: str
    evidence: Evidence = field(default_factory=dict)
    call: str = ""

    @property
    def identity(self) -> str:
        """The same for each delivery of a tool call."""
        return "\0".join((self.session, self.turn, self.call, self.kind, self.text))


def step_for(workspace: Workspace, event: Event) -> Step | None:
    """None if nothing of the event is to be kept."""
    evidence: Evidence = {}
    if isinstance(event.action, Edited):
        part, evidence = change_of(workspace, event.action, event.cwd, is_live=event.branch is None)
    else:
        part = _part(workspace, _without_retelling(event), event.cwd)
    if part is None:
        return None
    return Step(
        part.kind,
        part.text,
        agent=event.agent,
        session=event.session,
        turn=event.turn,
        at=event.at,
        branch=workspace.branch() if event.branch is None else workspace.redact_line(event.branch),
        evidence=evidence,
        call=event.call,
    )


def _without_retelling(event: Event) -> Action:
    """The event's action, less what may repeat a paused or forgotten turn of its session."""
    action = event.action
    if isinstance(action, TaskChanged) and off_record.covers_todo_item(event, action.task_id):
        if action.is_open:
            return Action()
        return TaskChanged(action.task_id, "", is_open=False)  # An earlier turn may have it as open.
    may_retell = isinstance(action, Compacted) or (isinstance(action, Found) and action.is_a_report)
    if may_retell and off_record.covers_some_of_the_session(event):
        return Action()
    return action


def _part(workspace: Workspace, action: Action, cwd: str) -> turn.Part | None:
    if isinstance(action, Prompted):
        return turn.Part(turn.ASKED, workspace.redact_and_clip(action.text, _PROMPT_LENGTH))
    if isinstance(action, Steered):
        return turn.Part(turn.STEERED, workspace.redact_and_clip(action.text, _PROMPT_LENGTH))
    if isinstance(action, Planned) and (plan := workspace.redact_and_clip(action.text, _PLAN_LENGTH)):
        return turn.Part(turn.PLANNED, f"{APPROVED_PLAN}\n{plan}")
    if isinstance(action, Answered):
        return turn.Part(turn.ANSWERED, workspace.redact_and_clip(action.text, _ANSWER_LENGTH))
    if isinstance(action, CommandFailed | CommandPassed):
        return _command(workspace, action, cwd)
    if isinstance(action, Found) and (finding := workspace.redact_and_clip(action.text, _FINDING_LENGTH)):
        return turn.Part(turn.FOUND, f"{workspace.redact_line(action.source)}\n{finding}")
    if isinstance(action, TaskChanged):
        box = turn.OPEN_ITEM if action.is_open else turn.CLOSED_ITEM
        return turn.Part(turn.TODO, box + workspace.redact_line(f"{action.task_id}: {action.subject}"))
    if isinstance(action, Compacted):
        return turn.Part(SUMMARY, workspace.redact_and_clip(action.summary, _SUMMARY_LENGTH))
    if isinstance(action, SessionEnded):
        return turn.Part(SESSION_END, "")
    return None


def _command(workspace: Workspace, action: CommandFailed | CommandPassed, cwd: str) -> turn.Part | None:
    if isinstance(action, CommandPassed) and not shell.working_stages(action.command):
        return None
    if names_sensitive_file(workspace, action.command, cwd):
        return None
    # Redacted first, since a heredoc or a line nearby may be what shows a word to be a secret.
    command = on_one_line(workspace.redact_and_clip(action.command, _SEARCHED_LENGTH))
    command = one_line(clip_middle(command, _COMMAND_LENGTH))
    if isinstance(action, CommandPassed):
        return turn.Part(turn.PASSED, command)
    if "cogniz-hooks " in command:  # What it prints is already in the store, or was forgotten on purpose.
        return turn.failure(command, [])
    output = workspace.redact_and_clip(action.output, _SEARCHED_LENGTH)
    return turn.failure(command, error_lines(output), telling_part(output, _OUTPUT_LENGTH))
