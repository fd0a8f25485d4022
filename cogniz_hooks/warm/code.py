"""Notice that the product's code is no longer what a long-lived process has loaded."""

import os
import sys

from cogniz_hooks.config.paths import PRODUCT_ROOT

# Neither a hook nor the worker runs these.
_UNWATCHED = {"__pycache__", "cli", "doctor", "team_server", "ui"}


class CodeWatch:
    """Make it before the imports that it is to watch."""

    def __init__(self) -> None:
        self._paths = [sys.executable]
        for folder, subfolders, names in os.walk(os.path.join(PRODUCT_ROOT, "cogniz_hooks")):
            subfolders[:] = set(subfolders) - _UNWATCHED
            self._paths += [os.path.join(folder, name) for name in names if name.endswith(".py")]
        self._first_seen = self._change_times()

    def has_changed(self) -> bool:
        return self._change_times() != self._first_seen

    def _change_times(self) -> list[int]:
        """No installer can set this time back, as some do that of modification."""
        try:
            return [os.stat(path).st_ctime_ns for path in self._paths]
        except OSError:
            return []
