"""The few lines that tell a colleague where a task stands."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cogniz_hooks.model import turn
from cogniz_hooks.model.failures import is_edited_since
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.parsing.prose import own_words, split_sentences
from cogniz_hooks.recall.excerpt import Excerpt, count_rule_words, quoted_length
from cogniz_hooks.recall.render import Record
from cogniz_hooks.recall.task_state import Task
from cogniz_hooks.system.text import clip, one_line

_LONG, _MEDIUM, _SHORT = 240, 170, 120
_MOST_REMARKS, _MOST_OPEN_ITEMS, _MOST_FAILURES = 2, 4, 2
_LONGEST_REMARK_PROMPT = 600
_LASTING = r"(?i)\b(?:never|always|must)\b"
_FORBIDDING = r"(?i)(?:no|don'?t|do not)\b"


class _Line(NamedTuple):
    rank: int  # Where room is short, the highest are left out first.
    source: Memory  # It is filed under the turn that it came from, where `forget` finds it.
    text: str


class TaskRecord(Record):
    def __init__(self, task: Task, heading: str, length: int) -> None:
        super().__init__(task.last_turn, share=5, heading=heading)
        self.task = task
        self.is_open = True  # Otherwise it gets two lines.
        self.uncommitted: list[str] = []
        self.commit: Memory | None = None  # The last one that its session made.
        self._length = length

    def full_length(self) -> int:
        return self._length

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        room = min(room, self._length)
        if self.is_open:
            lines = [*self._goal_lines(), *self._done_lines(), *self._open_lines()]
        else:
            lines = self._closed_lines()
        kept: dict[_Line, str] = {}
        for line in sorted(lines, key=lambda line: line.rank):
            text = line.text if kept else clip(line.text, room - 2)
            if quoted_length(text) <= room:
                kept[line] = text
                room -= quoted_length(text) + 1
        excerpt = Excerpt()
        for line in lines:
            if line in kept:
                excerpt.add(line.source.id, kept[line])
        return excerpt

    def _closed_lines(self) -> list[_Line]:
        task, goal = self.task, self.task.goal
        if not goal.request:
            return [_Line(0, self.lead, listing("Changed", task.files))]
        lines = [_Line(0, goal.request, clip(goal.title, _SHORT))]
        if self.commit and not is_chore(self.commit.parts[0].head):
            lines.append(_Line(1, self.commit, clip(f"Committed: {self.commit.parts[0].head}", _SHORT)))
        elif (task is goal or not task.files) and (outcome := gist(task.answer, _SHORT)):
            lines.append(_Line(1, self.lead, f"Answer: {outcome}"))
        elif task.files:  # The last answer is to some later request, and would not read as the outcome.
            lines.append(_Line(1, self.lead, clip(listing("Changed", task.files[:2]), _SHORT)))
        return lines

    def _goal_lines(self) -> list[_Line]:
        """The goal, how the user has steered since, and the request that the answer is to."""
        task, goal = self.task, self.task.goal
        lines = []
        if goal.request:
            lines.append(_Line(0, goal.request, clip(goal.title, _LONG)))
        latest = self.lead.parts[0]
        if self.lead is not goal.request and latest.kind == turn.ASKED and not is_chore(latest.text):
            request = clip(one_line(latest.text), _MEDIUM)
            if request[:60] not in goal.title:
                lines.append(_Line(2, self.lead, f"Last asked: {request}"))
        shown = " ".join(line.text for line in lines)
        remarks = {}
        for memory in task.session_turns:
            for remark in _remarks_in(memory, is_of_the_task=memory in task.turns or memory in goal.turns):
                if remark[:40] not in shown:
                    remarks[remark] = _Line(5, memory, f"The user also said: {clip(remark, _MEDIUM)}")
        return [*lines[:1], *list(remarks.values())[-_MOST_REMARKS:], *lines[1:]]

    def _done_lines(self) -> list[_Line]:
        task, lines = self.task, []
        said = task.answer
        if task.next_step:
            said = said[: said.index(task.next_step[0])]
        if outcome := gist(said, _LONG):
            lines.append(_Line(4, self.lead, f"Answer: {outcome}"))
        if self.uncommitted:
            lines.append(_Line(3, self.lead, listing("Uncommitted", self.uncommitted)))
        elif task.files:
            lines.append(_Line(3, self.lead, listing("Changed", task.files)))
        return lines

    def _open_lines(self) -> list[_Line]:
        task, lines = self.task, []
        for failure in task.failures[-_MOST_FAILURES:]:
            claim = clip(failure.head, _MEDIUM)
            if is_edited_since(task.parts_since, failure):
                claim += " (when last run; files were edited since)"
            errors = turn.errors_in(failure) or failure.body.split("\n")[-1:]
            source = next(memory for memory in task.session_turns if failure in memory.parts)
            lines.append(_Line(1, source, f"Still failing: {claim}\n  {clip(errors[0], _MEDIUM)}"))
        if task.open_items:
            items = clip("; ".join(task.open_items[:_MOST_OPEN_ITEMS]), _LONG)
            lines.append(_Line(2, self.lead, f"Open tasks: {items}"))
        if task.next_step:
            step = re.sub(r"(?i)^next(?: steps?)?\W+", "", gist(task.next_step, _MEDIUM) or task.next_step[0])
            lines.append(_Line(2, self.lead, f"Next: {clip(step, _MEDIUM)}"))
        return lines


def _remarks_in(memory: Memory, *, is_of_the_task: bool) -> list[str]:
    """The user's steering of this task, and the rules that they laid down anywhere in the session."""
    remarks = []
    for part in turn.of_kind(memory.parts, *turn.USERS_WORDS):
        if len(part.text) > _LONGEST_REMARK_PROMPT or is_chore(part.text):
            continue
        if part.kind == turn.STEERED and is_of_the_task:
            remarks.append(one_line(part.text))
            continue
        own = one_line(own_words(part.text))
        for sentence in split_sentences(one_line(part.text)):
            if not count_rule_words(sentence):
                continue
            is_a_rule = re.search(_LASTING, sentence) or (is_of_the_task and re.match(_FORBIDDING, sentence))
            if is_a_rule and sentence[:12] in own:
                remarks.append(sentence)
    return remarks


def gist(sentences: list[str], room: int) -> str:
    """The first sentences that fit, without those that only introduce others."""
    telling = [each for each in sentences if not each.endswith(":") or len(each.split()) > 8]
    gist = ""
    for sentence in telling:
        separator = " " if gist.endswith((".", "!", "?", ":", "。")) else "; "
        longer = f"{gist}{separator}{sentence}" if gist else sentence
        if len(longer) > room:
            return gist if len(gist) > room // 3 else clip(longer, room)
        gist = longer
    return gist


def listing(label: str, paths: list[str]) -> str:
    count = 1
    while count < len(paths) and len(", ".join(paths[: count + 1])) <= _MEDIUM:
        count += 1
    more = f" and {len(paths) - count} more" if count < len(paths) else ""
    return f"{label}: {', '.join(paths[:count])}{more}"
