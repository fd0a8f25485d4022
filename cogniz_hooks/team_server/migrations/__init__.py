"""Bring a database up to the current schema. Released files in versions/ never change."""

import os

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from cogniz_hooks.system.errors import Fault


def upgrade(connection: Connection) -> None:
    """Apply the missing migrations in the caller's transaction, whose lock keeps other instances out."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", os.path.dirname(__file__).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise Fault(
            f"the database belongs to a newer cogniz-hooks or to another program ({error}); "
            "upgrade, or name another with --database"
        ) from None
