"""What the page shows around every view."""

from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.model.memory import KINDS
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json
from cogniz_hooks.ui.injections import estimated_tokens
from cogniz_hooks.ui.stores import OpenProject

_MOST_SUGGESTIONS = 200


def overview(project: OpenProject, given: inputs.InProject) -> Json:
    recent = project.browsing.recent_values()
    return {
        "id": project.id,
        "name": project.name,
        "limitation": project.limitation,
        "is_paused": bool(project.workspace and is_paused(project.workspace)),
        "url": project.connection and project.connection.url,
        "undelivered": sum(project.store.outbox.count_by_url().values()),
        "kinds": KINDS,
        "suggestions": {name: values[:_MOST_SUGGESTIONS] for name, values in recent.items()},
    }


def activity(project: OpenProject, given: inputs.Days) -> list[Json]:
    days = project.browsing.days(given.midnights)
    return [vars(day) | {"estimated_tokens": estimated_tokens(day.characters)} for day in days]
