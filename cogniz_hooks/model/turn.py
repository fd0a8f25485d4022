"""The typed parts that a memory is made of, and the text that they are shown as."""

from collections.abc import Iterable
from typing import NamedTuple

PLAIN = "plain"  # The whole text of a note or a commit.
ASKED = "asked"  # The prompt that began a turn.
STEERED = "steered"  # What the user said during it: a rejection, an answer in a dialog, a queued message.
PLANNED = "planned"  # A plan that the user approved. The first line says so.
CHANGED = "changed"  # A file's path, then an excerpt of the edit.
RAN = "ran"  # A command that succeeded while another was failing.
FAILED = "failed"  # A command, then its errors.
PASSED = "passed"  # A command that had failed before.
FOUND = "found"  # A source, then what a search or a subagent reported.
TODO = "todo"  # The agent's to-do list, a line an item.
ANSWERED = "answered"  # The agent's last message.
UNRECORDED = "(not recorded)"  # The text of an answer, where the agent told only that it had finished.

USERS_WORDS = (ASKED, STEERED)

# Every released version reads these eight labels and takes any other for a part's next line.
# A new kind therefore shares a label, and the record says which kind is meant.
LABELS = {
    ASKED: "Asked",
    CHANGED: "Changed",
    RAN: "Ran",
    FAILED: "Failed",
    PASSED: "Passed",
    FOUND: "Found",
    TODO: "Tasks",
    ANSWERED: "Answer",
    STEERED: "Asked",
    PLANNED: "Found",
}
KINDS_BY_LABEL = {label: kind for kind, label in reversed(LABELS.items())}

# Stands for an answer that only repeated what we had told the agent.
ECHO = "(from memory)"
OPEN_ITEM, CLOSED_ITEM = "[ ] ", "[x] "
_ERROR_PREFIX = "! "
_INDENT = "  "


class Part(NamedTuple):
    kind: str
    text: str

    @property
    def head(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.text.partition("\n")[2]

    def __str__(self) -> str:
        if self.kind not in LABELS:
            return self.text
        return f"{LABELS[self.kind]}: " + self.text.replace("\n", "\n" + _INDENT)


def plain(text: str) -> list[Part]:
    return [Part(PLAIN, text)]


def render(parts: Iterable[Part]) -> str:
    return "\n".join(str(part) for part in parts)


def of_kind(parts: Iterable[Part], *kinds: str) -> list[Part]:
    return [part for part in parts if part.kind in kinds]


def changed_files(parts: Iterable[Part]) -> list[str]:
    return list(dict.fromkeys(part.head for part in of_kind(parts, CHANGED)))


def is_only_a_request(parts: Iterable[Part]) -> bool:
    return all(part.kind == ASKED or part.text == ECHO for part in parts)


def failure(command: str, errors: list[str], output: str = "") -> Part:
    """The lines that name the error come first, with a prefix, so that no cut loses them."""
    lines = [command]
    lines += [_ERROR_PREFIX + error for error in errors]
    for line in output.split("\n"):
        if not line.strip() or line.strip() in errors:
            continue
        if line.startswith(_ERROR_PREFIX):
            line = f" {line}"
        lines.append(line)
    return Part(FAILED, "\n".join(lines))


def errors_in(part: Part) -> list[str]:
    lines = part.body.split("\n")
    return [line.removeprefix(_ERROR_PREFIX) for line in lines if line.startswith(_ERROR_PREFIX)]


def output_of(part: Part) -> str:
    """What is kept of a failure's output, besides its errors."""
    return "\n".join(line for line in part.body.split("\n") if not line.startswith(_ERROR_PREFIX))


def todo_items(parts: Iterable[Part]) -> dict[str, str]:
    """The latest line of each item, such as `[ ] 1: Fix the empty cart`, by the item's id."""
    items = {}
    for part in of_kind(parts, TODO):
        for line in part.text.split("\n"):
            item_id = line[len(OPEN_ITEM) :].partition(":")[0]
            items[item_id] = line
    return items
