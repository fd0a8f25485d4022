"""Private folders, whole-file writes and path tests."""

import contextlib
import errno
import os
import stat
import sys
import time
from collections.abc import Callable

# The usual file systems there take names that differ in case for the same.
NAMES_IGNORE_CASE = sys.platform in ("darwin", "win32")

_ON_WINDOWS = sys.platform == "win32"
_SECONDS_FOR_A_READER, _SECONDS_FOR_A_STORE = 1.0, 10.0


class FileInUse(PermissionError):
    pass


def make_private_folder(path: str) -> None:
    """Unlike os.makedirs, gives the missing parents the private mode too."""
    if not os.path.isdir(path):
        make_private_folder(os.path.dirname(path))
        os.makedirs(path, mode=0o700, exist_ok=True)


def create_private_file(path: str) -> bool:
    """False if it was there already. It is then left unopened, which would drop this process's locks."""
    make_private_folder(os.path.dirname(path))
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        return False
    return True


def write_atomically(path: str, text: str, mode: int = 0o600) -> None:
    """Readers see the old content or the new, whenever the writer dies."""
    make_private_folder(os.path.dirname(path))
    draft, content = f"{path}.{os.getpid()}.tmp", text.encode("utf-8")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        try:
            move(draft, path)
        except FileInUse:
            _overwrite(path, content)
    finally:
        remove_if_present(draft)


def _overwrite(path: str, content: bytes) -> None:
    """A file that stays open can still be written to. It takes one write, whose padding is then cut off."""
    with open(path, "r+b", buffering=0) as file:
        file.write(content.ljust(os.path.getsize(path)))
        file.truncate(len(content))
        os.fsync(file.fileno())


def move(source: str, target: str) -> None:
    """It takes the place of any file there."""
    _when_closed(target, lambda: os.replace(source, target))


def wait_until_closed(path: str) -> None:
    """For a store that is about to go with the files beside it, so that it is not left half gone."""
    if _ON_WINDOWS and os.path.exists(path):
        _when_closed(path, lambda: os.rename(path, path), _SECONDS_FOR_A_STORE)


def _when_closed(path: str, change: Callable[[], None], seconds: float = _SECONDS_FOR_A_READER) -> None:
    """Windows lets no file be renamed, replaced or removed while a process has it open."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return change()
        except PermissionError:
            if not _ON_WINDOWS:
                raise
            if time.monotonic() > deadline:
                raise FileInUse(errno.EACCES, "it is read-only, or open in another program", path) from None
            time.sleep(0.02)


def read_inside(folder: str, name: str, limit: int) -> bytes | None:
    """None unless it is an ordinary file that really lies inside the folder, of at most `limit` bytes."""
    path = os.path.join(folder, name)
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > limit:
            return None
        if not is_within(os.path.realpath(path), folder):
            return None
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return None


def remove_if_present(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        if _ON_WINDOWS and not os.access(path, os.W_OK) and not os.path.islink(path):
            os.chmod(path, stat.S_IWRITE)  # As git's objects are. Windows removes no read-only file.
        _when_closed(path, lambda: os.remove(path))


def remove_tree(path: str) -> None:
    """A file, or a folder with all that is in it, if it is there. Links are not followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        remove_if_present(path)
        return
    for name in names_in(path):
        remove_tree(os.path.join(path, name))
    with contextlib.suppress(FileNotFoundError):
        _when_closed(path, lambda: os.rmdir(path))


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def stamp(path: str) -> str:
    """Changes whenever the file does; empty while there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_size}:{status.st_ino}"


def relative_to(path: str, folder: str) -> str | None:
    """`path` below `folder`, with forward slashes; "" for the folder itself; None if outside."""
    prefix = os.path.join(folder, "")
    if os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(prefix)):
        below = path[len(prefix) :]
    else:
        depth, names = prefix.count(os.sep), path.split(os.sep)
        if not _is_another_spelling(os.sep.join(names[:depth]), prefix[:-1]):
            return None
        below = os.sep.join(names[depth:])
    if sys.platform == "darwin":
        below = composed(below)  # As git spells it there.
    return below.replace(os.sep, "/")


def _is_another_spelling(path: str, folder: str) -> bool:
    if folded(path) != folded(folder):
        return False
    try:
        return os.path.samefile(path, folder)
    except (OSError, ValueError):
        return NAMES_IGNORE_CASE


def real_path(path: str) -> str:
    """Without links, and with each name as the disk spells it, which os.path.realpath omits on macOS."""
    real = os.path.realpath(path)
    if _ON_WINDOWS:
        return real
    spelt = os.sep
    for name in real.split(os.sep):
        spelt = os.path.join(spelt, _as_listed(spelt, name))
    return spelt


def _as_listed(folder: str, name: str) -> str:
    """The folder is only listed if it answers to another case of the name too."""
    other = name.swapcase()
    if name.isascii() and (other == name or not os.path.lexists(os.path.join(folder, other))):
        return name
    with contextlib.suppress(OSError):
        names = os.listdir(folder)
        if name not in names and os.path.lexists(os.path.join(folder, name)):
            return next((each for each in names if folded(each) == folded(name)), name)
    return name


def folded(name: str) -> str:
    """The same for all names that differ only in case, or in how their accents are encoded."""
    return composed(name).casefold()


def composed(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata  # A library to load, which most hooks can do without.

    return unicodedata.normalize("NFC", text)


def is_within(path: str, folder: str) -> bool:
    return relative_to(path, folder) is not None


def ancestors(path: str) -> list[str]:
    """The path itself, then each parent."""
    found = [path]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found
