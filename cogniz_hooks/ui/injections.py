"""The view Injections: what each agent was given."""

from cogniz_hooks.model import turn
from cogniz_hooks.store.injections import Injection
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, mention
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import OpenProject

_CHARACTERS_A_TOKEN = 4


def estimated_tokens(characters: int) -> int:
    return round(characters / _CHARACTERS_A_TOKEN)


def injections(project: OpenProject, given: inputs.InjectionsPage) -> Json:
    found = project.browsing.injections(given.before, PAGE_LENGTH + 1)
    return {
        "items": [_described(project, each) for each in found[:PAGE_LENGTH]],
        "next": {"before": found[PAGE_LENGTH - 1].number} if len(found) > PAGE_LENGTH else None,
    }


def _described(project: OpenProject, injection: Injection) -> Json:
    memories = project.store.memories
    prompted = memories.get(injection.turn_id)
    asked = turn.of_kind(prompted.parts, turn.ASKED) if prompted else []
    quotations = project.browsing.quotations(injection.number)
    quoted = memories.at_rows([row for row, _ in quotations])
    return {
        "number": injection.number,
        "at": to_iso(injection.at),
        "session": injection.session,
        "agent": injection.agent,
        "reason": injection.reason,
        "characters": injection.size,
        "estimated_tokens": estimated_tokens(injection.size),
        "prompt": "\n".join(part.text for part in asked) or None,
        "is_prompt_forgotten": memories.is_forgotten(injection.turn_id),
        "quotations": [
            mention(quoted[row]) | {"text": shown.strip("\n")} for row, shown in quotations if row in quoted
        ],
    }
