"""Keep the clone, local settings and keys out of the project's `git add -A`."""

import os
import re
from pathlib import Path

from cogniz_hooks.agents import AGENTS
from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import relative_to
from cogniz_hooks.system.git import checkout_at

_START, _END = "# cogniz-hooks: start", "# cogniz-hooks: end"
_BLOCK = re.compile(f"{_START}\r?\n.*?{_END}\r?\n".encode(), re.S)
_MAY_HOLD_A_KEY = (".claude/.env", ".claude/project-config.json")


def guarded_paths(place: Place) -> list[str]:
    """Relative to the root."""
    paths = [*_MAY_HOLD_A_KEY, *_wired_files(place)]
    clone = relative_to(PRODUCT_ROOT, place.main_root) if checkout_at(PRODUCT_ROOT) else None
    return [clone, *paths] if clone else paths


def guard(place: Place) -> None:
    _write_exclusions(place, guarded_paths(place))
    clone = checkout_at(PRODUCT_ROOT)
    if clone and clone.root == os.path.join(place.main_root, ".claude"):
        # There the template is the live file, and may be given a key.
        clone.run("update-index", "--skip-worktree", "project-config.json")


def unguard(place: Place) -> None:
    """The clone and keys stay guarded for as long as they are there."""
    wired = _wired_files(place)
    remaining = [
        path for path in guarded_paths(place) if path in wired or Path(place.main_root, path).exists()
    ]
    _write_exclusions(place, remaining)


def exposed_paths(place: Place) -> list[str]:
    """What `git add -A` would newly take."""
    if not (checkout := checkout_at(place.main_root)):
        return []
    present = [path for path in guarded_paths(place) if Path(checkout.root, path).exists()]
    return [
        path
        for path in present
        if checkout.ignores(path) is False and not checkout.ask("ls-files", "--", f":(literal){path}")
    ]


def _wired_files(place: Place) -> list[str]:
    """Those that hold our commands in any worktree, since all share one list of exclusions."""
    from cogniz_hooks.agents.wiring import setup_of

    others = (
        [Place(each.root, each.root, each) for each in place.checkout.siblings()] if place.checkout else []
    )
    found = []
    for where in (place, *others):
        for entry in (entry for agent in AGENTS for entry in setup_of(agent).project_entries(where)):
            try:
                is_wired = bool(entry.registered())
            except ConfigFault:
                is_wired = False
            if is_wired and (path := relative_to(str(entry.path), where.root)):
                found.append(path)
    return list(dict.fromkeys(found))


def _write_exclusions(place: Place, paths: list[str]) -> None:
    if not place.checkout:
        return
    file = Path(place.checkout.repository, "info", "exclude")
    before = file.read_bytes() if file.exists() else b""
    after = _BLOCK.sub(b"", before)
    if paths:
        patterns = ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in paths]
        after += b"\n" if after and not after.endswith(b"\n") else b""
        after += os.fsencode("\n".join([_START, *patterns, _END, ""]))
    if after != before:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(after)
