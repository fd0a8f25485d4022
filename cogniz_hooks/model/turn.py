"""The layout of a turn's text: labelled parts whose further lines are indented.

The text is the only form a turn has, so its structure survives export, import and any back end.
"""

from __future__ import annotations

ASKED, CHANGED, FAILED, ANSWER = "Asked", "Changed", "Failed", "Answer"
RAN, PASSED, FOUND, TASKS = "Ran", "Passed", "Found", "Tasks"
_LABELS = (ASKED, CHANGED, FAILED, ANSWER, RAN, PASSED, FOUND, TASKS)
# Stands for an answer that only repeated what we had told the agent.
ECHO = "(from memory)"
OPEN_TASK, CLOSED_TASK = "[ ] ", "[x] "
_ERROR_MARK = "! "
_INDENT = "  "


class Part:
    """The first line of a change is its path, and of a failure its command."""

    def __init__(self, label: str, text: str) -> None:
        self.label = label
        self.text = text

    @property
    def head(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def body(self) -> str:
        return self.text.partition("\n")[2]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and (self.label, self.text) == (other.label, other.text)

    def __str__(self) -> str:
        if not self.label:
            return self.text
        return f"{self.label}: " + self.text.replace("\n", "\n" + _INDENT)


def render(parts: list[Part]) -> str:
    return "\n".join(map(str, parts))


def parse(text: str) -> list[Part]:
    """Text in no such layout comes back as parts without a label."""
    blocks: list[tuple[str, list[str]]] = []
    for line in text.split("\n") if text else ():
        label, separator, rest = line.partition(": ")
        if separator and label in _LABELS:
            blocks.append((label, [rest]))
        elif blocks:
            blocks[-1][1].append(line.removeprefix(_INDENT) if blocks[-1][0] else line)
        else:
            blocks.append(("", [line]))
    return [Part(label, "\n".join(lines)) for label, lines in blocks]


def labelled(parts: list[Part], *labels: str) -> list[Part]:
    return [part for part in parts if part.label in labels]


def changed_files(parts: list[Part]) -> list[str]:
    return list(dict.fromkeys(part.head for part in labelled(parts, CHANGED)))


def is_only_a_request(parts: list[Part]) -> bool:
    return all(part.label == ASKED or part.text == ECHO for part in parts)


def failure(command: str, errors: list[str], output: str = "") -> Part:
    """The lines that name the error come first, marked, so that no cut loses them."""
    others = [line for line in output.split("\n") if line.strip() and line.strip() not in errors]
    unmarked = [f" {line}" if line.startswith(_ERROR_MARK) else line for line in others]
    return Part(FAILED, "\n".join([command, *(_ERROR_MARK + error for error in errors), *unmarked]))


def errors_in(part: Part) -> list[str]:
    return [line[len(_ERROR_MARK) :] for line in part.body.split("\n") if line.startswith(_ERROR_MARK)]


def task_list(parts: list[Part]) -> dict[str, str]:
    """By task id, its latest line, such as `[ ] 1: Fix the empty cart`."""
    lines = (line for part in labelled(parts, TASKS) for line in part.text.split("\n"))
    return {line[len(OPEN_TASK) :].partition(":")[0]: line for line in lines}
