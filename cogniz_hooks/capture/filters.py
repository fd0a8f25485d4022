"""Which files and commands may be remembered. Paths are relative to the project's root, with `/`."""

import os

from cogniz_hooks.capture import ignoring
from cogniz_hooks.config.globs import Glob, last_match, matches
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.files import names_in, real_path, relative_to

_WORD_BREAKS = str.maketrans(dict.fromkeys("\"'`=<>|;&(){},:@$", " ") | {"\\": "/"})
# What may be kept from a folder such as `credentials/`. Data, settings and shell scripts may hold secrets.
_SOURCE_ENDINGS = (
    ".astro .c .cc .cjs .clj .cpp .cs .css .cxx .dart .elm .erb .erl .ex .exs .fs .go .groovy .h .hpp .hs "
    ".html .java .jl .js .jsx .kt .lua .m .mjs .ml .mm .php .pl .proto .py .pyi .r .rb .rs .scala .scss "
    ".svelte .swift .tf .ts .tsx .vue .zig"
).split()


def kept_path(workspace: Workspace, absolute_path: str) -> str | None:
    """The path under which an edit to this file is kept, or None if nothing of it may be."""
    paths = paths_in_project(workspace, absolute_path)
    if not paths or any(is_excluded(workspace, path) for path in paths):
        return None
    real = paths[0]
    if is_wanted_type(workspace, real) and may_be_kept(workspace, real):
        return real
    return None


def paths_in_project(workspace: Workspace, absolute_path: str) -> list[str]:
    """Where a file really is, and then the links by which it was named. Empty if it lies outside."""
    folder, name = os.path.split(absolute_path)
    try:
        real = relative_to(real_path(absolute_path), workspace.root)
        readings = [os.path.join(real_path(folder), name), os.path.abspath(absolute_path)]
    except ValueError:  # No file can have that name.
        return []
    if not real:
        return []
    paths = [real]
    for reading in readings:
        path = relative_to(os.path.normpath(reading), workspace.root)
        if path and path not in paths:
            paths.append(path)
    return paths


def may_be_kept(workspace: Workspace, path: str) -> bool:
    """Whether neither the patterns nor git rule the file out. If git cannot tell, it is ruled out."""
    if is_excluded(workspace, path):
        return False
    if path not in workspace.ignored:
        try:
            is_ignored = ignoring.is_ignored(workspace.root, path)
            workspace.ignored[path] = is_ignored or not _is_vouched_for(workspace, path)
        except GitFault as fault:
            workspace.ignored[path] = True
            message = f"edits are not saved while git cannot tell which files it ignores: {fault}"
            workspace.git_fault = workspace.redact_line(f"{message}. Check that `git status` works here")
    return not workspace.ignored[path]


def is_excluded(workspace: Workspace, path: str) -> bool:
    """Whether the patterns rule a file out even if git tracks it."""
    rules = workspace.settings.auto_save
    if matches(rules.excluded, path):
        return True
    if not matches(rules.sensitive, path) or _is_let_in_by_name(workspace, path):
        return False
    # Only source in a plainly named folder is left: `credentials/tls.go`, but not `.aws/login.py`.
    *folders, name = path.split("/")
    hidden_folders = [f"{folder}/" for folder in folders if folder.startswith(".")]
    return not _is_source(name) or any(matches(rules.sensitive, each) for each in (name, *hidden_folders))


def is_wanted_type(workspace: Workspace, path: str) -> bool:
    return workspace.project.file_types is None or matches(workspace.project.file_types, path)


def names_sensitive_file(workspace: Workspace, command: str, cwd: str) -> bool:
    rules = workspace.settings.auto_save
    for word in set(command.translate(_WORD_BREAKS).split()):
        absolute_path = os.path.abspath(os.path.join(cwd, word.removesuffix("/...")))
        # As in `-k credentials`, `jq .key` and `print(row.key)`.
        may_be_code = word in ("credentials", ".key") or f"({word})" in command
        is_path = not may_be_code or os.path.exists(absolute_path)
        if (
            is_path
            and matches(rules.sensitive, word.strip("/"))
            and not _is_harmless(workspace, absolute_path)
        ):
            return True
        if rules.excluded and not word.startswith("-"):
            path = relative_to(absolute_path, workspace.root)
            # People exclude dependency folders for their bulk, and still run tools from them.
            if path and matches(rules.excluded, path) and not matches(rules.generated, path):
                return True
    return False


def _is_harmless(workspace: Workspace, absolute_path: str) -> bool:
    """Whether it is a file that may be kept, or a folder of source, as in `go test ./credentials`."""
    if not os.path.isdir(absolute_path):
        return os.path.isfile(absolute_path) and kept_path(workspace, absolute_path) is not None
    paths = [os.path.join(absolute_path, name) for name in names_in(absolute_path)]
    files = [path for path in paths if os.path.isfile(path) and not path.endswith("README.md")]
    return bool(files) and all(map(_is_source, files)) and kept_path(workspace, files[0]) is not None


def _is_vouched_for(workspace: Workspace, path: str) -> bool:
    """A path that looks generated or secret needs git's word that it is source, or a `!` pattern.

    The folder's other files count, so that a new file among tracked ones is kept too.
    """
    rules = workspace.settings.auto_save
    if matches(rules.sensitive, path) and not _is_let_in_by_name(workspace, path):
        tracked = ignoring.tracked_files(workspace.root, path, _matching_part(rules.sensitive, path))
        if os.path.splitext(path)[1] not in {os.path.splitext(each)[1] for each in tracked}:
            return False
    if matches(rules.generated, path) and last_match(rules.excluded, path) is None:
        return bool(ignoring.tracked_files(workspace.root, path, _matching_part(rules.generated, path)))
    return True


def _matching_part(globs: list[Glob], path: str) -> str:
    """The path up to the last of its names that a pattern matches."""
    names = path.split("/")
    if matches(globs, names[-1]):
        return path
    for depth in range(len(names) - 1, 0, -1):
        if matches(globs, f"{names[depth - 1]}/"):
            return "/".join(names[:depth])
    return path


def _is_let_in_by_name(workspace: Workspace, path: str) -> bool:
    """Whether a `!` pattern names what looks secret in the path. `!build/` does not let in `build/.env`."""
    rules = workspace.settings.auto_save
    if last_match(rules.excluded, path) is not False:
        return False
    part = _matching_part(rules.sensitive, path)
    folder, slash, name = part.rpartition("/")
    # If the pattern also matches with a harmless name in that place, it was not meant for this one.
    harmless = "\0" + os.path.splitext(name)[1]
    if matches(rules.sensitive, harmless):
        harmless = "\0"
    return last_match(rules.excluded, folder + slash + harmless + path[len(part) :]) is not False


def _is_source(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in _SOURCE_ENDINGS
