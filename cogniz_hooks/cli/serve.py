"""The commands `serve` and `keys`, which run a team server and manage its keys.

The server's libraries are an optional extra, so its modules are imported only once a command runs.
"""

import ipaddress
from contextlib import closing
from importlib.util import find_spec

import click

from cogniz_hooks.cli.terminal import examples, json_option, print_json, print_table, say
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted

_SERVER_LIBRARIES = ("alembic", "fastapi", "psycopg", "sqlalchemy", "uvicorn")

database_option = click.option(
    "--database",
    "address",
    metavar="URL",
    envvar="COGNIZ_DATABASE_URL",
    show_envvar=True,
    help="postgresql://… or sqlite:///PATH. By default, server.db in COGNIZ_HOME.",
)


@click.command(epilog=examples("serve", "serve --database postgresql://cogniz@db.internal/cogniz"))
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8787,
    show_default=True,
    help="The port to listen on.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@database_option
@click.option(
    "--rate-limit",
    type=click.IntRange(1, 10**9),
    metavar="N",
    default=1200,
    show_default=True,
    help="Requests a minute for each key.",
)
def serve(port: int, host: str, address: str | None, rate_limit: int) -> None:
    """Run a server that shares memories within a team."""
    _require_server_extra()
    from cogniz_hooks.team_server import API_ROOT, app, database, keys

    with closing(database.Database(address)) as db:
        listener = app.listen(host, port)
        bound, port = listener.getsockname()[:2]
        site = f"http://[{bound}]:{port}" if ":" in bound else f"http://{bound}:{port}"
        say(f"Serving {site}{API_ROOT} from {db.name}")
        if not ipaddress.ip_address(bound).is_loopback:
            say("This is plain HTTP: put a reverse proxy with TLS in front of it.")
        if not keys.list_all(db):
            say("There is no key yet. Make one with `cogniz-hooks keys create USER`.")
        try:
            app.run(app.build(db, rate_limit), listener)
        except KeyboardInterrupt:
            say("Stopped.")


@click.group("keys", epilog=examples("keys create dana", "keys list", "keys revoke dana"))
def key_commands() -> None:
    """Manage the keys of a team server."""


@key_commands.command(epilog=examples("keys create dana", "keys create eli --project acme-shop"))
@click.argument("user")
@click.option("--project", "projects", metavar="ID", multiple=True, help="Reach only this; may be repeated.")
@database_option
def create(user: str, projects: tuple[str, ...], address: str | None) -> None:
    """Print a new key for USER."""
    _require_server_extra()
    from cogniz_hooks.team_server import database, keys

    with closing(database.Database(address)) as db:
        click.echo(keys.create(db, user, projects))
    say(f"The key works with {db.name}, and cannot be shown again.")


@key_commands.command("list", epilog=examples("keys list --json"))
@json_option
@database_option
def list_keys(as_json: bool, address: str | None) -> None:
    """Show each key's id, user and projects."""
    _require_server_extra()
    from cogniz_hooks.team_server import database, keys

    with closing(database.Database(address)) as db:
        found = keys.list_all(db)
    if as_json:
        listed = []
        for key in found:
            facts = {"id": key.id, "user": key.user, "projects": key.projects}
            revoked_at = key.revoked_at and to_iso(key.revoked_at)
            listed.append({**facts, "created_at": to_iso(key.created_at), "revoked_at": revoked_at})
        print_json(listed)
    elif found:
        rows = [("ID", "USER", "PROJECTS", "CREATED", "REVOKED")]
        for key in found:
            projects = ", ".join(key.projects) or "all"
            rows.append((key.id, key.user, projects, _day(key.created_at), _day(key.revoked_at)))
        print_table(rows)
    else:
        say(f"There is no key in {db.name}.")


@key_commands.command(epilog=examples("keys revoke mp_3f2a91c07b", "keys revoke dana"))
@click.argument("name", metavar="ID|USER")
@database_option
def revoke(name: str, address: str | None) -> None:
    """Revoke one key, or all of a user's. Their memories stay."""
    _require_server_extra()
    from cogniz_hooks.team_server import database, keys

    with closing(database.Database(address)) as db:
        revoked = keys.revoke(db, name)
    if revoked:
        say(f"Revoked {counted(len(revoked), 'key')} of {revoked[0].user}.")
    else:
        say("Already revoked.")


def _require_server_extra() -> None:
    if not all(map(find_spec, _SERVER_LIBRARIES)):
        raise Fault("the `server` extra is missing; in a clone, `python3 install.py --server` adds it")


def _day(moment: float | None) -> str:
    if moment is None:
        return ""
    return to_iso(moment).partition("T")[0]
