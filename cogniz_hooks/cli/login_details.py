"""What `login` must know before it sends anything: the address, the options and the secret."""

import click

from cogniz_hooks.cli.terminal import confirm, is_interactive, read_stdin
from cogniz_hooks.config import backends, trust
from cogniz_hooks.config.connection import kept_scope
from cogniz_hooks.config.schema import checked_key, checked_url
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.errors import Fault


def presumed_backend(workspace: Workspace, url: str | None) -> str:
    backend = workspace.project.configured_backend
    configured = workspace.project.configured_urls[backend]
    roots = {backends.api_root(backend, each) for each in (_checked(url or ""), configured) if each}
    return backend if len(roots) < 2 else backends.DEFAULT_BACKEND


def approved_url(workspace: Workspace, backend: str, given: str | None, *, yes: bool) -> str:
    url = _checked(given or workspace.project.configured_urls[backend]) or backends.default_url(backend)
    if not url:
        raise Fault(f"{backend} has no default address; give yours with --url")
    if (owner := backends.hosted_at(url)) not in ("", backend):
        raise Fault(f"{url} is hosted {owner}, not {backend}; give --backend {owner}, or another --url")
    url = backends.api_root(backend, url)
    question = trust.plain_http_question(url)
    if backends.is_unencrypted(url) and not trust.is_approved(question):
        if not confirm(f"With plain HTTP, {question[0]}. Go on?", yes=yes):
            raise Fault(f"{question[0]}; use https://, or agree with --yes")
        trust.approve(question)
    return url


def chosen_options(
    workspace: Workspace, backend: str, url: str, given: dict[str, str | None]
) -> dict[str, str]:
    """Renewing a key keeps the user id, agent id and dataset. An empty one drops it."""
    for name, value in given.items():
        if value and (problem := backends.option_problem(backend, name, value)):
            raise Fault(f"--{name.replace('_', '-')} {problem}")
    chosen = {name: value for name, value in given.items() if value is not None}
    options = kept_scope(workspace.project.store_id, backend, url) | chosen
    return {name: value for name, value in options.items() if value}


def ask_for_secret(backend: str, url: str, username: str | None) -> str:
    may_be_empty = backends.BACKENDS[backend].may_be_open and not username
    if is_interactive():
        what = f"Password of {username} at {url}" if username else f"{backend} API key for {url}"
        question, default = (f"{what} (empty if it needs none)", "") if may_be_empty else (what, None)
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


def _checked(url: str) -> str:
    try:
        return checked_url(url)
    except ValueError as error:
        raise Fault(f"--url {error}") from None
