"""What happened in a session, in words that do not depend on the agent. Text here is still raw."""

from dataclasses import dataclass, field

# The same payload within this time is the same event, as where two registrations both fire.
REDELIVERY_SECONDS = 30


class Action:
    """The base stands for an event that the product has no use for."""


@dataclass(eq=False, repr=False)
class SessionStarted(Action):
    compacted: bool = False


@dataclass(eq=False, repr=False)
class Prompted(Action):
    text: str  # Empty when the agent began the turn by itself.


@dataclass(eq=False, repr=False)
class Steered(Action):
    """The user spoke during a turn: in a dialog, on rejecting a call, or in a message that was queued."""

    text: str


@dataclass(eq=False, repr=False)
class Planned(Action):
    """The user approved a plan."""

    text: str


@dataclass(eq=False, repr=False)
class SubagentStarted(Action):
    reads_instructions: bool = True  # Whether it is given CLAUDE.md or its like, as its parent is.


@dataclass(eq=False, repr=False)
class AboutToAct(Action):
    """The agent is about to run a command or to change files. A rule can still stop it."""

    command: str = ""
    paths: list[str] = field(default_factory=list)  # Absolute, or from the event's folder.


@dataclass(eq=False, repr=False)
class Edited(Action):
    """`before` and `after` are the whole file where the agent tells it, else the parts in `replaced`."""

    path: str
    before: str
    after: str
    size: int  # The length of what the agent wrote, or of what it deleted if it wrote nothing.
    is_cell: bool = False
    replaced: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def of_parts(cls, path: str, replaced: list[tuple[str, str]]) -> "Edited":
        before = "\n".join(old for old, _ in replaced)
        after = "\n".join(new for _, new in replaced)
        return cls(path, before, after, len(after.strip("\n")) or len(before), replaced=replaced)


@dataclass(eq=False, repr=False)
class CommandFailed(Action):
    command: str
    output: str


@dataclass(eq=False, repr=False)
class CommandPassed(Action):
    command: str


@dataclass(eq=False, repr=False)
class ToolCalled(Action):
    """A tool of an MCP server ran. It may have changed files."""

    arguments: str


@dataclass(eq=False, repr=False)
class FileRead(Action):
    path: str


@dataclass(eq=False, repr=False)
class Found(Action):
    """The result of a web search, or a subagent's report."""

    source: str
    text: str
    is_a_report: bool = False  # Its subagent may have been started in an earlier turn.


@dataclass(eq=False, repr=False)
class TaskChanged(Action):
    """An item of the agent's to-do list was added or closed."""

    task_id: str
    subject: str
    is_open: bool


@dataclass(eq=False, repr=False)
class NoteWritten(Action):
    """The agent wrote a file of its built-in memory."""

    name: str
    text: str


@dataclass(eq=False, repr=False)
class Compacted(Action):
    summary: str


@dataclass(eq=False, repr=False)
class Answered(Action):
    """In a transcript, the last of these in a turn is its answer, and an empty one takes the others back."""

    text: str
    is_certain: bool = True  # False where the transcript does not say whether the agent went on.


class SessionEnded(Action):
    pass


@dataclass(eq=False, repr=False)
class Event:
    action: Action
    agent: str
    session: str
    at: float
    cwd: str
    turn: str = ""
    name: str = ""  # The agent's own name for the event, which a reply must repeat.
    started_in: str = ""
    branch: str | None = None  # None means the branch that is checked out now.
    call: str = ""  # The agent's id for a tool call, by which a second delivery is known.
    duration: float | None = None  # Of a tool call, in seconds, where the agent tells it.
    subagent: str = ""  # The id of the subagent that acts. It has its parent's session, but not its context.
    takes_context: bool = True
    shows_notices: bool = True
    carries_brief: bool = False  # Where the agent takes none at the start of a session.
    carries_rules: bool = False  # After a call, where the agent takes no context before one.
    carries_recall: bool = False  # Of the turn's prompt, where the agent takes none with a prompt.
    carries_state: bool = False  # The brief after a compaction, where the agent takes none at that moment.
    is_scripted: bool = False  # A program, not a person, runs the session.
    fingerprint: str = ""  # A digest of the payload, unless the adapter has a better one.
    is_retried: bool = False  # The warm process was given it, and did not answer.
