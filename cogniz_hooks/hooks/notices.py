"""Remember which faults the user has been told of, outside the store that may be the fault."""

import os
import time

from cogniz_hooks.config.paths import home, in_home
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.files import create_private_file, names_in, remove_if_present
from cogniz_hooks.system.text import digest


def is_news(key: str, *, when_unsure: bool) -> bool:
    """True once a day for each key."""
    name = digest(home(), key)
    try:
        return _mark(in_home("notices"), name)
    except OSError:
        pass
    try:
        import tempfile

        return _mark(os.path.join(tempfile.gettempdir(), f"cogniz-hooks-{digest(home(), length=8)}"), name)
    except OSError:
        return when_unsure


def _mark(folder: str, name: str) -> bool:
    for path in (os.path.join(folder, each) for each in names_in(folder)):
        if os.path.getmtime(path) < time.time() - DAY:
            remove_if_present(path)
    return create_private_file(os.path.join(folder, name))
