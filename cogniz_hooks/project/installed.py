"""The projects in which an agent's user-level hooks act."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cogniz_hooks.config.paths import in_home
from cogniz_hooks.system.files import ancestors, create_private_file, names_in, remove_if_present
from cogniz_hooks.system.text import digest

if TYPE_CHECKING:
    from cogniz_hooks.project.locate import Place


def is_installed(agent: str, place: Place) -> bool:
    roots = [place.main_root] if place.checkout else ancestors(place.root)
    return any(os.path.exists(_mark(agent, root)) for root in roots)


def is_installed_elsewhere(agent: str, place: Place) -> bool:
    return any(name != digest(place.main_root) for name in names_in(in_home("installed", agent)))


def set_installed(agent: str, place: Place, *, is_wanted: bool) -> None:
    (create_private_file if is_wanted else remove_if_present)(_mark(agent, place.main_root))


def _mark(agent: str, root: str) -> str:
    return in_home("installed", agent, digest(root))
