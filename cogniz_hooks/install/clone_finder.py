"""Stands in for the package `cogniz_hooks` in the environment of a clone that is inside a project.

Importing it puts the real package in its place. Registered commands thus name nothing inside the project,
and go on working when it moves. The clone is known by its file `.environment`, which holds the random name
of this environment, so that no other folder's code is ever run.
"""

import importlib
import os
import sys

_RECORD = os.path.join(sys.prefix, "clone")


def _find() -> str:
    with open(_RECORD, "rb") as file:
        last_seen = os.fsdecode(file.read())
    if _is_our_clone(last_seen):
        return last_seen
    clone = _search(last_seen)
    draft = f"{_RECORD}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb") as file:
            file.write(os.fsencode(clone))
        os.replace(draft, _RECORD)
    except OSError:
        pass  # The next run searches again.
    return clone


def _search(last_seen: str) -> str:
    """Look for the end of the old path in each folder around the place where the agent works."""
    import subprocess  # Neither is wanted on a hook's usual path.
    from pathlib import Path

    starts = [os.getcwd(), os.environ.get("CLAUDE_PROJECT_DIR", "")]
    try:  # A worktree may lie outside its main checkout.
        asked = subprocess.run(["git", "rev-parse", "--git-common-dir"], capture_output=True, timeout=3)
        starts.append(os.fsdecode(asked.stdout.strip()))
    except (OSError, subprocess.TimeoutExpired):
        pass
    steps = Path(last_seen).parts
    for start in (Path(name).resolve() for name in starts):
        for folder in (start, *start.parents):
            for skipped in range(1, len(steps)):
                clone = folder.joinpath(*steps[skipped:])
                if _is_our_clone(str(clone)) and clone.stat().st_uid == os.stat(_RECORD).st_uid:
                    return str(clone)
    sys.exit(f"cogniz-hooks: its clone is no longer at {last_seen}. If the project moved, run this in it")


def _is_our_clone(folder: str) -> bool:
    try:
        with open(os.path.join(folder, ".environment"), "rb") as file:
            return file.read(100) == os.fsencode(os.path.basename(sys.prefix))
    except OSError:
        return False


if __name__ == "cogniz_hooks":
    sys.path.insert(0, _find())
    del sys.modules[__name__]
    importlib.import_module(__name__)
