"""Where a task stands, read from its turns. The cues for what is left to do are English."""

import re
from dataclasses import dataclass
from functools import cached_property

from cogniz_hooks.model import turn
from cogniz_hooks.model.failures import still_failing
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.model.tasks import is_chore, is_housekeeping
from cogniz_hooks.parsing.prose import FENCES, split_sentences
from cogniz_hooks.recall.excerpt import title_of

MAIN_BRANCHES = ("main", "master", "trunk", "develop")

# How an answer begins to say what is left.
_WHAT_IS_LEFT = r"""(?x) ^\W*(?:the\ |suggested\ )?next(?:\ steps?\b|\ up\b|\W*[:,]|\W*$)
    | ^\W*(?:remaining(?:\ work|\ steps)?|what(?:'s|\ is)\ (?:left|next)|still\ open|to.?do)\W*(?::|$)
    | \b(?:still\ (?:needs?|has|have)\ to|(?:still|left)\ to\ do|remains?\ to\ be)\b
    | \bnot\ (?:done|finished)\ yet\b"""
_LONGEST_SIGN_OFF, _SHORTEST_DISCUSSION = 400, 800


@dataclass(eq=False, repr=False)
class Task:
    turns: list[Memory]  # The first holds the request.
    session_turns: list[Memory]  # All recent turns of its session, since a later one may settle a failure.
    earlier: list["Task"]  # The session's tasks before it.

    @property
    def branch(self) -> str:
        return self.turns[-1].branch

    @cached_property
    def request(self) -> Memory | None:
        """The turn that says what the task is. A bare slash command gives way to words that say more."""
        requests = []
        for memory in self.turns:
            if memory.parts[0].kind in turn.USERS_WORDS and not is_chore(memory.parts[0].text):
                requests.append(memory)
        worded = [each for each in requests if not _is_bare_command(each.parts[0].text)]
        return next(iter(worded or requests), None)

    @cached_property
    def title(self) -> str:
        """The request as one line with its label, or "" if there was only a chore."""
        return title_of(self.request) if self.request else ""

    @cached_property
    def goal(self) -> "Task":
        """The task that began this line of work: people refine one goal through many requests."""
        goal, files = self, set(self.files)
        for task in reversed(self.earlier):
            if not self.is_work():
                if task.is_work():
                    break
                is_related = True
            elif self.branch in ("", *MAIN_BRANCHES) or task.branch != self.branch:
                is_related = not files.isdisjoint(task.files)
            else:
                is_related = task.is_work() or task is self.earlier[0]
            if is_related:
                files.update(task.files)
                if task.title and not _is_bare_command(task.title.partition(": ")[2]):
                    goal = task
        return goal

    @cached_property
    def files(self) -> list[str]:
        """The last changed first."""
        return list(dict.fromkeys(path for memory in self.turns[::-1] for path in memory.files[::-1]))

    @cached_property
    def last_turn(self) -> Memory:
        """The last one that did or said something about the task, rather than sign off or commit."""
        for memory in reversed(self.turns):
            first = memory.parts[0]
            is_prompted = first.kind == turn.ASKED
            if is_prompted and not is_chore(first.text):
                return memory
            if is_prompted and is_housekeeping(first.text):
                continue
            if memory.files or len(memory.text) > _LONGEST_SIGN_OFF:
                return memory
            if not is_prompted and not _answer_of(self.turns[0]):  # The end of a turn that was sealed early.
                return memory
        return self.turns[0]

    @cached_property
    def answer(self) -> list[str]:
        """The sentences of the last answer's prose."""
        return _prose_of(_answer_of(self.last_turn))

    @cached_property
    def next_step(self) -> list[str]:
        """The sentences with which the last answer says what is left to do."""
        for at, sentence in enumerate(self.answer):
            if re.search(_WHAT_IS_LEFT, sentence.lower()):
                is_a_title = len(sentence.split()) <= 3 and not re.search("[:,] ", sentence)
                is_heading = sentence.endswith(":") or is_a_title
                return self.answer[at + 1 :] if is_heading else [sentence]
        return []

    @cached_property
    def was_cut_off(self) -> bool:
        """Whether its session was killed or interrupted while working on it."""
        last = self.turns[-1]
        if last is not self.session_turns[-1] or last is not self.last_turn or not self.title:
            return False
        return not turn.of_kind(last.parts, turn.ANSWERED)

    @cached_property
    def parts_since(self) -> list[turn.Part]:
        """Of the task and the rest of its session. Empty if that moved to another branch, with its to-dos."""
        since = self.session_turns[self.session_turns.index(self.turns[0]) :]
        if since[-1].branch != self.branch and any(each.files and each not in self.turns for each in since):
            return []
        return [part for memory in since for part in memory.parts]

    @cached_property
    def failures(self) -> list[turn.Part]:
        return still_failing(self.parts_since) if turn.of_kind(self.parts_since, turn.FAILED) else []

    @cached_property
    def open_items(self) -> list[str]:
        lines = turn.todo_items(self.parts_since).values()
        return [line.partition(": ")[2] for line in lines if line.startswith(turn.OPEN_ITEM)]

    def has_loose_ends(self) -> bool:
        return bool(self.was_cut_off or self.failures or self.open_items or self.next_step)

    def is_work(self) -> bool:
        """Whether it changed, tried or planned something, as opposed to talk and chores."""
        first = self.turns[0].parts[0]
        if first.kind == turn.ASKED and not self.title:
            return bool(self.files) and not is_housekeeping(first.text)
        own_parts = [part for memory in self.turns for part in memory.parts]
        if self.files or turn.of_kind(own_parts, turn.PLANNED):
            return True
        has_tried = bool(turn.of_kind(own_parts, turn.FAILED, turn.TODO))
        return has_tried and bool(self.failures or self.open_items)

    def is_a_discussion(self) -> bool:
        """Whether it is more than a question asked in passing."""
        return bool(self.title) and sum(len(memory.text) for memory in self.turns) >= _SHORTEST_DISCUSSION


def tasks_in(session_turns: list[Memory]) -> list[Task]:
    """Oldest first."""
    by_id: dict[str, Task] = {}
    for memory in session_turns:
        if memory.task not in by_id:
            by_id[memory.task] = Task([], session_turns, list(by_id.values()))
        by_id[memory.task].turns.append(memory)
    return list(by_id.values())


def _is_bare_command(prompt: str) -> bool:
    return prompt.startswith("/") and len(prompt.split()) == 1


def _answer_of(memory: Memory) -> str:
    answers = turn.of_kind(memory.parts, turn.ANSWERED)
    return answers[-1].text if answers and answers[-1].text != turn.ECHO else ""


def _prose_of(answer: str) -> list[str]:
    """Without code, tables, rules and the marks of Markdown. A heading is given a colon."""
    sentences = []
    is_code = False
    for line in answer.split("\n"):
        line = line.strip()
        if line.startswith(FENCES):
            is_code = not is_code
        elif not is_code and not line.startswith(("|", "<")) and any(map(str.isalnum, line)):
            text = re.sub(r"^(?:[#>]+|[-*•]|\d+\.)\s+|\*\*", "", line)
            sentences += [f"{text.rstrip(':')}:"] if line.startswith("#") else split_sentences(text)
    return sentences
