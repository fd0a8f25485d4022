"""What a hook has to say: to the agent, to the user, and to the debug log."""

import os
import time
from contextlib import suppress

from cogniz_hooks.config.paths import home, in_home
from cogniz_hooks.model.event import Event, SessionEnded, SessionStarted
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.files import create_private_file, names_in, remove_if_present
from cogniz_hooks.system.text import MAX_CONTEXT_BYTES, clip, digest, one_line

MAX_LOG_BYTES = 500_000


class Reply:
    def __init__(self, hook: str, event: Event) -> None:
        self.hook = hook
        self.context = ""
        self.status = ""
        self.refusal = ""  # Why the call that the agent is about to make must not run.
        self._event = event
        self._faults: list[str] = []
        self._decisions = [f"{hook} {event.name}"]

    def has_room_for(self, text: str) -> bool:
        return len(f"{self.context}\n{text}".strip().encode("utf-8", "replace")) <= MAX_CONTEXT_BYTES

    def add_context(self, text: str) -> None:
        self.context = f"{self.context}\n{text}".strip()

    def notice(self) -> str:
        return "\n".join(f"cogniz-hooks: {line}" for line in (self.status, *self._faults) if line)

    def report(self, message: str, *, key: str = "", is_blocking: bool = False) -> None:
        """Tell the user once a day. What stops all saving is told again whenever a session starts."""
        action = self._event.action
        if isinstance(action, SessionEnded) or not self._event.shows_notices:
            return  # Nobody would see it.
        is_start = isinstance(action, SessionStarted) and not action.compacted
        if _is_first_today(key or message, when_unsure=is_start) or (is_blocking and is_start):
            self._faults.append(message)

    def log(self, decision: str) -> None:
        """Give ids and counts, never a memory's text, which `forget` could not reach in the log."""
        self._decisions.append(decision)

    def log_line(self) -> str:
        return "; ".join([*self._decisions, *self._faults])


def append_to_debug_log(redacted: str) -> None:
    """The log that COGNIZ_DEBUG turns on: a line a hook run, in two files of bounded size."""
    path = in_home("debug.log")
    with suppress(OSError):  # The hook's reply matters more than its log.
        if os.path.exists(path) and os.path.getsize(path) > MAX_LOG_BYTES:
            os.replace(path, f"{path}.1")
        create_private_file(path)
        with open(path, "a", encoding="utf-8") as log:
            log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {clip(one_line(redacted), 2000)}\n")


def _is_first_today(key: str, *, when_unsure: bool) -> bool:
    """Noted in a file, since the fault may be the store. It may be our home, too."""
    spare_folder = os.path.join(os.environ.get("TMPDIR", "/tmp"), f"cogniz-hooks-{digest(home(), length=8)}")
    for folder in (in_home("notices"), spare_folder):
        with suppress(OSError):
            for name in names_in(folder):
                if os.path.getmtime(os.path.join(folder, name)) < time.time() - DAY:
                    remove_if_present(os.path.join(folder, name))
            return create_private_file(os.path.join(folder, digest(home(), key)))
    return when_unsure
