"""The view Injections: exactly what each agent was given, and what led to it."""

from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import shorten_id
from cogniz_hooks.project.personal import personal_store
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.injections import Injection, Passage
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.system.text import digest
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import OpenProject

_CHARACTERS_A_TOKEN = 4


def estimated_tokens(characters: int) -> int:
    return round(characters / _CHARACTERS_A_TOKEN)


def injections(project: OpenProject, given: inputs.InjectionsPage) -> Json:
    found = project.browsing.injections(project.selection(given), given.before, PAGE_LENGTH + 1)
    with personal_store() as personal:
        homes = {project.id: project.store} | ({PERSONAL: personal} if personal else {})
        items = [_described(project, homes, each) for each in found[:PAGE_LENGTH]]
    rest = {"before": found[PAGE_LENGTH - 1].number} if len(found) > PAGE_LENGTH else None
    return {"items": items, "next": rest}


def _described(project: OpenProject, homes: dict[str, Store], injection: Injection) -> Json:
    exact = project.store.injections.passages(injection.number)
    passages = [_shown(homes, passage) for passage in exact or _quoted_lines(project, injection)]
    return {
        "number": injection.number,
        "at": to_iso(injection.at),
        "session": injection.session.partition("/")[0],
        "is_to_a_subagent": "/" in injection.session,
        "agent": injection.agent,
        "reason": injection.reason,
        "characters": injection.size,
        "estimated_tokens": estimated_tokens(injection.size),
        "prompt": _prompt_of(project, injection) or None,
        "answers_the_prompt": bool(injection.prompt_digest),
        "is_prompt_forgotten": project.store.memories.is_forgotten(injection.turn_id),
        "text": "".join(str(passage["text"]) for passage in passages),
        "passages": passages,
        "is_exact": bool(exact),
    }


def _prompt_of(project: OpenProject, injection: Injection) -> str:
    """The message that it answered, or else the request of the turn in which it came."""
    memory = project.store.memories.get(injection.turn_id)
    if not memory:
        return ""
    if not injection.prompt_digest:
        return "\n".join(part.text for part in turn.of_kind(memory.parts, turn.ASKED))
    said = [part.text for part in turn.of_kind(memory.parts, *turn.USERS_WORDS)]
    return next((text for text in said if digest(text) == injection.prompt_digest), "")


def _quoted_lines(project: OpenProject, injection: Injection) -> list[Passage]:
    """All that is known of an injection whose exact text was not kept."""
    passages = []
    for memory_id, shown in project.browsing.quotations(injection.number):
        passages.append(Passage(f"[{shorten_id(memory_id)}]\n{shown.strip()}\n", [memory_id]))
    return passages


def _shown(homes: dict[str, Store], passage: Passage) -> Json:
    if not passage.sources:
        return {"text": passage.text}
    lead = passage.sources[0]
    short_id = shorten_id(lead)
    home = next((name for name, store in homes.items() if store.memories.get(lead)), "")
    if not passage.text:
        why = "erased here, since it told of a memory that has been forgotten" if home else "forgotten"
        return {"text": f"[{short_id}: {why}]", "is_forgotten": True}
    return {
        "text": passage.text,
        "lead": {"id": lead, "short_id": short_id, "project": home} if home else None,
    }
