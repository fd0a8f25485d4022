"""Where the product and its data are."""

import os
import sys

# The clone's root, or site-packages for an installed wheel.
PRODUCT_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))

# In COGNIZ_HOME.
SNAPSHOTS, SNAPSHOT_LOCK = "snapshots", ("locks", "snapshot")
TIED_RULES = "tied-rules"  # An empty file. Without it, the hook before a call has nothing to look for.
# In a project's folder there. Beside the store and not in it, so that a pause holds while that is locked.
PAUSED, PAST_PAUSES, PAUSED_LINES = "paused.json", "pauses.json", "paused-lines.json"
GIT_CLONES = "git"  # Of the refs that it syncs with.
# The store id of the user's own memory, which every project ranks with its own, and its name on a back end.
PERSONAL, PERSONAL_NAME = "personal", "cogniz-hooks-personal"


def home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("COGNIZ_HOME") or "~/.cogniz-hooks"))


def in_home(*names: str) -> str:
    return os.path.join(home(), *names)


def in_project(store_id: str, *names: str) -> str:
    return in_home("projects", store_id, *names)


def bundled(*names: str) -> str:
    """`hooks/` and `hooks.json` are at the top of a clone, and inside the package in a wheel."""
    in_wheel = os.path.join(PRODUCT_ROOT, "cogniz_hooks", "bundled")
    return os.path.join(in_wheel if os.path.isdir(in_wheel) else PRODUCT_ROOT, *names)


def hooks_folder() -> str:
    """The environment of a clone inside a project has copies, which stay put when the project moves."""
    copies = os.path.join(sys.prefix, "hooks")
    if os.path.exists(os.path.join(copies, "auto-save.py")):
        return copies
    return bundled("hooks")
