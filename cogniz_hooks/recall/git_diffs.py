"""Read diffs from git within a bound on memory, git's own included, however large a commit is."""

from collections.abc import Iterator
from typing import NamedTuple

from cogniz_hooks.parsing.diffs import FileDiff, parse_diff
from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.git import Checkout
from cogniz_hooks.system.process import TIMED_OUT

# The user's settings must change neither the layout nor what runs.
_LAYOUT = ("-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--ignore-submodules")
_THESE_COMMITS = ("log", "--no-walk=unsorted", "--ignore-missing")
# The sizes of all the versions of files that one call of git may compare.
_BYTES_A_CALL = 3_000_000
_MOST_FILES_A_COMMIT = 1000
_MOST_PATHS = 100  # On one command line.


class _ChangedFile(NamedTuple):
    status: str  # A, D, M, T, or R for a file that was renamed and no more.
    old_path: str
    path: str
    blobs: list[str]


def uncommitted_diffs(checkout: Checkout) -> list[FileDiff]:
    return parse_diff(checkout.ask("diff", *_LAYOUT, "--no-renames", "HEAD", "--"))


def diffs_of_file(checkout: Checkout, path: str, *revisions: str) -> list[FileDiff]:
    """What the commits that `git log` finds for the revisions did to a file. Raises GitFault."""
    options = ("--format=", "--no-renames", "--ignore-missing")
    return parse_diff(checkout.read("log", *_LAYOUT, *options, *revisions, "--", f":(literal){path}"))


def diffs_of_commits(checkout: Checkout, ids: list[str]) -> Iterator[tuple[str, list[FileDiff]]]:
    """Each commit with the diffs of those files that are here and of a readable size. Raises GitFault."""
    batch: list[str] = []
    batch_bytes = 0
    changed = _changed_files(checkout, ids)
    sizes = _blob_sizes(checkout, changed)
    for commit_id in ids:
        files = changed.get(commit_id, [])
        size = sum(_size(file, sizes) for file in files)
        if not files or size > _BYTES_A_CALL:
            yield commit_id, _some_diffs(checkout, commit_id, files, sizes)
            continue
        if batch_bytes + size > _BYTES_A_CALL:
            yield from _whole_diffs(checkout, batch)
            batch, batch_bytes = [], 0
        batch.append(commit_id)
        batch_bytes += size
    if batch:
        yield from _whole_diffs(checkout, batch)


def _whole_diffs(checkout: Checkout, ids: list[str]) -> Iterator[tuple[str, list[FileDiff]]]:
    output = checkout.read(*_THESE_COMMITS, *_LAYOUT, "-M", "--format=%x00%H", *ids, "--")
    texts = {}
    for record in f"\n{output}".split("\n\0")[1:]:
        commit_id, _, texts[commit_id] = record.partition("\n")
    for commit_id in ids:
        yield commit_id, parse_diff(texts.get(commit_id, ""))


def _some_diffs(
    checkout: Checkout, commit_id: str, files: list[_ChangedFile], sizes: dict[str, int]
) -> list[FileDiff]:
    """The diffs of as many files as fit."""
    diffs = [FileDiff(file.old_path, file.path, []) for file in files if file.status == "R"]
    # A file that seems deleted may have been renamed to one that is left out.
    skipped = "RD" if any(file.status == "A" for file in files) else "R"
    paths: list[str] = []
    room = _BYTES_A_CALL
    for file in files:
        if file.status not in skipped and _size(file, sizes) <= room and len(paths) < _MOST_PATHS:
            paths.append(f":(literal){file.path}")
            room -= _size(file, sizes)
    if paths:
        options = ("--format=", "--no-renames", commit_id, "--")
        diffs += parse_diff(checkout.read(*_THESE_COMMITS, *_LAYOUT, *options, *paths))
    return diffs


def _changed_files(checkout: Checkout, ids: list[str]) -> dict[str, list[_ChangedFile]]:
    """By commit. This reads no file's content. A commit whose trees a partial clone lacks is left out."""
    options = ("--raw", "-z", "--no-abbrev", "-M100%", "--ignore-submodules", "--format=%H")
    result = checkout.run(*_THESE_COMMITS, *options, *ids, "--")
    if result.status == TIMED_OUT:
        raise GitFault(result.error)
    changed: dict[str, list[_ChangedFile]] = {}
    if result.status != 0 or result.is_cut:
        if len(ids) > 1:
            for commit_id in ids:
                changed |= _changed_files(checkout, [commit_id])
        return changed
    files: list[_ChangedFile] = []
    fields = iter(result.output.split("\0"))
    for field in fields:
        if not field.startswith((":", "\n:")):
            files = changed[field] = []
            continue
        _, _, old_blob, new_blob, status = field.split()
        old_path = path = next(fields)
        blobs = [blob for blob in (old_blob, new_blob) if blob.strip("0")]
        if status.startswith("R"):
            path, blobs = next(fields), []
        files.append(_ChangedFile(status[0], old_path, path, blobs))
    return changed


def _blob_sizes(checkout: Checkout, changed: dict[str, list[_ChangedFile]]) -> dict[str, int]:
    """Of the blobs that are here and small enough to read."""
    blobs = set()
    for files in changed.values():
        for file in files[:_MOST_FILES_A_COMMIT]:
            blobs.update(file.blobs)
    names = "".join(f"{blob}\n" for blob in blobs)
    try:
        listing = checkout.read("cat-file", "--batch-check", "--buffer", stdin=names)
    except GitFault:
        # In a partial clone, `cat-file` stops at the first blob that it would have to fetch.
        options = ("--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--stdin")
        names = checkout.read("rev-list", *options, stdin=names)
        listing = checkout.read("cat-file", "--batch-check", "--buffer", stdin=names)
    sizes = {}
    for line in listing.split("\n")[:-1]:
        blob, _, size = line.partition(" blob ")
        if size and int(size) <= MAX_FILE_BYTES:
            sizes[blob] = int(size)
    return sizes


def _size(file: _ChangedFile, sizes: dict[str, int]) -> int:
    """Of both versions. One that cannot be read counts as too large."""
    return sum(sizes.get(blob, _BYTES_A_CALL + 1) for blob in file.blobs)
