"""Create, check and revoke API keys. Only a hash of each is stored."""

import hashlib
import json
import secrets
import time
from collections.abc import Sequence

from sqlalchemy import bindparam, select

from cogniz_hooks.system.errors import Fault
from cogniz_hooks.team_server import limits
from cogniz_hooks.team_server.database import Database
from cogniz_hooks.team_server.tables import Key

# A key's id is its own beginning, so that whoever holds or finds one can tell which it is.
_ID_LENGTH = len("mp_") + 10
_VALID_KEY = select(Key).where(Key.digest == bindparam("digest"), Key.revoked_at.is_(None))


def create(database: Database, user: str, projects: Sequence[str]) -> str:
    _check_name("a user's name", user, limits.USER_CHARACTERS)
    for project in projects:
        _check_name("a project's id", project, limits.NAME_CHARACTERS)
    secret = f"mp_{secrets.token_hex(24)}"
    projects_json = json.dumps(sorted(set(projects)))
    with database.writing() as session:
        session.add(Key(secret[:_ID_LENGTH], _hashed(secret), user, projects_json, created_at=time.time()))
    return secret


def find_valid(database: Database, secret: str) -> Key | None:
    with database.reading() as session:
        return session.scalar(_VALID_KEY, {"digest": _hashed(secret)})


def list_all(database: Database) -> list[Key]:
    with database.reading() as session:
        return list(session.scalars(select(Key).order_by(Key.created_at)))


def revoke(database: Database, name: str) -> list[Key]:
    """Revoke a key, named by itself or its id, or all keys of a user. Return those that were valid."""
    with database.writing() as session:
        named = [key for key in session.scalars(select(Key)) if name == key.user or name.startswith(key.id)]
        if not named:
            raise Fault("no key or user has that name; see `cogniz-hooks keys list`")
        valid = [key for key in named if key.revoked_at is None]
        for key in valid:
            key.revoked_at = time.time()
    return valid


def _check_name(what: str, name: str, longest: int) -> None:
    if not (0 < len(name) <= longest and name.isprintable() and name == name.strip()):
        raise Fault(f"{what} must be 1 to {longest} printable characters, with no space at either end")


def _hashed(secret: str) -> str:
    """A key is long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()
