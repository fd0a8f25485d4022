"""Private folders, whole-file writes and path tests."""

import contextlib
import os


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
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(text.encode("utf-8"))
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        remove_if_present(draft)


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
        os.remove(path)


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
    if not os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(prefix)):
        return None
    return path[len(prefix) :].replace(os.sep, "/")


def is_within(path: str, folder: str) -> bool:
    return relative_to(path, folder) is not None


def ancestors(path: str) -> list[str]:
    """The path itself, then each parent."""
    found = [path]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found
