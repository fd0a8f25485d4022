"""Find the lines of Markdown that were written during a pause, so that no later import takes them."""

import re
from collections.abc import Iterable
from pathlib import Path

from cogniz_hooks.capture import off_record
from cogniz_hooks.importers.markdown.document import MAX_FILE_BYTES
from cogniz_hooks.importers.markdown.files import followed_paths, is_watched_by_git
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import read_inside

_PATTERNS = (":(icase)*.md", ":(icase)*.markdown")
_DIFF_OPTIONS = ("-p", "-M", "-U0", "--no-color", "--no-ext-diff", "--no-textconv")
# What a section's text leaves out of a heading, and of a note's description.
_MARKUP = re.compile(r'^\ufeff? *(?:#+|description:)[ \t"]*|[ \t"#]+$', re.M)


def lines_outside_git(workspace: Workspace, note_files: Iterable[Path]) -> set[str]:
    """The digests of the lines in the agents' notes, and in the project's Markdown that is not committed."""
    paths, texts = list(note_files), []
    if checkout := workspace.checkout:
        untracked = ["--others", "--exclude-standard"] + ([] if checkout.head() else ["--cached"])
        names = checkout.ask("ls-files", "-z", *untracked, "--", *_PATTERNS).split("\0")
        paths += [Path(checkout.root, name) for name in names]
        texts.append(_added_by(checkout.ask("diff", *_DIFF_OPTIONS, "HEAD", "--", *_PATTERNS)))
    return _digests(workspace, [*texts, *map(_read, paths)])


def keep_new_lines_out(
    workspace: Workspace, store: Store, note_files: Iterable[Path], *, since: float, lines_before: list[str]
) -> None:
    """At the end of a pause. `lines_before` is what `lines_outside_git` gave at its start."""
    texts = []
    for path in followed_paths(workspace, store):
        if path.is_file() and path.stat().st_mtime >= since and not is_watched_by_git(workspace, path):
            texts.append(_read(path))
    if checkout := workspace.checkout:
        # Lines that a pull or a checkout brought are not the user's writing.
        own = ("--fixed-strings", f"--author={checkout.ask('config', 'user.email')}")
        log = ("log", "--format=", *_DIFF_OPTIONS, f"--since=@{int(since)} +0000")
        texts.append(_added_by(checkout.ask(*log, *own, "--all", "--reflog", "--", *_PATTERNS)))
        stashes = checkout.ask("rev-list", "--walk-reflogs", "refs/stash", "--").split()
        if stashes:
            texts.append(_added_by(checkout.ask(*log, "-m", "--no-walk", *stashes, "--", *_PATTERNS)))
    lines = (_digests(workspace, texts) | lines_outside_git(workspace, note_files)) - set(lines_before)
    if lines:
        remembered = [memory.text for memory in store.memories.every() if memory.document]
        off_record.keep_lines_out(store, lines - off_record.line_digests("\n".join(remembered)))


def _digests(workspace: Workspace, texts: list[str]) -> set[str]:
    """Of each line as it was written, and as it would stand in a memory."""
    digests: set[str] = set()
    for text in texts:
        redacted = workspace.redact(text)
        digests |= off_record.line_digests("\n".join([text, redacted, _MARKUP.sub("", redacted)]))
    return digests


def _added_by(diff: str) -> str:
    return "\n".join(line[1:] for line in diff.split("\n") if line[:1] == "+" and line[:4] != "+++ ")


def _read(path: Path) -> str:
    data = read_inside(str(path.parent.resolve()), path.name, MAX_FILE_BYTES)
    return (data or b"").decode("utf-8-sig", "replace")
