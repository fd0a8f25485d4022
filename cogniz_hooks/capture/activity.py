"""Which sessions are at work in a checkout, and which changes to its files are accounted for."""

from dataclasses import dataclass, field

from cogniz_hooks.model.event import Answered, Event, Prompted, SessionEnded, SessionStarted
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import HOUR, MINUTE
from cogniz_hooks.system.text import digest

# A session that is interrupted never says that it has stopped.
_BUSY_SECONDS = 10 * MINUTE
_KEPT_SECONDS = 6 * HOUR
_MOST_FILES, _MOST_SESSIONS = 200, 40


@dataclass(eq=False, repr=False)
class Visitor:
    """A session, as the checkout has seen it."""

    last_at: float = 0
    prompted_at: float = 0
    is_busy: bool = False
    # Files that changed during its commands while another session was at work, with when they changed.
    doubtful: dict[str, float] = field(default_factory=dict)


class Activity:
    def __init__(self, store: Store, root: str) -> None:
        self._store = store
        self._key = f"activity:{digest(root)}"
        visitors, credited, git_ran_at = store.state.get(self._key, ({}, {}, 0))
        self._visitors = {session: Visitor(**fields) for session, fields in visitors.items()}
        self._credited: dict[str, float] = credited  # By a digest of the path, when it was last credited.
        self.git_ran_at: float = git_ran_at  # When a session last had git change the files.

    def of(self, session: str) -> Visitor:
        return self._visitors.setdefault(session, Visitor())

    def others_at_work(self, event: Event, since: float) -> list[Visitor]:
        others = []
        for session, visitor in self._visitors.items():
            is_busy = visitor.is_busy and event.at - visitor.last_at < _BUSY_SECONDS
            if session != event.session and (is_busy or visitor.last_at >= since):
                others.append(visitor)
        return others

    def is_credited(self, path: str, changed_at: float) -> bool:
        return self._credited.get(digest(path, length=12), 0) >= changed_at

    def credit(self, path: str, at: float) -> None:
        self._credited[digest(path, length=12)] = at

    def note(self, event: Event) -> None:
        visitor = self.of(event.session)
        visitor.last_at = event.at
        if isinstance(event.action, Prompted):
            visitor.prompted_at = event.at
        if not isinstance(event.action, SessionStarted):
            visitor.is_busy = not isinstance(event.action, Answered | SessionEnded)

    def save(self, now: float) -> None:
        visitors = {}
        latest = sorted(self._visitors.items(), key=lambda item: item[1].last_at)[-_MOST_SESSIONS:]
        for session, visitor in latest:
            if abs(now - visitor.last_at) < _KEPT_SECONDS:
                visitors[session] = vars(visitor)
        newest = sorted(self._credited.items(), key=lambda item: item[1])[-_MOST_FILES:]
        self._store.state.set(self._key, (visitors, dict(newest), self.git_ran_at))
