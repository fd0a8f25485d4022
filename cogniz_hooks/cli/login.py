"""The commands `login` and `logout`."""

import json
import time
from collections.abc import Iterator

import click

from cogniz_hooks.capture.upload_policy import never_sent, queue_everything, what_travels
from cogniz_hooks.cli.approvals import ask_for_approvals
from cogniz_hooks.cli.login_git import log_in_to_git
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import (
    confirm,
    examples,
    is_interactive,
    personal_option,
    read_stdin,
    say,
    yes_option,
)
from cogniz_hooks.config import backends, trust
from cogniz_hooks.config.connection import drop_login, keep_login, kept_scope
from cogniz_hooks.config.key_pointers import read_key
from cogniz_hooks.config.schema import checked_key, checked_url
from cogniz_hooks.config.settings import GIT, Connection
from cogniz_hooks.operations.git_login import drop_clones_of
from cogniz_hooks.operations.opening import current_workspace, start_background_work, sync_now
from cogniz_hooks.operations.status import waiting_elsewhere
from cogniz_hooks.project.workspace import Workspace, personal_workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import IN_PASSING, PULL
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync import engine
from cogniz_hooks.sync.backends.base import Backend, RemoteFault, Target, connect
from cogniz_hooks.sync.naming import fix_remote_project, folder_project_on_offer
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import clip, counted

_UPLOADS = ("changes", "turns")
_UPLOAD_CHOICE = """What should your other machines get of each turn?
  changes  Its diffs only. They do not learn what you asked, which command failed, or the next step.
  turns    All of it, with your requests and the answers, so that you can carry on there."""


@click.command(
    epilog=examples(
        "login --backend git",
        "login --personal --backend git --url git@example.com:dana/memory.git",
        "login --url https://memory.example.com",
        "login --backend mem0 --url http://localhost:8888 --user-id dana",
        "login --backend cognee --url http://localhost:8000 --username dana@example.com",
    )
)
@click.option(
    "--url",
    help="The site, its API root, or a git remote. Default: the configured URL, else hosted Cogniz; "
    "for git, the project's own remote.",
)
@click.option(
    "--backend",
    type=click.Choice(list(backends.BACKENDS)),
    help="Default: the one configured for that URL, else cogniz.",
)
@personal_option
@click.option("--branch", is_flag=True, help="git: make a branch, for a host that takes no other ref.")
@click.option("--user-id", help="mem0: the user to write as, and whose other memories to bring in.")
@click.option("--agent-id", help="mem0, mnemo: an existing agent. Default: one named after the project.")
@click.option("--dataset", help="cognee: an existing dataset. Default: one named after the project.")
@click.option("--username", help="cognee: log in with this user's password instead of a key.")
@click.option(
    "--upload",
    type=click.Choice(_UPLOADS),
    help="Code changes only (default), or whole turns with request and next step (default with --personal).",
)
@yes_option
def login(
    url: str | None,
    backend: str | None,
    upload: str | None,
    personal: bool,
    branch: bool,
    yes: bool,
    **given: str | None,
) -> None:
    """Sync with a git remote, or with a server whose key or password is asked for or on stdin."""
    workspace = personal_workspace() if personal else current_workspace()
    if backend != GIT:
        workspace = ask_for_approvals(workspace, yes=yes)
        if workspace.project.questions and not url:
            raise Fault("it is not clear where the key should go; approve the above, or give --url")
    backend = backend or _presumed_backend(workspace, url)
    if personal:
        upload = upload or "turns"
    if backend != GIT:
        if branch:
            raise Fault("--branch is only for --backend git")
        _log_in_to_a_server(workspace, backend, url, upload, given, yes=yes)
    elif upload and not personal:
        raise Fault("a team's remote gets no turn that you do not `share`; --upload goes with --personal")
    else:
        _chosen_options(workspace, backend, "", given)  # Git takes none, and this says so.
        log_in_to_git(workspace, url or "", upload, branch=branch, yes=yes)
    former, workspace = workspace.connection, Workspace(workspace.place)
    if former and former.url not in [connection.url for connection in workspace.connections]:
        drop_clones_of(former, workspace)
    for sentence in _what_travels(workspace):
        click.echo(sentence)


@click.command(epilog=examples("logout", "logout --personal"))
@personal_option
def logout(personal: bool) -> None:
    """Delete what `login` kept for this project. Memories stay."""
    workspace = personal_workspace() if personal else current_workspace()
    was_kept = drop_login(workspace.project.store_id)
    click.echo("The login is deleted." if was_kept else "No login was kept.")
    if was_kept and workspace.connection:
        drop_clones_of(workspace.connection, workspace)
    for connection in Workspace(workspace.place).connections:
        if connection.is_personal:
            say("Your personal back end stays in use until `cogniz-hooks logout --personal`.")
        else:
            say(f"Syncing goes on, as {connection.key_origin or 'COGNIZ_BACKEND'} sets it up.")


def _log_in_to_a_server(
    workspace: Workspace,
    backend: str,
    url: str | None,
    upload: str | None,
    given: dict[str, str | None],
    *,
    yes: bool,
) -> None:
    url = _approved_url(workspace, backend, url, yes=yes)
    options = _chosen_options(workspace, backend, url, given)
    key = _ask_for_secret(backend, url, options.get(backends.USERNAME))
    account, on_offer, service = _try_the_key(workspace, backend, url, key, options)
    if not upload and not workspace.settings.personal_connection and is_interactive() and not yes:
        say(_UPLOAD_CHOICE)
        upload = click.prompt("Upload", default="changes", type=click.Choice(_UPLOADS), err=True)
    keep_login(workspace.project.store_id, backend=backend, url=url, key=key, options=options, upload=upload)
    workspace = Workspace(workspace.place)
    connection = _connection_in_use(workspace, backend, url, key, options)
    with opened(workspace) as (_, store):
        remote = store.remotes.connect(connection.url, time.time())
        if remote.key_digest:  # Now, so that what is saved next is not taken for another account's.
            sync_now(workspace, store, connection, by_hand=False)
            remote = store.remotes.connect(connection.url, time.time())
        if on_offer and not remote.project:
            _offer_folder_project(workspace, store, remote, on_offer, yes=yes)
        store.remotes.update(remote, memo=json.dumps(json.loads(remote.memo) | {"key": ""}))
        if not remote.key_digest:
            store.remotes.update(remote, key_digest=connection.key_digest, user=service.user)
        engine.note_success(store, remote)
        if workspace.is_personal:
            queue_everything(store, connection)
        if service.tells_users_apart or workspace.is_personal:  # It is then here before the first session.
            store.jobs.add(connection.job(PULL), IN_PASSING, time.time())
        start_background_work(workspace, store)
    click.echo(f"Logged in to {url} ({account})." if account else f"Logged in to {url}.")
    for sentence in _what_to_expect(service):
        click.echo(sentence)


def _presumed_backend(workspace: Workspace, url: str | None) -> str:
    """The configured back end, unless `url` is another address than the one configured for it."""
    backend = workspace.project.configured_backend
    if backend == GIT:
        return backends.DEFAULT_BACKEND if url else GIT
    configured, given = workspace.project.configured_urls[backend], _checked_url(url or "")
    if given and configured and backends.api_root(backend, given) != backends.api_root(backend, configured):
        return backends.DEFAULT_BACKEND
    return backend


def _approved_url(workspace: Workspace, backend: str, given: str | None, *, yes: bool) -> str:
    url = _checked_url(given or workspace.project.configured_urls[backend]) or backends.default_url(backend)
    if not url:
        problem = f"{backend} has no default address; give yours with --url"
        if hosted_url := backends.BACKENDS[backend].hosted_url:
            problem += f", or --url {hosted_url} for its hosted platform"
        raise Fault(problem)
    if (owner := backends.hosted_at(url)) not in ("", backend):
        raise Fault(f"{url} is hosted {owner}, not {backend}; give --backend {owner}, or another --url")
    url = backends.api_root(backend, url)
    question = trust.plain_http_question(url)
    if backends.is_unencrypted(url) and not trust.is_approved(question):
        if not confirm(f"With plain HTTP, {question[0]}. Go on?", yes=yes):
            raise Fault(f"{question[0]}; use https://, or agree with --yes")
        trust.approve(question)
    return url


def _chosen_options(
    workspace: Workspace, backend: str, url: str, given: dict[str, str | None]
) -> dict[str, str]:
    """Renewing a key keeps the user id, agent id and dataset. An empty one drops it."""
    for name, value in given.items():
        if value and (problem := backends.option_problem(backend, name, value)):
            raise Fault(f"--{name.replace('_', '-')} {problem}")
    chosen = {name: value for name, value in given.items() if value is not None}
    options = kept_scope(workspace.project.store_id, backend, url) | chosen
    return {name: value for name, value in options.items() if value}


def _ask_for_secret(backend: str, url: str, username: str | None) -> str:
    may_be_empty = backends.BACKENDS[backend].may_be_open and not username
    if is_interactive():
        question = f"Password of {username} at {url}" if username else f"{backend} API key for {url}"
        default = None
        if may_be_empty:
            question, default = f"{question} (empty if it needs none)", ""
        typed: str = click.prompt(question, default=default, show_default=False, hide_input=True, err=True)
    else:
        typed = read_stdin(4096)
    try:
        secret = typed.strip("\r\n") if username else checked_key(typed.strip())
    except ValueError as error:
        raise Fault(f"what was given {error}") from None
    if not secret and not may_be_empty:
        raise Fault(f"no {'password' if username else 'key'} was given; type it when asked, or pipe it in")
    if not username and (issuer := backends.issuer_of(secret)) not in ("", backend):
        raise Fault(f"that is a key for {issuer}, so it was not sent to {backend}; give --backend {issuer}")
    return secret


def _checked_url(url: str) -> str:
    try:
        return checked_url(url)
    except ValueError as error:
        raise Fault(f"--url {error}") from None


def _try_the_key(
    workspace: Workspace, backend: str, url: str, key: str, options: dict[str, str]
) -> tuple[str, str, Backend]:
    """Returns a line about the account, any remote project that could be adopted, and the back end."""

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
    say(f"The account has a project named after this folder, {name!r}, as older hooks made them.")
    if workspace.settings.adopts_folder_project or confirm("Use it for this repository?", yes=yes):
        fix_remote_project(workspace, store, remote, name)
    else:
        say("It is left alone. To use it, log in again with --yes before the first sync.")


def _what_to_expect(service: Backend) -> Iterator[str]:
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


def _what_travels(workspace: Workspace) -> Iterator[str]:
    connection = workspace.connection
    assert connection
    with opened(workspace) as (_, store):
        older, waiting = never_sent(store, connection), waiting_elsewhere(workspace, store)
    if connection.is_personal or connection.backend != GIT:  # For a team's remote, the question has said it.
        yield f"From now on it gets {what_travels(connection)}."
    if connection.is_personal:
        yield "That holds in every project, and for what you keep `--everywhere`."
        yield "A project's older memories follow when you run `cogniz-hooks sync --all` in it."
    elif older:
        amount = counted(len(older), "older memory", "older memories")
        yield f"To send your {amount} too, run `cogniz-hooks sync --all`."
    if personal := workspace.settings.personal_connection:
        yield f"Your own memories go to {backends.shown_address(personal.url)}."
    elif connection.is_for_the_team_only:
        yield "Your turns stay here. `cogniz-hooks login --personal` takes them to your other machines."
    elif not connection.uploads_turns:
        yield "To carry on with a task on another machine, log in with `--upload turns`."
    for address, count in waiting.items():
        shown = backends.shown_address(address)
        yield f"Still waiting for {shown}: {counted(count, 'record')}, to be sent if you go back to it."
