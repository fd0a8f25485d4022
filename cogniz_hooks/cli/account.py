"""login, logout and sync."""

import json
import time

import click

from cogniz_hooks.capture.turns import Recorder
from cogniz_hooks.capture.uploads import queue_everything
from cogniz_hooks.cli.filling import finish_embedding
from cogniz_hooks.cli.project import ask_for_approvals, opened
from cogniz_hooks.cli.terminal import confirm, examples, is_interactive, read_stdin, say, yes_option
from cogniz_hooks.config import backends
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.errors import Fault
from cogniz_hooks.operations.project import current_workspace, start_background_work, sync_now
from cogniz_hooks.store.jobs import PULL
from cogniz_hooks.sync import launch
from cogniz_hooks.text import clip, counted

_UPLOADS = ("changes", "turns")


@click.command(epilog=examples("login", "login --url https://memory.example.com"))
@click.option("--url", help="The site or its API root. Default: the configured URL, else hosted Cogniz.")
@click.option("--backend", type=click.Choice(list(backends.BACKENDS)), default=backends.DEFAULT_BACKEND)
@click.option("--upload", type=click.Choice(_UPLOADS), help="Code changes only (default), or whole turns.")
@yes_option
def login(url: str | None, backend: str, upload: str | None, yes: bool) -> None:
    """Check an API key (asked for, or on stdin) and keep it for this project."""
    from cogniz_hooks.config.connection import keep_login
    from cogniz_hooks.sync import engine, naming

    workspace = ask_for_approvals(current_workspace(), yes=yes)
    url = _approved_url(workspace, backend, url, yes=yes)
    key = _ask_for_key(url)
    account, on_offer, tells_users_apart = _check(workspace, backend, url, key)
    if not upload and is_interactive() and not yes:
        question = "Upload only code changes, or whole turns with your prompts and the answers?"
        upload = click.prompt(question, default="changes", type=click.Choice(_UPLOADS), err=True)
    keep_login(workspace.project.store_id, backend=backend, url=url, key=key, upload=upload)
    with opened(Workspace(workspace.place)) as (workspace, store):
        remote = store.remotes.connect(url, time.time())
        if on_offer and not remote.project:
            say(f"The account has a project named after this folder, {on_offer!r}, as older hooks made them.")
            if workspace.settings.adopts_folder_project or confirm("Use it for this repository?", yes=yes):
                naming.fix_remote_project(workspace, store, remote, on_offer)
            else:
                say("It is left alone. To use it, log in again with --yes before the first sync.")
        store.remotes.update(remote, memo=json.dumps(json.loads(remote.memo) | {"key": ""}))
        engine.note_success(store, remote)
        if tells_users_apart:  # What the team knows is here before the first session.
            store.jobs.add(PULL, "", time.time())
        start_background_work(workspace, store)
    click.echo(f"Logged in to {url}{f' ({account})' if account else ''}.")
    _describe_connection(workspace, url, key)
    if tells_users_apart:
        click.echo("Teammates see only `team` memories: notes that you write, and what you `share`.")
    else:
        click.echo("This back end cannot tell users apart: whoever holds the key sees `me` and `team` alike.")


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


def _approved_url(workspace: Workspace, backend: str, given: str | None, *, yes: bool) -> str:
    from cogniz_hooks.config import trust
    from cogniz_hooks.config.schema import checked_url

    if not given and workspace.project.questions:
        raise Fault("it is not clear where the key should go; approve the above, or give --url")
    try:
        url = checked_url(given or workspace.project.configured_url) or backends.default_url(backend)
    except ValueError as error:
        raise Fault(f"--url {error}") from None
    url = backends.api_root(backend, url)
    question = trust.plain_http_question(url)
    if backends.is_unencrypted(url) and not trust.is_approved(question[1]):
        if not confirm(f"With plain HTTP, {question[0]}. Go on?", yes=yes):
            raise Fault(f"{question[0]}; use https://, or agree with --yes")
        trust.approve(question)
    return url


def _ask_for_key(url: str) -> str:
    from cogniz_hooks.config.schema import checked_key

    typed = (
        click.prompt(f"API key for {url}", hide_input=True, err=True)
        if is_interactive()
        else read_stdin(4096)
    )
    try:
        key = checked_key(typed.strip())
    except ValueError as error:
        raise Fault(f"what was given {error}") from None
    if not key:
        raise Fault("no key was given; type it when asked, or pipe it in")
    return key


def _check(workspace: Workspace, backend: str, url: str, key: str) -> tuple[str, str, bool]:
    """A line about the account, a remote project that could be adopted, and whether users are told apart."""
    from cogniz_hooks.sync.backend import RemoteFault, Site, connect
    from cogniz_hooks.sync.naming import folder_project_on_offer

    def safe(text: str) -> str:
        return clip(workspace.label(text.replace(key, "[redacted]")), 300)

    try:
        with connect(backend, Site(url, key, workspace.project.name)) as service:
            account = safe(service.check_key())
            return account, folder_project_on_offer(workspace, service), service.tells_users_apart
    except RemoteFault as fault:
        raise Fault(f"{safe(str(fault))}. Nothing was kept") from None


def _describe_connection(workspace: Workspace, url: str, key: str) -> None:
    from cogniz_hooks.config.keys import read_key

    connection = workspace.connection
    if not connection or connection.url != url or read_key(connection.key) != key:
        raise Fault(
            "the key is kept, but not in use: another URL, key or back end is set in the environment "
            "or the project's .claude folder, and takes precedence; remove it there"
        )
    captured = "whole turns" if connection.uploads_turns else "the code changes of each turn"
    click.echo(f"From now on, written notes and {captured} are uploaded. `sync --all` uploads older ones.")
