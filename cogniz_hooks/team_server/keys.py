"""API keys. Only a digest of each is stored."""

import hashlib
import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, bindparam, select

from cogniz_hooks.system.errors import Fault
from cogniz_hooks.team_server import limits
from cogniz_hooks.team_server.database import Database
from cogniz_hooks.team_server.tables import keys

# A key's id is its own beginning, so that whoever holds or finds one can tell which it is.
_ID_LENGTH = len("mp_") + 10
_VALID_KEY = select(keys).where(keys.c.digest == bindparam("digest"), keys.c.revoked_at.is_(None))


@dataclass(frozen=True)
class Key:
    id: str
    user: str
    projects: list[str]  # Empty for all.
    created_at: float
    revoked_at: float | None

    def reaches(self, project_id: str) -> bool:
        return not self.projects or project_id in self.projects


def create(database: Database, user: str, projects: Sequence[str]) -> str:
    _check_name("a user's name", user, limits.USER_CHARACTERS)
    for project in projects:
        _check_name("a project's id", project, limits.NAME_CHARACTERS)
    secret = f"mp_{secrets.token_hex(24)}"
    row = {
        "id": secret[:_ID_LENGTH],
        "digest": _digest(secret),
        "user_name": user,
        "projects": json.dumps(sorted(set(projects))),
        "created_at": time.time(),
    }
    with database.writing() as connection:
        connection.execute(keys.insert(), row)
    return secret


def proved_by(database: Database, secret: str) -> Key | None:
    with database.reading() as connection:
        row = connection.execute(_VALID_KEY, {"digest": _digest(secret)}).first()
    return _key(row) if row else None


def every(database: Database) -> list[Key]:
    with database.reading() as connection:
        return [_key(row) for row in connection.execute(select(keys).order_by(keys.c.created_at))]


def revoke(database: Database, name: str) -> list[Key]:
    """`name` is a key, a key's id, or a user, who then loses every key."""
    named = [key for key in every(database) if name == key.user or name.startswith(key.id)]
    if not named:
        raise Fault("no key or user has that name; see `cogniz-hooks keys list`")
    valid = [key for key in named if key.revoked_at is None]
    with database.writing() as connection:
        revocation = keys.update().where(keys.c.id.in_([key.id for key in valid]))
        connection.execute(revocation.values(revoked_at=time.time()))
    return valid


def _check_name(what: str, name: str, longest: int) -> None:
    if not (0 < len(name) <= longest and name.isprintable() and name == name.strip()):
        raise Fault(f"{what} must be 1 to {longest} printable characters, with no space at either end")


def _digest(secret: str) -> str:
    """A key is long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _key(row: Row[Any]) -> Key:
    return Key(row.id, row.user_name, json.loads(row.projects), row.created_at, row.revoked_at)
