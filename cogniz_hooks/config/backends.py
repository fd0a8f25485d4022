"""The back ends that can be configured, and their addresses. Their clients are in sync/backends/."""

import re
from collections.abc import Mapping
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

from cogniz_hooks.config.settings import GIT, IS_OWN_REMOTE

NO_BACKEND = "none"
DEFAULT_BACKEND = "cogniz"
MEM0_PLATFORM_KEY_PREFIX = "m0-"
# The settings that name a part of a service. The last goes with a password, so only `login` sets it.
SCOPES, USERNAME = ("user_id", "agent_id", "dataset"), "username"


class OptionFormat(NamedTuple):
    pattern: str
    in_words: str


class BackendKind(NamedTuple):
    client: str  # The class that speaks to it, as `module:name`.
    api_path: str = ""
    default_url: str = ""
    hosted_url: str = ""  # Of its makers' own service, which is the default only if `default_url` says so.
    key_prefixes: tuple[str, ...] = ()  # Of the keys that it issues.
    may_be_open: bool = True  # It can be run without keys.
    options: Mapping[str, OptionFormat] = {}


_MEM0_ID = OptionFormat(r"(?!\*$)\S+", "must hold no spaces, and not be the wildcard *")

BACKENDS = {
    "cogniz": BackendKind(
        "cogniz_hooks.sync.backends.cogniz:Cogniz",
        api_path="/wp-json/memory/v1",
        default_url="https://cogniz.online/wp-json/memory/v1",
        hosted_url="https://cogniz.online",
        key_prefixes=("mp_",),
        may_be_open=False,
    ),
    "mem0": BackendKind(
        "cogniz_hooks.sync.backends.mem0:Mem0",
        hosted_url="https://api.mem0.ai",
        key_prefixes=("m0sk_", MEM0_PLATFORM_KEY_PREFIX),
        options={"user_id": _MEM0_ID, "agent_id": _MEM0_ID},
    ),
    "mnemo": BackendKind(
        "cogniz_hooks.sync.backends.mnemo:Mnemo",
        options={
            "agent_id": OptionFormat(r"[A-Za-z0-9_-]{1,64}", "must be at most 64 letters, digits, _ or -")
        },
    ),
    "cognee": BackendKind(
        "cogniz_hooks.sync.backends.cognee:Cognee",
        api_path="/api/v1",
        options={
            "dataset": OptionFormat(r"[^\s.]+", "must hold no spaces or dots"),
            USERNAME: OptionFormat(r"\S+", "must hold no spaces"),
        },
    ),
    GIT: BackendKind("cogniz_hooks.sync.backends.git:Git"),
}


def default_url(backend: str) -> str:
    return BACKENDS[backend].default_url


def issuer_of(key: str) -> str:
    """The back end that a key evidently belongs to, if any."""
    for name, kind in BACKENDS.items():
        if key.startswith(kind.key_prefixes):
            return name
    return ""


def hosted_at(url: str) -> str:
    """The back end whose own hosted service is on that host, if any."""
    host = (urlsplit(url).hostname or "").removeprefix("www.").rstrip(".")
    for name, kind in BACKENDS.items():
        if host == urlsplit(kind.hosted_url).hostname:
            return name
    return ""


def option_problem(backend: str, name: str, value: str) -> str:
    """What is wrong with the value, or ""."""
    wanted = BACKENDS[backend].options.get(name)
    if not wanted:
        return f"is not a setting of {backend}"
    if not value.isprintable() or not re.fullmatch(wanted.pattern, value):
        return wanted.in_words
    return ""


def address_of(backend: str, url: str, options: Mapping[str, str]) -> str:
    """What the store knows a destination by. Another user, agent or dataset is another destination."""
    if backend == DEFAULT_BACKEND:
        return url
    settings = [
        f"{name}={quote(value, safe='@')}" for name, value in sorted(options.items()) if name != IS_OWN_REMOTE
    ]
    return f"{url}#{','.join([backend, *settings])}"


def parked_address(address: str, what: str, name: str) -> str:
    """Where the store keeps the state of an account or project that it has left at this address."""
    if "#" not in address:
        address += f"#{DEFAULT_BACKEND}"
    return f"{address},{what}={name}"


def url_in(address: str) -> str:
    return address.partition("#")[0]


def backend_in(address: str) -> str:
    return address.partition("#")[2].partition(",")[0] or DEFAULT_BACKEND


def options_in(address: str) -> dict[str, str]:
    return dict(parse_qsl(address.partition("#")[2], separator=","))


def shown_address(address: str) -> str:
    """A git remote is shown as the user knows it."""
    return url_in(address) if backend_in(address) == GIT else address


def api_root(backend: str, url: str) -> str:
    """People give the bare site, or any first part of the API's path. Another path is kept as it is."""
    url, api_path = url_in(url).rstrip("/"), BACKENDS[backend].api_path
    steps = api_path.split("/")
    for length in range(len(steps), 1, -1):
        if url.endswith(given := "/".join(steps[:length])):
            return url.removesuffix(given) + api_path
    last_step = urlsplit(url).path.rpartition("/")[2]
    if re.fullmatch(r"v\d+", last_step):
        return url
    return url + api_path


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_unencrypted(url: str) -> bool:
    return url.lower().startswith("http:") and not is_loopback(url)
