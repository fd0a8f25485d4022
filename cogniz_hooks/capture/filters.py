"""Which files and commands may be remembered."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cogniz_hooks.config.globs import matches
from cogniz_hooks.project.locate import is_our_clone
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.files import ancestors, relative_to
from cogniz_hooks.system.git import checkout_at

if TYPE_CHECKING:
    from cogniz_hooks.project.workspace import Workspace

_WORD_BREAKS = str.maketrans(dict.fromkeys("\"'`=<>|;&(){},:@$", " ") | {"\\": "/"})


def project_path(workspace: Workspace, path: str) -> str | None:
    """Where an absolute path really is, relative to the root. None if outside or excluded by pattern."""
    try:
        real = relative_to(os.path.realpath(path), workspace.root)
    except ValueError:  # No file can have that name.
        return None
    if not real or is_excluded(workspace, real):
        return None
    # A link's own name counts as well as its target's.
    given = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    names = (relative_to(given, workspace.root), relative_to(os.path.abspath(path), workspace.root))
    return None if any(name and name != real and is_excluded(workspace, name) for name in names) else real


def is_excluded(workspace: Workspace, path: str) -> bool:
    rules = workspace.settings.auto_save
    return any(matches(globs, path) for globs in (rules.sensitive, rules.generated, rules.excluded))


def is_wanted_type(workspace: Workspace, path: str) -> bool:
    return workspace.project.file_types is None or matches(workspace.project.file_types, path)


def is_ignored(workspace: Workspace, path: str) -> bool | None:
    """Whether git ignores a project path; None if git could not tell."""
    if path not in workspace.ignored:
        try:
            workspace.ignored[path] = _ask_git(workspace, path)
        except GitFault:
            workspace.ignored[path] = None
    return workspace.ignored[path]


def _ask_git(workspace: Workspace, path: str) -> bool | None:
    whole = os.path.join(workspace.root, *path.split("/"))
    for folder in ancestors(os.path.dirname(whole))[: path.count("/")]:
        if nested := checkout_at(folder):
            if is_our_clone(folder):
                return True
            outer = relative_to(folder, workspace.root) or ""
            hidden = workspace.checkout and workspace.checkout.ignores(outer)
            return hidden or nested.ignores(relative_to(whole, folder) or "")
    return workspace.checkout.ignores(path) if workspace.checkout else False


def names_sensitive_file(workspace: Workspace, command: str, cwd: str) -> bool:
    rules = workspace.settings.auto_save
    for word in set(command.translate(_WORD_BREAKS).split()):
        # As in `-k credentials`, `jq .key` and `print(row.key)`.
        may_be_code = word in ("credentials", ".key") or f"({word})" in command
        if matches(rules.sensitive, word.strip("/")) and (
            not may_be_code or os.path.exists(os.path.join(cwd, word))
        ):
            return True
        if rules.excluded and not word.startswith("-"):
            path = relative_to(os.path.abspath(os.path.join(cwd, word)), workspace.root)
            # People exclude dependency folders for their bulk, and still run tools from them.
            if path and matches(rules.excluded, path) and not matches(rules.generated, path):
                return True
    return False
