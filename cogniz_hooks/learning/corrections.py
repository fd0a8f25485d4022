"""When to ask the agent whether the user has stated a preference. It judges, so a false alarm is cheap."""

from cogniz_hooks.learning import cues
from cogniz_hooks.learning.typed import is_a_rejection, plain_words, typed_sentences
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.model.tasks import is_chore

NUDGE = (
    "If the user just stated a preference meant to last, keep it in their words: "
    'cogniz-hooks `remember`, kind "rule".'
)
MOST_NUDGES = 3  # In a session.

_OBJECTING = ("no", "nope", "not", "wait", "stop", "don't", "dont", "actually", "wrong", "instead")


def correction_in(message: turn.Part, turn_before: Memory | None) -> str:
    """The words with which the user may have corrected the agent. Empty if there are none.

    `turn_before` is given with a prompt that begins a turn.
    """
    sentences = typed_sentences(message.text)
    if sentences and is_a_rejection(message.text):
        return message.text
    if any(map(cues.sounds_lasting, sentences)):
        return message.text
    statements = [each for each in sentences if not cues.is_a_question(each) and not is_chore(each)]
    if statements and _interrupts(message, statements[0], turn_before):
        return message.text
    # Some agents tell no hook of a rejection, or take no context then.
    for part in turn.of_kind(turn_before.parts if turn_before else [], turn.STEERED):
        if is_a_rejection(part.text) and typed_sentences(part.text):
            return part.text
    return ""


def _interrupts(message: turn.Part, statement: str, turn_before: Memory | None) -> bool:
    objects = any(word in _OBJECTING for word in plain_words(statement))
    if message.kind == turn.STEERED:
        return objects
    if not turn_before or turn.of_kind(turn_before.parts, turn.ANSWERED):
        return False
    # A turn without work may only have been sent too early.
    return objects or not turn.is_only_a_request(turn_before.parts)
