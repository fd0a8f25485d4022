"""What a hook has to say: to the agent, to the user, and to the debug log."""

from __future__ import annotations

from cogniz_hooks.event import Event, SessionEnded, SessionStarted


class Reply:
    def __init__(self, hook: str, event: Event) -> None:
        self.hook = hook
        self.context = ""
        self.status = ""
        self._event = event
        self._faults: list[str] = []
        self._decisions = [f"{hook} {event.name}"]

    def notice(self) -> str:
        return "\n".join(f"cogniz-hooks: {line}" for line in (self.status, *self._faults) if line)

    def report(self, message: str, *, key: str = "", is_blocking: bool = False) -> None:
        """Tell it once. What stops all saving is told again whenever a session starts."""
        from cogniz_hooks.handlers.notices import is_news

        action = self._event.action
        if isinstance(action, SessionEnded):
            return  # Nobody would see it.
        is_start = isinstance(action, SessionStarted) and not action.compacted
        if is_news(key or message, when_unsure=is_start) or (is_blocking and is_start):
            self._faults.append(message)

    def log(self, decision: str) -> None:
        """Give ids and counts, never a memory's text, which `forget` could not reach in the log."""
        self._decisions.append(decision)

    def log_line(self) -> str:
        return "; ".join([*self._decisions, *self._faults])
