"""Whether every rule in force reaches the agent."""

from collections.abc import Iterator

from cogniz_hooks import agents
from cogniz_hooks.doctor.findings import NOTE, OK, Finding
from cogniz_hooks.model.standing import Entry, in_force
from cogniz_hooks.project.locate import Place
from cogniz_hooks.project.personal import personal_store
from cogniz_hooks.recall.instructions import Instructions
from cogniz_hooks.recall.rules import RULES_BUDGET, fit_in_brief, rules_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import clip, counted


def rule_findings(place: Place, store: Store, agent_names: list[str]) -> Iterator[Finding]:
    """For the agent that has the fewest of them in its own files."""
    with personal_store() as personal:
        entries = rules_in(store, personal)
    if not entries:
        return
    fits = []
    for name in agent_names or [agents.DEFAULT_AGENT]:
        fits.append(fit_in_brief(entries, Instructions(agents.instruction_files(name, place))))
    fit = max(fits, key=lambda each: sum(map(len, each)))
    yield Finding("rules", OK, f"{len(in_force(entries)):,} in force, {len(fit.shown):,} in the brief")
    no_room = f"not fit in the brief's {RULES_BUDGET:,} characters"
    if fit.waiting:
        detail = f"{_do(fit.waiting)} {no_room}, and will wait for a command or file: {_named(fit.waiting)}"
        yield Finding("rules", NOTE, detail)
    if fit.left_out:
        fix = "shorten or reject some, or tie them with --command or --file"
        yield Finding("rules", NOTE, f"{_do(fit.left_out)} {no_room}: {_named(fit.left_out)}", fix)


def _do(entries: list[Entry]) -> str:
    return counted(len(entries), "rule does", "rules do")


def _named(entries: list[Entry]) -> str:
    return ", ".join(f'{entry.memory.short_id} "{clip(entry.memory.text, 50)}"' for entry in entries)
