"""What a hook has to say: to the agent, to the user, and to the debug log."""

from __future__ import annotations

from cogniz_hooks.model.event import Event, SessionEnded, SessionStarted
from cogniz_hooks.system.text import MAX_CONTEXT_BYTES


class Reply:
    def __init__(self, hook: str, event: Event) -> None:
        self.hook = hook
        self.context = ""
        self.status = ""
        self._event = event
        self._faults: list[str] = []
        self._decisions = [f"{hook} {event.name}"]

    def has_room_for(self, text: str) -> bool:
        return len(self._joined_with(text).encode("utf-8", "replace")) <= MAX_CONTEXT_BYTES

    def add_context(self, text: str) -> None:
        self.context = self._joined_with(text)

    def _joined_with(self, text: str) -> str:
        return "\n".join(filter(None, (self.context, text)))

    def notice(self) -> str:
        return "\n".join(f"cogniz-hooks: {line}" for line in (self.status, *self._faults) if line)

    def report(self, message: str, *, key: str = "", is_blocking: bool = False) -> None:
        """Tell it once. What stops all saving is told again whenever a session starts."""
        from cogniz_hooks.hooks.notices import is_news

        action = self._event.action
        if isinstance(action, SessionEnded) or not self._event.shows_notices:
            return  # Nobody would see it.
        is_start = isinstance(action, SessionStarted) and not action.compacted
        if is_news(key or message, when_unsure=is_start) or (is_blocking and is_start):
            self._faults.append(message)

    def log(self, decision: str) -> None:
        """Give ids and counts, never a memory's text, which `forget` could not reach in the log."""
        self._decisions.append(decision)

    def log_line(self) -> str:
        return "; ".join([*self._decisions, *self._faults])
