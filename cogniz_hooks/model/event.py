"""What happened in a session, in words that do not depend on the agent. Text here is still raw."""

from __future__ import annotations

# The same payload within this time is the same event, as where two registrations both fire.
REDELIVERY_SECONDS = 30


class Action:
    """The base stands for an event that the product has no use for."""


class SessionStarted(Action):
    def __init__(self, *, compacted: bool = False) -> None:
        self.compacted = compacted


class Prompted(Action):
    """`text` is empty when the agent began the turn by itself."""

    def __init__(self, text: str) -> None:
        self.text = text


class Edited(Action):
    """`before` and `after` are the whole file where the agent tells it, else the parts in `replaced`.

    `size` is the length of what the agent wrote, or of what it deleted if it wrote nothing.
    """

    def __init__(self, path: str, before: str, after: str, size: int, *, is_cell: bool = False) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.size = size
        self.is_cell = is_cell
        self.replaced: list[tuple[str, str]] = []

    @classmethod
    def of_parts(cls, path: str, replaced: list[tuple[str, str]]) -> Edited:
        before, after = ("\n".join(pair[side] for pair in replaced) for side in (0, 1))
        edit = cls(path, before, after, len(after.strip("\n")) or len(before))
        edit.replaced = replaced
        return edit


class CommandFailed(Action):
    def __init__(self, command: str, output: str) -> None:
        self.command = command
        self.output = output


class CommandPassed(Action):
    def __init__(self, command: str) -> None:
        self.command = command


class FileRead(Action):
    def __init__(self, path: str) -> None:
        self.path = path


class Found(Action):
    """The result of a web search, or a subagent's report."""

    def __init__(self, source: str, text: str) -> None:
        self.source = source
        self.text = text


class TaskChanged(Action):
    def __init__(self, task_id: str, subject: str, *, is_open: bool) -> None:
        self.task_id = task_id
        self.subject = subject
        self.is_open = is_open


class NoteWritten(Action):
    """The agent wrote a file of its built-in memory."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text


class Compacted(Action):
    def __init__(self, summary: str) -> None:
        self.summary = summary


class Answered(Action):
    def __init__(self, text: str) -> None:
        self.text = text


class SessionEnded(Action):
    pass


class Event:
    def __init__(
        self,
        action: Action,
        *,
        agent: str,
        session: str,
        at: float,
        cwd: str,
        turn: str = "",
        name: str = "",
        started_in: str = "",
        branch: str | None = None,
    ) -> None:
        self.action = action
        self.agent = agent
        self.session = session
        self.at = at
        self.cwd = cwd
        self.turn = turn
        self.name = name  # The agent's own name for the event, which a reply must repeat.
        self.started_in = started_in
        self.branch = branch  # None means the branch that is checked out now.
        self.call = ""  # The agent's id for a tool call, by which a second delivery is known.
        self.takes_context = True
        self.shows_notices = True
        self.carries_brief = False  # Where the agent takes none at the start of a session.
        self.fingerprint = ""  # Of the payload.
