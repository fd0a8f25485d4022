"""Which prompts begin a task, and which belong to the one before."""

import pytest

from cogniz_hooks.model.memory import Memory, Origin
from cogniz_hooks.model.tasks import task_of
from cogniz_hooks.model.turn import Part


def turn_with(memory_id, *parts):
    return Memory(id=memory_id, kind="turn", parts=list(parts), created_at=0, origin=Origin.CAPTURE)


def task_after(prompt, answer="Added."):
    previous = turn_with("first", Part("asked", "Add a cart total"), Part("answered", answer))
    return task_of(turn_with("second", Part("asked", prompt)), previous)


@pytest.mark.parametrize(
    "prompt",
    [
        "ok",
        "looks good, carry on",
        "commit and push",
        "please push the lint fixes",
        "2",
        "No, round half up, as the tax office does",
        "it still fails on Fridays",
        "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyError: 'id'",
    ],
)
def test_a_follow_up_belongs_to_the_task_before_it(prompt):
    assert task_after(prompt) == "first"


@pytest.mark.parametrize(
    "prompt", ["Translate the footer", "Push notifications are broken", "Merge the two loaders", "翻译页脚"]
)
def test_a_request_with_a_subject_of_its_own_begins_a_task(prompt):
    assert task_after(prompt) == "second"


def test_a_short_answer_to_the_agents_question_belongs_to_its_task():
    assert task_after("Postgres", answer="Which database?") == "first"
    assert task_after("Postgres") == "second"
