"""Decide which back ends a project talks to, and with which keys."""

from dataclasses import dataclass, field
from typing import Any

from cogniz_hooks.config import backends, ledger, trust
from cogniz_hooks.config.backends import BACKENDS, DEFAULT_BACKEND, NO_BACKEND, api_root, default_url
from cogniz_hooks.config.key_pointers import KeyPointer, point_to
from cogniz_hooks.config.paths import PERSONAL, in_home
from cogniz_hooks.config.schema import CognizSection
from cogniz_hooks.config.settings import FOLDER, GIT, IS_OWN_REMOTE, IS_PERSONAL, Connection
from cogniz_hooks.config.sources import ENVIRONMENT, Layer
from cogniz_hooks.system.errors import ConfigFault

_KEY, _URL, _BACKEND = "cogniz.api_key", "cogniz.api_url", "cogniz.backend"


@dataclass
class Choice:
    configured_backend: str
    configured_urls: dict[str, str]
    configured_scopes: dict[str, dict[str, str]]
    connection: Connection | None = None
    personal_connection: Connection | None = None
    questions: list[trust.Question] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def login_layer(store_id: str) -> Layer:
    return Layer(in_home(ledger.LOGINS), ledger.read(ledger.LOGINS).get(store_id, {}))


def keep_login(
    store_id: str, *, backend: str, url: str, key: str, options: dict[str, str], upload: str | None
) -> None:
    """With a user name among the options, `key` is a password."""
    login = {_BACKEND: backend, _URL: url}
    if backend != GIT:
        login[_KEY] = key
    for name, value in {**options, "upload": upload}.items():
        if value:
            login[f"cogniz.{name}"] = value
    with ledger.editing(ledger.LOGINS) as logins:
        logins[store_id] = login


def kept_scope(store_id: str, backend: str, url: str) -> dict[str, str]:
    """What an earlier login to the same server named."""
    kept = login_layer(store_id).values
    if (kept.get(_BACKEND), kept.get(_URL)) != (backend, url):
        return {}
    return {name: kept[f"cogniz.{name}"] for name in backends.SCOPES if f"cogniz.{name}" in kept}


def git_logins() -> dict[str, str]:
    """The remote of each store that is logged in to one."""
    logins = ledger.read(ledger.LOGINS)
    return {store_id: login[_URL] for store_id, login in logins.items() if login.get(_BACKEND) == GIT}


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
        self._backend_named = {login.origin: login.values.get(_BACKEND, "")}
        with_unapproved = {layer.origin: layer for layer in as_read}
        backend = ""
        for layer in reversed([*above, *below]):
            named_here = with_unapproved.get(layer.origin, layer).values.get(_BACKEND, NO_BACKEND)
            if named_here != NO_BACKEND:
                backend = named_here
            self._backend_named[layer.origin] = backend

    def highest(self, key: str, backend: str = "") -> Layer | None:
        """The highest source that sets the key, for that back end if one is given."""
        for layer in self.layers:
            if key in layer.values and (not backend or self.meant_for(layer, key) == backend):
                return layer
        return None

    def value(self, key: str, default: Any = None) -> Any:
        layer = self.highest(key)
        return layer.values[key] if layer else default

    def remote_wait(self) -> float:
        return float(self.value("cogniz.remote_wait", CognizSection().remote_wait))

    def withheld(self, key: str) -> str:
        """What a file of the project would set, were it approved."""
        in_use = {layer.origin for layer in self.layers if key in layer.values}
        for layer in self.as_read:
            if key in layer.values and layer.origin not in in_use:
                return str(layer.values[key])
        return ""

    def meant_for(self, layer: Layer, key: str) -> str:
        """The back end that a source's API key or URL belongs to."""
        if layer is self.login:
            evident = ""
        elif key == _KEY:
            evident = backends.issuer_of(layer.values[key])
        else:
            evident = backends.hosted_at(layer.values[key])
        return evident or self._backend_named[layer.origin] or DEFAULT_BACKEND

    def url(self, backend: str) -> str:
        layer = self.highest(_URL, backend)
        url: str = layer.values[_URL] if layer else ""
        # Templates spell out the default, which says nothing against a login.
        if self.highest(_KEY, backend) is self.login and api_root(backend, url) == default_url(backend):
            url = self.login.values[_URL]
        return url

    def options(self, backend: str, *, with_login: bool = True) -> dict[str, str]:
        options = {}
        for layer in reversed(self.layers):
            if self._backend_named[layer.origin] not in ("", backend):
                continue
            for name in BACKENDS[backend].options:
                if f"cogniz.{name}" in layer.values and (with_login or layer is not self.login):
                    options[name] = layer.values[f"cogniz.{name}"]
        if self.highest(_KEY, backend) is not self.login:
            options.pop(backends.USERNAME, None)
        return options


def choose_connection(above: list[Layer], login: Layer, below: list[Layer], as_read: list[Layer]) -> Choice:
    """`above` and `below` rank against the login. `as_read` is the project's files, approved or not."""
    sources = _Sources(above, login, below, as_read)
    choice = _choose(sources)
    personal = choose_for_the_personal_store().connection
    if not personal or sources.value(_BACKEND) == NO_BACKEND:
        return choice
    if choice.connection and choice.connection.url == personal.url:
        choice.connection = choice.connection._replace(uploads_turns=personal.uploads_turns)
        return choice
    choice.personal_connection = personal._replace(remote_wait=sources.remote_wait())
    if choice.connection:
        choice.connection = choice.connection._replace(is_for_the_team_only=True)
    return choice


def choose_for_the_personal_store() -> Choice:
    """Only `login --personal` sets its back end: no variable does, and no file of a project."""
    choice = _choose(_Sources([], login_layer(PERSONAL), [], []))
    if choice.connection:
        choice.connection = choice.connection._replace(is_personal=True, is_for_the_team_only=False)
    return choice


def _choose(sources: _Sources) -> Choice:
    urls = {name: sources.url(name) for name in BACKENDS}
    scopes = {name: sources.options(name, with_login=False) for name in BACKENDS}
    backend = sources.value(_BACKEND, DEFAULT_BACKEND if sources.highest(_KEY) else NO_BACKEND)
    if backend == NO_BACKEND:
        return Choice(DEFAULT_BACKEND, urls, scopes)
    choice = Choice(backend, urls, scopes)
    if backend == GIT:
        choice.connection = _git_connection(sources)
        if not choice.connection:
            choice.warnings.append("nothing is synced through git until `cogniz-hooks login --backend git`")
        return choice
    url = api_root(backend, urls[backend]) if urls[backend] else default_url(backend)
    if _awaits_approval(sources, backend, url):
        return choice
    if obstacle := _obstacle(sources, backend, url):
        choice.warnings.append(f"nothing is synced: {obstacle}")
    elif backends.is_unencrypted(url) and not trust.is_approved(trust.plain_http_question(url)):
        choice.questions.append(trust.plain_http_question(url))
    else:
        key_layer, options = sources.highest(_KEY, backend), sources.options(backend)
        choice.connection = Connection(
            backend=backend,
            url=backends.address_of(backend, url, options),
            key=key_pointer(key_layer) if key_layer else None,
            key_origin=key_layer.origin if key_layer else "",
            options=options,
            uploads_turns=sources.value("cogniz.upload") == "turns",
            remote_wait=sources.remote_wait(),
        )
    return choice


def _git_connection(sources: _Sources) -> Connection | None:
    """Git needs no key, so a login is the only sign that the user has agreed to a remote."""
    login = sources.login.values
    if login.get(_BACKEND) != GIT:
        return None
    names = (FOLDER, IS_OWN_REMOTE, IS_PERSONAL)
    options = {name: login[f"cogniz.{name}"] for name in names if f"cogniz.{name}" in login}
    return Connection(
        backend=GIT,
        url=backends.address_of(GIT, login[_URL], options),
        options=options,
        uploads_turns=login.get("cogniz.upload") == "turns",
        remote_wait=sources.remote_wait(),
        is_for_the_team_only=True,
    )


def _awaits_approval(sources: _Sources, backend: str, url: str) -> bool:
    """The key is then probably meant for the unapproved server, and must not go to the default one."""
    if not sources.highest(_BACKEND) and sources.withheld(_BACKEND) not in ("", backend):
        return True
    withheld_url = sources.withheld(_URL)
    return not sources.url(backend) and bool(withheld_url) and api_root(backend, withheld_url) != url


def _obstacle(sources: _Sources, backend: str, url: str) -> str:
    """Why nothing can be synced and how to mend that, or "" if all is well."""
    login, key_layer = sources.login, sources.highest(_KEY, backend)
    if not url:
        problem = f"no URL is set for {backend}"
        return f"{problem}; run `cogniz-hooks login --url URL`, or set api_url beside backend"
    if key_layer is login and url != login.values[_URL]:
        problem = f"the kept key is for {login.values[_URL]}, but the configuration names {url}"
        return f"{problem}; run `cogniz-hooks login`, or change api_url"
    is_key_kept = _KEY in login.values
    other_key = login if is_key_kept else sources.highest(_KEY)
    if other_key and not key_layer and (is_key_kept or not BACKENDS[backend].may_be_open):
        problem = f"the key in {other_key.origin} is for {sources.meant_for(other_key, _KEY)}, not {backend}"
        return f"{problem}; run `cogniz-hooks login`, or set the backend that you mean"
    is_a_guess = not sources.value(_BACKEND) and url == default_url(backend)
    if is_a_guess and key_layer and key_layer is not login and not backends.issuer_of(key_layer.values[_KEY]):
        problem = f"the key in {key_layer.origin} does not look like one of hosted Cogniz"
        return f"{problem}; run `cogniz-hooks login`, or set the backend that it is for"
    for name, value in sources.options(backend).items():
        if problem := backends.option_problem(backend, name, value):
            return f"for {backend}, {name} {problem}; change it"
    return ""
