"""What the page shows around every view."""

from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.model.memory import KINDS
from cogniz_hooks.model.rule import RuleState
from cogniz_hooks.operations.status import faults_of
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json
from cogniz_hooks.ui.injections import estimated_tokens
from cogniz_hooks.ui.rules import entries_of
from cogniz_hooks.ui.stores import OpenProject

_MOST_SUGGESTIONS = 200


def overview(project: OpenProject, given: inputs.InProject) -> Json:
    recent = project.browsing.recent_values()
    proposed = [entry for entry in entries_of(project) if entry.rule.state is RuleState.PROPOSED]
    return {
        "id": project.id,
        "name": project.name,
        "kinds": KINDS,
        "proposed_rules": len(proposed),
        "suggestions": {name: values[:_MOST_SUGGESTIONS] for name, values in recent.items()},
    }


def status(project: OpenProject, given: inputs.InProject) -> Json:
    """The page asks every few seconds."""
    workspace = project.workspace
    return {
        "limitation": project.limitation,
        "is_paused": bool(workspace and is_paused(workspace)),
        "url": project.connection and shown_address(project.connection.url),
        "undelivered": sum(project.store.outbox.count_by_url().values()),
        "faults": faults_of(workspace, project.store) if workspace else [],
    }


def activity(project: OpenProject, given: inputs.Days) -> list[Json]:
    days = project.browsing.days(given.midnights)
    return [vars(day) | {"estimated_tokens": estimated_tokens(day.characters)} for day in days]
