"""The projects in which an agent's user-level hooks act.

Each has a random token, kept where it moves with the project. A file named after the token, in COGNIZ_HOME,
shows that this user installed it, and holds the path at which the token was then.
"""

import contextlib
import os

from cogniz_hooks.config.paths import in_home
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.files import ancestors, names_in, remove_if_present, write_atomically
from cogniz_hooks.system.git import first_line
from cogniz_hooks.system.text import digest


def shared_name(agent: str) -> str:
    """Stands for the agent where its hooks are those that the team has committed."""
    return f"{agent}-shared"


def is_installed(agent: str, place: Place) -> bool:
    roots = [place.main_root] if place.checkout else ancestors(place.root)
    records = [record for root in roots for record in _records(agent, place, root)]
    return any(map(os.path.exists, records))


def is_installed_elsewhere(agent: str, place: Place) -> bool:
    folder, own = in_home("installed", agent), _records(agent, place, place.main_root)
    if _is_copy(agent, place):
        return True
    return any(os.path.join(folder, name) not in own for name in names_in(folder))


def add(agent: str, place: Place) -> None:
    token_file = _token_file(agent, place, place.main_root)
    if first_line(_records(agent, place, place.main_root)[0]) == token_file:
        return
    remove(agent, place)
    token = os.urandom(16).hex()
    write_atomically(token_file, token)
    write_atomically(in_home("installed", agent, digest(token)), token_file)


def remove(agent: str, place: Place) -> None:
    token_file = _token_file(agent, place, place.main_root)
    if not _is_copy(agent, place):
        for record in _records(agent, place, place.main_root):
            remove_if_present(record)
    if os.path.exists(token_file):
        remove_if_present(token_file)
        with contextlib.suppress(OSError):  # It goes only if it is empty now.
            os.rmdir(os.path.dirname(token_file))


def _is_copy(agent: str, place: Place) -> bool:
    """Whether the project that was given this token is another, and still has it."""
    token_file = _token_file(agent, place, place.main_root)
    token = first_line(token_file)
    original = first_line(in_home("installed", agent, digest(token)))
    return bool(token) and original != token_file and first_line(original) == token


def _records(agent: str, place: Place, root: str) -> list[str]:
    """By token, and by path as earlier versions kept it."""
    token = first_line(_token_file(agent, place, root))
    return [in_home("installed", agent, digest(key)) for key in (token, root)]


def _token_file(agent: str, place: Place, root: str) -> str:
    folder = place.checkout.repository if place.checkout else os.path.join(root, ".claude")
    return os.path.join(folder, f"cogniz-hooks-{agent}")
