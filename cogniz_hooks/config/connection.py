"""Decide which back end a project talks to, and with which key."""

from dataclasses import dataclass, field
from typing import Any

from cogniz_hooks.config import backends, ledger, trust
from cogniz_hooks.config.backends import BACKENDS, DEFAULT_BACKEND, NO_BACKEND, api_root, default_url
from cogniz_hooks.config.keys import KeyPointer, point_to
from cogniz_hooks.config.paths import in_home
from cogniz_hooks.config.schema import Cogniz
from cogniz_hooks.config.sources import ENVIRONMENT, Layer
from cogniz_hooks.system.errors import ConfigFault

_KEY, _URL, _BACKEND = "cogniz.api_key", "cogniz.api_url", "cogniz.backend"


@dataclass
class Choice:
    configured_backend: str
    configured_urls: dict[str, str]
    configured_scopes: dict[str, dict[str, str]]
    connection: dict[str, Any] | None = None
    questions: list[trust.Question] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def login_layer(store_id: str) -> Layer:
    return Layer(in_home(ledger.LOGINS), ledger.read(ledger.LOGINS).get(store_id, {}))


def keep_login(
    store_id: str, *, backend: str, url: str, key: str, options: dict[str, str], upload: str | None
) -> None:
    """With a user name among the options, `key` is a password."""
    with ledger.editing(ledger.LOGINS) as logins:
        settings = {f"cogniz.{name}": value for name, value in {**options, "upload": upload}.items() if value}
        logins[store_id] = {_BACKEND: backend, _URL: url, _KEY: key} | settings


def kept_scope(store_id: str, backend: str, url: str) -> dict[str, str]:
    """What an earlier login to the same server named."""
    kept = login_layer(store_id).values
    if (kept.get(_BACKEND), kept.get(_URL)) != (backend, url):
        return {}
    return {name: kept[f"cogniz.{name}"] for name in backends.SCOPES if f"cogniz.{name}" in kept}


def drop_login(store_id: str) -> bool:
    with ledger.editing(ledger.LOGINS) as logins:
        return logins.pop(store_id, None) is not None


def key_pointer(layer: Layer) -> KeyPointer:
    try:
        return point_to(layer.values[_KEY], "" if layer.origin == ENVIRONMENT else layer.origin)
    except ValueError:
        raise ConfigFault(f"{layer.origin}: {_KEY}: write the key without escapes") from None


class _Sources:
    """What a source sets is meant for the back end that it names, or else that a source below it names.

    So choosing a back end for one project never hands it the key or URL of another.
    """

    def __init__(self, above: list[Layer], login: Layer, below: list[Layer], as_read: list[Layer]) -> None:
        self.login = login
        self.as_read = as_read
        self.layers = [*above, login, *below]
        self._named = {login.origin: login.values.get(_BACKEND, "")}
        unvetted, named = {layer.origin: layer for layer in as_read}, ""
        for layer in reversed([*above, *below]):
            own = unvetted.get(layer.origin, layer).values.get(_BACKEND, NO_BACKEND)
            named = self._named[layer.origin] = named if own == NO_BACKEND else own

    def value(self, key: str, default: Any = None) -> Any:
        return next((layer.values[key] for layer in self.layers if key in layer.values), default)

    def owner(self, layer: Layer, key: str) -> str:
        tell = backends.issuer_of if key == _KEY else backends.hosted_at
        evident = "" if layer is self.login else tell(layer.values[key])
        return evident or self._named[layer.origin] or DEFAULT_BACKEND

    def holder(self, key: str, backend: str) -> Layer | None:
        return next(
            (each for each in self.layers if key in each.values and self.owner(each, key) == backend), None
        )

    def url(self, backend: str) -> str:
        url: str = layer.values[_URL] if (layer := self.holder(_URL, backend)) else ""
        # Templates spell out the default, which says nothing against a login.
        if self.holder(_KEY, backend) is self.login and api_root(backend, url) == default_url(backend):
            url = self.login.values[_URL]
        return url

    def options(self, backend: str, *, with_login: bool = True) -> dict[str, str]:
        options = {
            name: layer.values[f"cogniz.{name}"]
            for layer in reversed(self.layers)
            if with_login or layer is not self.login
            for name in BACKENDS[backend].options
            if f"cogniz.{name}" in layer.values and self._named[layer.origin] in ("", backend)
        }
        if self.holder(_KEY, backend) is not self.login:
            options.pop(backends.USERNAME, None)
        return options


def choose_connection(above: list[Layer], login: Layer, below: list[Layer], as_read: list[Layer]) -> Choice:
    """`as_read` is the project's files before anything unapproved was withheld."""
    sources = _Sources(above, login, below, as_read)
    backend = sources.value(_BACKEND, NO_BACKEND if sources.value(_KEY) is None else DEFAULT_BACKEND)
    urls = {name: sources.url(name) for name in BACKENDS}
    scopes = {name: sources.options(name, with_login=False) for name in BACKENDS}
    choice = Choice(DEFAULT_BACKEND if backend == NO_BACKEND else backend, urls, scopes)
    if backend == NO_BACKEND:
        return choice
    url = api_root(backend, urls[backend]) if urls[backend] else default_url(backend)
    if _awaits_approval(sources, backend, url):
        return choice
    if obstacle := _obstacle(sources, backend, url):
        choice.warnings.append(f"nothing is synced: {obstacle}")
    elif backends.is_unencrypted(url) and not trust.is_approved(trust.plain_http_question(url)[1]):
        choice.questions.append(trust.plain_http_question(url))
    else:
        key_layer, options = sources.holder(_KEY, backend), sources.options(backend)
        choice.connection = {
            "backend": backend,
            "url": backends.address_of(backend, url, options),
            "key": key_layer and key_pointer(key_layer),
            "key_origin": key_layer.origin if key_layer else "",
            "options": options,
            "uploads_turns": sources.value("cogniz.upload") == "turns",
            "remote_wait": sources.value("cogniz.remote_wait", Cogniz().remote_wait),
        }
    return choice


def _awaits_approval(sources: _Sources, backend: str, url: str) -> bool:
    """The key is then probably meant for the unapproved server, and must not go to the default one."""

    def withheld(key: str) -> str:
        in_use = {layer.origin for layer in sources.layers if key in layer.values}
        unused = (layer for layer in sources.as_read if layer.origin not in in_use)
        return next((layer.values[key] for layer in unused if key in layer.values), "")

    if not sources.value(_BACKEND) and withheld(_BACKEND) not in ("", backend):
        return True
    return not sources.url(backend) and bool(withheld(_URL)) and api_root(backend, withheld(_URL)) != url


def _obstacle(sources: _Sources, backend: str, url: str) -> str:
    """A problem, a semicolon, and its fix."""
    login, key_layer = sources.login, sources.holder(_KEY, backend)
    if not url:
        return (
            f"no URL is set for {backend}; run `cogniz-hooks login --url URL`, or set api_url beside backend"
        )
    if key_layer is login and url != login.values[_URL]:
        problem = f"the kept key is for {login.values[_URL]}, but the configuration names {url}"
        return f"{problem}; run `cogniz-hooks login`, or change api_url"
    other = next((layer for layer in sources.layers if _KEY in layer.values), None)
    if other and not key_layer and (login.values or not BACKENDS[backend].may_be_open):
        other = login if login.values else other
        problem = f"the key in {other.origin} is for {sources.owner(other, _KEY)}, not {backend}"
        return f"{problem}; run `cogniz-hooks login`, or set the backend that you mean"
    is_a_guess = not sources.value(_BACKEND) and url == default_url(backend)
    if is_a_guess and key_layer and key_layer is not login and not backends.issuer_of(key_layer.values[_KEY]):
        problem = f"the key in {key_layer.origin} does not look like one of hosted Cogniz"
        return f"{problem}; run `cogniz-hooks login`, or set the backend that it is for"
    for name, value in sources.options(backend).items():
        if problem := backends.option_problem(backend, name, value):
            return f"for {backend}, {name} {problem}; change it"
    return ""
