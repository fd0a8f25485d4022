"""login, logout and sync."""

import json
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from cogniz_hooks.capture.recorder import Recorder
from cogniz_hooks.capture.upload_policy import queue_everything
from cogniz_hooks.cli.filling import finish_embedding
from cogniz_hooks.cli.project import ask_for_approvals, opened
from cogniz_hooks.cli.terminal import confirm, examples, is_interactive, say, yes_option
from cogniz_hooks.config import backends
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.operations.project import current_workspace, start_background_work, sync_now
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import IN_PASSING, PULL
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync import launch
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import clip, counted

if TYPE_CHECKING:
    from cogniz_hooks.sync.backends.base import Backend

_UPLOADS = ("changes", "turns")


@click.command(
    epilog=examples(
        "login",
        "login --url https://memory.example.com",
        "login --backend mem0 --url http://localhost:8888 --user-id dana",
        "login --backend cognee --url http://localhost:8000 --username dana@example.com",
    )
)
@click.option("--url", help="The site or its API root. Default: the configured URL, else hosted Cogniz.")
@click.option(
    "--backend",
    type=click.Choice(list(backends.BACKENDS)),
    help="Default: the one configured for that URL, else cogniz.",
)
@click.option("--user-id", help="mem0: the user to write as, and whose other memories to bring in.")
@click.option("--agent-id", help="mem0, mnemo: an existing agent. Default: one named after the project.")
@click.option("--dataset", help="cognee: an existing dataset. Default: one named after the project.")
@click.option("--username", help="cognee: log in with this user's password instead of a key.")
@click.option("--upload", type=click.Choice(_UPLOADS), help="Code changes only (default), or whole turns.")
@yes_option
def login(url: str | None, backend: str | None, upload: str | None, yes: bool, **given: str | None) -> None:
    """Check an API key or password (asked for, or on stdin) and keep it for this project."""
    from cogniz_hooks.cli.login_details import approved_url, ask_for_secret, chosen_options, presumed_backend
    from cogniz_hooks.config.connection import keep_login
    from cogniz_hooks.sync import engine

    workspace = ask_for_approvals(current_workspace(), yes=yes)
    if workspace.project.questions and not url:
        raise Fault("it is not clear where the key should go; approve the above, or give --url")
    backend = backend or presumed_backend(workspace, url)
    url = approved_url(workspace, backend, url, yes=yes)
    options = chosen_options(workspace, backend, url, given)
    key = ask_for_secret(backend, url, options.get(backends.USERNAME))
    account, on_offer, service = _check(workspace, backend, url, key, options)
    if not upload and is_interactive() and not yes:
        question = "Upload only code changes, or whole turns with your prompts and the answers?"
        upload = click.prompt(question, default="changes", type=click.Choice(_UPLOADS), err=True)
    keep_login(workspace.project.store_id, backend=backend, url=url, key=key, options=options, upload=upload)
    workspace = Workspace(workspace.place)
    connection = _connection_in_use(workspace, backend, url, key, options)
    with opened(workspace) as (_, store):
        remote = store.remotes.connect(connection.url, time.time())
        if remote.key_digest:  # Now, so that what is saved next is not taken for another account's.
            sync_now(workspace, store, by_hand=False)
            remote = store.remotes.connect(connection.url, time.time())
        if on_offer and not remote.project:
            _offer_folder_project(workspace, store, remote, on_offer, yes=yes)
        store.remotes.update(remote, memo=json.dumps(json.loads(remote.memo) | {"key": ""}))
        if not remote.key_digest:
            store.remotes.update(remote, key_digest=connection.key_digest, user=service.user)
        engine.note_success(store, remote)
        if service.tells_users_apart:  # What the team knows is here before the first session.
            store.jobs.add(PULL, IN_PASSING, time.time())
        waiting = store.outbox.count_by_url()
        start_background_work(workspace, store)
    click.echo(f"Logged in to {url}{f' ({account})' if account else ''}.")
    for sentence in _what_to_expect(connection, service, waiting):
        click.echo(sentence)


@click.command(epilog=examples("logout"))
def logout() -> None:
    """Delete the key that `login` kept for this project. Memories stay."""
    from cogniz_hooks.config.connection import drop_login

    was_kept = drop_login(current_workspace().project.store_id)
    click.echo("The key is deleted." if was_kept else "No key was kept for this project.")
    if connection := current_workspace().connection:
        say(f"Syncing goes on, as {connection.key_origin or 'COGNIZ_BACKEND'} sets it up.")


@click.command(epilog=examples("sync", "sync --all"))
@click.option("--all", "everything", is_flag=True, help="Also upload what is older than the connection.")
def sync(everything: bool) -> None:
    """Push and pull now. Exits 1 while anything is undelivered."""
    with opened() as (workspace, store):
        with store.writing():
            Recorder(workspace, store).seal_untouched_since(time.time())
        if not (connection := workspace.connection):
            finish_embedding(workspace, store)
            if faults := launch.faults(workspace, store):
                raise Fault(faults[0][1])
            if waiting := sum(store.outbox.count_by_url().values()):
                raise Fault(
                    f"{counted(waiting, 'record')} undelivered, and no back end; run `cogniz-hooks login`"
                )
            click.echo(
                "No back end is set up, so memories stay on this machine. `cogniz-hooks login` adds one."
            )
            return
        if everything:
            queue_everything(store, connection)
        outcome = sync_now(workspace, store, by_hand=True)
        finish_embedding(workspace, store)
        waiting = store.outbox.count_by_url().get(connection.url, 0)
        click.echo(f"Sent {outcome.sent}, received {outcome.received}, {waiting} undelivered.")
        for entry in store.outbox.set_aside(connection.url):
            say(f"{entry.memory_id} is set aside: {entry.refusal}")
    if outcome.fault or waiting:
        raise Fault(outcome.fault or "not everything was delivered; see `cogniz-hooks status`")


def _check(
    workspace: Workspace, backend: str, url: str, key: str, options: dict[str, str]
) -> tuple[str, str, "Backend"]:
    """A line about the account, a remote project that could be adopted, and what the server can do."""
    from cogniz_hooks.sync.backends.base import RemoteFault, Target, connect
    from cogniz_hooks.sync.naming import folder_project_on_offer

    def safe(text: str) -> str:
        return clip(workspace.redact_line(text.replace(key, "[redacted]") if key else text), 300)

    target = Target(
        url, key, workspace.project.name, options=workspace.project.configured_scopes[backend] | options
    )
    try:
        with connect(backend, target) as service:
            return safe(service.check_key()), folder_project_on_offer(workspace, service), service
    except RemoteFault as fault:
        raise Fault(f"{safe(str(fault))}. Nothing was kept") from None


def _connection_in_use(
    workspace: Workspace, backend: str, url: str, key: str, options: dict[str, str]
) -> Connection:
    from cogniz_hooks.config.keys import read_key

    connection = workspace.connection
    if (
        not connection
        or connection.url != backends.address_of(backend, url, connection.options | options)
        or read_key(connection.key) != key
    ):
        raise Fault(
            "the key is kept, but not in use: another URL, key, back end, id or dataset is set in the "
            "environment or the project's .claude folder, and takes precedence; remove it there"
        )
    return connection


def _offer_folder_project(
    workspace: Workspace, store: Store, remote: Remote, name: str, *, yes: bool
) -> None:
    from cogniz_hooks.sync.naming import fix_remote_project

    say(f"The account has a project named after this folder, {name!r}, as older hooks made them.")
    if workspace.settings.adopts_folder_project or confirm("Use it for this repository?", yes=yes):
        fix_remote_project(workspace, store, remote, name)
    else:
        say("It is left alone. To use it, log in again with --yes before the first sync.")


def _what_to_expect(connection: Connection, service: "Backend", waiting: dict[str, int]) -> Iterator[str]:
    captured = "whole turns" if connection.uploads_turns else "the code changes of each turn"
    yield f"From now on, written notes and {captured} are uploaded. `sync --all` uploads older ones."
    if service.tells_users_apart:
        yield "Teammates see only `team` memories: notes that you write, and what you `share`."
    else:
        yield "This back end cannot tell users apart: whoever holds the key sees `me` and `team` alike."
    if service.searches_by_meaning:
        yield "A question about the past with no good answer here is sent to it, redacted."
    if service.indexes_later:
        yield "When a session starts or ends, the server is asked to index what is new, which calls its LLM."
    if not service.can_list:
        yield "It cannot list memories: another machine gets one only when a search there finds it."
    if service.keeps_after_forgetting:
        yield service.keeps_after_forgetting
    for url, count in waiting.items():
        if url != connection.url:
            yield f"Still waiting for {url}: {counted(count, 'record')}, to be sent if you go back to it."
