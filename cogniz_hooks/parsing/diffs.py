"""Read what commits changed, line by line, from git."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogniz_hooks.system.git import Checkout

# The user's settings must change neither the layout nor what runs.
_PLAIN = ("-p", "-U0", "-M", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--no-relative")
_SETTINGS = ("-c", "core.quotePath=false", "-c", "core.bigFileThreshold=1m", "-c", "diff.submodule=short")


class FilePatch:
    def __init__(self) -> None:
        self.old_path = ""  # Empty for a new file.
        self.path = ""  # Empty for a deleted one.
        self.removed: list[str] = []
        self.added: list[str] = []


def patches_of_commits(checkout: Checkout, ids: list[str]) -> dict[str, list[FilePatch]]:
    options = ("--no-walk=unsorted", "--ignore-missing", "--root", "--no-show-signature", "--format=%x00%H")
    output = checkout.run(*_SETTINGS, "log", *options, *_PLAIN, *ids, "--").output
    commits = (each.partition("\n") for each in f"\n{output}".split("\n\0")[1:])
    return {commit_id: _parse(text) for commit_id, _, text in commits}


def patches_between(checkout: Checkout, revisions: str, paths: list[str]) -> list[FilePatch]:
    return _parse(
        checkout.run(*_SETTINGS, "--literal-pathspecs", "diff", *_PLAIN, revisions, "--", *paths)[1]
    )


def _parse(text: str) -> list[FilePatch]:
    patches = []
    for section in f"\n{text}".split("\ndiff --git ")[1:]:
        patch = FilePatch()
        header, _, hunks = section.partition("\n@@")
        for line in header.split("\n"):
            if line.startswith(("--- ", "rename from ")):
                patch.old_path = _path(line.removeprefix("--- ").removeprefix("rename from "))
            elif line.startswith(("+++ ", "rename to ")):
                patch.path = _path(line.removeprefix("+++ ").removeprefix("rename to "))
        lines = hunks.split("\n")[1:]
        patch.removed = [line[1:] for line in lines if line.startswith("-")]
        patch.added = [line[1:] for line in lines if line.startswith("+")]
        patches.append(patch)
    return patches


def _path(name: str) -> str:
    """Empty too for a name so odd that git quotes it."""
    return "" if name == "/dev/null" or name.startswith('"') else name.removesuffix("\t")
