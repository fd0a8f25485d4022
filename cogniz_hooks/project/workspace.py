"""A folder with its project and settings: what every operation starts from."""

import os

from cogniz_hooks.config.key_pointers import read_key
from cogniz_hooks.config.paths import PERSONAL, in_project
from cogniz_hooks.project.cache import load_settings
from cogniz_hooks.project.locate import Place, locate, personal_place
from cogniz_hooks.store.database import FILE_NAME
from cogniz_hooks.system.text import clean, clip_middle, one_line, without_frames

# Redacting megabytes to keep a few thousand characters would stall the agent.
REDACTION_WINDOW = 60_000
_MOST_LINES_KEPT = 5000


class Workspace:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.root = place.root
        self.checkout = place.checkout
        self.is_personal = place.is_personal
        self.settings = load_settings(place)
        self.project = self.settings.project
        self.connection = self.settings.connection
        # The personal one is first, so that the user's own records are known before the team's arrive.
        self.connections = [each for each in (self.settings.personal_connection, self.connection) if each]
        self.ignored: dict[str, bool] = {}  # Git's answers so far, by path.
        self.git_fault = ""  # Why something was left out that git could not tell us about.
        self._branch: str | None = None
        self._keys: list[str] | None = None
        self._last_passage = "", ""
        self._safe_lines = {""}

    def data_path(self, name: str) -> str:
        return in_project(self.project.store_id, name)

    def branch(self) -> str:
        if self._branch is None:
            self._branch = self.redact_line(self.checkout.branch()) if self.checkout else ""
        return self._branch

    def author(self) -> str:
        return self.redact_line(self.settings.author)[:200]

    def keys(self) -> list[str]:
        if self._keys is None:
            self._keys = [key for key in map(read_key, self.settings.keys) if key]
        return self._keys

    def redact(self, text: str) -> str:
        """Every way in leads through here before text is cut, stored, logged or sent."""
        from cogniz_hooks.redaction import redact

        return redact(clean(text), self.keys())

    def redact_and_clip(self, text: str, limit: int) -> str:
        """Free text of any size: redacted, without our own frames, and with its middle cut to fit."""
        if text is not self._last_passage[0]:  # A prompt comes by twice, to be saved and to be searched for.
            safe = "\n…\n".join(without_frames(self.redact(end)) for end in _ends(text))
            self._last_passage = text, safe.strip()
        return clip_middle(self._last_passage[1], limit)

    def redact_line(self, text: str) -> str:
        """A redacted one-line field, such as a path or a name."""
        if text in self._safe_lines:  # A pull or an import meets the same names again and again.
            return text
        line = one_line(self.redact(text))[:500]
        if line == text and len(self._safe_lines) < _MOST_LINES_KEPT:
            self._safe_lines.add(line)
        return line


def _ends(text: str) -> list[str]:
    """Both ends of a huge text, cut between words so that no part of a secret is left looking harmless."""
    if len(text) <= 2 * REDACTION_WINDOW:
        return [text]
    from cogniz_hooks.redaction import block_start

    head = text[: max(text.rfind(space, 0, REDACTION_WINDOW) for space in " \n") + 1]
    start = len(text) - REDACTION_WINDOW
    start = text.find("\n", start) + 1 or text.find(" ", start) + 1 or len(text)
    return [head, text[block_start(text, start) :]]


def open_workspace(directory: str, started_in: str = "") -> Workspace:
    return Workspace(locate(directory, started_in))


def personal_workspace() -> Workspace:
    """That of the user's own store. Only a login that was made for it gives it a back end."""
    return Workspace(personal_place())


def has_personal_store() -> bool:
    return os.path.exists(in_project(PERSONAL, FILE_NAME))
