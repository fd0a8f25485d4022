"""Which proxy leads to a URL, and which certificates are trusted. A hook never imports this."""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx
import truststore

from cogniz_hooks.system.errors import Fault

_SCHEMES = ("http", "https", "socks5", "socks5h")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Proxy(NamedTuple):
    url: httpx.URL
    setting: str  # The variable that names it.

    def __str__(self) -> str:
        """For messages, so without the user name and password."""
        return f"the proxy {self.url.scheme}://{self.url.netloc.decode()} in {self.setting}"

    def for_httpx(self) -> httpx.Proxy:
        if self.url.scheme == "https":
            return httpx.Proxy(self.url, ssl_context=tls_context(str(self.url)))
        return httpx.Proxy(self.url)


def tls_context(url: str) -> ssl.SSLContext:
    """Trusts the system's store, and for an https URL what SSL_CERT_FILE and SSL_CERT_DIR hold."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if urlsplit(url).scheme != "https":
        return context
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(file)
        except OSError:
            raise Fault(f"SSL_CERT_FILE names {file}, which is no readable PEM file; mend it") from None
    elif not ssl.get_default_verify_paths().cafile:  # A slim container has no store of its own.
        context.load_verify_locations(certifi.where())
    # Each file is loaded, since OpenSSL by itself finds only those that are named by their hash.
    for folder in filter(os.path.isdir, os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)):
        for path in filter(Path.is_file, Path(folder).glob("*")):
            with suppress(OSError):
                context.load_verify_locations(path)
    return context


@contextmanager
def plain_proxy_settings(url: str) -> Iterator[None]:
    """For a library that reads the proxy variables itself: meanwhile they hold only our choice for `url`."""
    proxy = proxy_for(url)
    originals = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    for name in originals:
        del os.environ[name]
    name, value = ("all_proxy", str(proxy.url)) if proxy else ("no_proxy", "*")
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update(originals)


def proxy_for(url: str) -> Proxy | None:
    """None for a direct connection. Raises a Fault if the setting that applies cannot be used.

    httpx's own choice fails on `socks://`, and on ranges in NO_PROXY.
    """
    target = urlsplit(url)
    host = (target.hostname or "").rstrip(".")
    # A proxy would carry the key of a server on this machine off it, perhaps in the clear.
    if _is_this_machine(host) or (target.scheme == "http" and host.endswith(".localhost")):
        return None
    settings = getproxies()
    kind = target.scheme if target.scheme in settings else "all"
    value = settings.get(kind, "").strip()
    port = target.port or _DEFAULT_PORTS[target.scheme]
    exemptions = settings.get("no", "").lower().replace(",", " ").split()
    if not value or any(_exempts(entry, host, port) for entry in exemptions):
        return None
    for variable in (f"{kind}_proxy", f"{kind.upper()}_PROXY"):
        if os.environ.get(variable):
            return _parse(value, variable)
    # macOS and Windows also keep a proxy in their own settings, with its own exemptions.
    if proxy_bypass(host):
        return None
    return _parse(value, "the system's settings")


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _exempts(entry: str, host: str, port: int) -> bool:
    """An entry of NO_PROXY is a domain, a wildcard, an address or a range, with or without a port."""
    entry = entry.rpartition("://")[2].rstrip("/")
    if with_port := re.fullmatch(r"(\[.*\]|[^:]*):([0-9]{1,5})", entry):
        if int(with_port[2]) != port:
            return False
        entry = with_port[1]
    entry = entry.replace("[", "").replace("]", "")
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        domain = entry.removeprefix("*.").strip(".")
        return fnmatchcase(host, domain) or host.endswith(f".{domain}")


def _parse(value: str, setting: str) -> Proxy:
    scheme, _, address = value.rpartition("://")
    scheme = scheme.lower() or "http"
    if scheme == "socks":  # As GNOME writes it.
        scheme = "socks5"
    if scheme not in _SCHEMES or not _is_an_address(address):
        # The value is not shown, as it may hold a password.
        raise Fault(
            f"the proxy in {setting} cannot be used; write it as http://HOST:PORT, https://HOST:PORT or "
            "socks5://HOST:PORT, with any password percent-encoded"
        )
    return Proxy(httpx.URL(f"{scheme}://{address}"), setting)


def _is_an_address(address: str) -> bool:
    try:
        url = httpx.URL(f"http://{address}")
        url.host.encode("idna")
    except (httpx.InvalidURL, ValueError):
        return False
    # A slash or the like in a password ends the host early, and leaves the @ behind it.
    is_cut_short = "@" in url.raw_path.decode() + url.fragment
    return bool(url.host) and 0 <= (url.port or 0) <= 65535 and not is_cut_short
