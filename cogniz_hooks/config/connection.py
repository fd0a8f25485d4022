"""Decide which back end a project talks to, and with which key."""

from dataclasses import dataclass, field
from typing import Any

from cogniz_hooks.config import ledger, trust
from cogniz_hooks.config.backends import DEFAULT_BACKEND, NO_BACKEND, api_root, default_url, is_unencrypted
from cogniz_hooks.config.keys import KeyPointer, point_to
from cogniz_hooks.config.paths import in_home
from cogniz_hooks.config.schema import Cogniz
from cogniz_hooks.config.sources import ENVIRONMENT, Layer
from cogniz_hooks.errors import ConfigFault

_KEY, _URL, _BACKEND = "cogniz.api_key", "cogniz.api_url", "cogniz.backend"


@dataclass
class Choice:
    configured_url: str
    connection: dict[str, Any] | None = None
    questions: list[trust.Question] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def login_layer(store_id: str) -> Layer:
    return Layer(in_home(ledger.LOGINS), ledger.read(ledger.LOGINS).get(store_id, {}))


def keep_login(store_id: str, *, backend: str, url: str, key: str, upload: str | None) -> None:
    with ledger.editing(ledger.LOGINS) as logins:
        login = {_BACKEND: backend, _URL: url, _KEY: key}
        logins[store_id] = login | ({"cogniz.upload": upload} if upload else {})


def drop_login(store_id: str) -> bool:
    with ledger.editing(ledger.LOGINS) as logins:
        return logins.pop(store_id, None) is not None


def key_pointer(layer: Layer) -> KeyPointer:
    try:
        return point_to(layer.values[_KEY], "" if layer.origin == ENVIRONMENT else layer.origin)
    except ValueError:
        raise ConfigFault(f"{layer.origin}: {_KEY}: write the key without escapes") from None


def choose_connection(above: list[Layer], login: Layer, below: list[Layer], as_read: list[Layer]) -> Choice:
    """`as_read` is the project's files before anything unapproved was withheld."""
    layers = [*above, login, *below]

    def value(key: str, default: Any = None) -> Any:
        return next((layer.values[key] for layer in layers if key in layer.values), default)

    key_layer = next((layer for layer in layers if _KEY in layer.values), None)
    backend = value(_BACKEND, DEFAULT_BACKEND if key_layer else NO_BACKEND)
    configured = value(_URL, "")
    if backend == NO_BACKEND:
        return Choice(configured)
    url = api_root(backend, configured or default_url(backend))
    withheld = [layer.values[_URL] for layer in as_read if _URL in layer.values and not configured]
    if withheld and api_root(backend, withheld[0]) != url:
        # The key is probably meant for the unapproved address, and must not go to the default one.
        return Choice(configured)
    if key_layer is login and url == default_url(backend):
        # Templates spell out the default, which says nothing against a login.
        configured = url = login.values[_URL]
    if key_layer is login and url != login.values[_URL]:
        warning = f"the kept key is for {login.values[_URL]}, but the configuration names {url}"
        return Choice(
            configured,
            warnings=[f"nothing is synced: {warning}; run `cogniz-hooks login`, or change api_url"],
        )
    if is_unencrypted(url) and not trust.is_approved((question := trust.plain_http_question(url))[1]):
        return Choice(configured, questions=[question])
    return Choice(
        configured,
        {
            "backend": backend,
            "url": url,
            "key": key_layer and key_pointer(key_layer),
            "key_origin": key_layer.origin if key_layer else "",
            "options": {},
            "uploads_turns": value("cogniz.upload") == "turns",
            "remote_wait": value("cogniz.remote_wait", Cogniz().remote_wait),
        },
    )
