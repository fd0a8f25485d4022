"""The projects on a back end in which teammates seem to keep this repository's memories, out of our sight."""

from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.store.state import State


class Splits:
    """The remote's own project is among them where it holds records under another repository's name."""

    def __init__(self, state: State, remote: Remote) -> None:
        self._state = state
        self._project = remote.project
        self._key = f"splits:{remote.url} {remote.project}"

    def open(self) -> list[str]:
        return [project for project, is_open in self._all().items() if is_open]

    def noted(self) -> list[str]:
        """Those that were dismissed too."""
        return list(self._all())

    def warnings(self, *, is_personal: bool) -> list[str]:
        whose = "your other machines'" if is_personal else "your team's"
        found = []
        for project in self.open():
            cause = f"the back end's project {project} seems to be this repository's too"
            if project == self._project:
                cause = f"records in the project {project} name another repository, and are ignored"
            found.append(
                f"you may be missing {whose} memories: {cause}. If it is the same repository, run "
                f"`cogniz-hooks projects join {project}`; if not, `cogniz-hooks projects stay`"
            )
        return found

    def note(self, project: str) -> None:
        if project not in self._all():
            self._state.set(self._key, self._all() | {project: True})

    def dismiss(self) -> None:
        self._state.set(self._key, dict.fromkeys(self._all(), False))

    def drop(self, project: str) -> None:
        remaining = self._all()
        remaining.pop(project, None)
        self._state.set(self._key, remaining)

    def _all(self) -> dict[str, bool]:
        found: dict[str, bool] = self._state.get(self._key, {})
        return found
