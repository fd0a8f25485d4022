"""An HTTP client that is bounded in time and size, and takes its key nowhere but to its own URL."""

import json
import ssl
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any

import httpx
from socksio import SOCKSError

from cogniz_hooks import __version__
from cogniz_hooks.sync.backends.base import RemoteFault, Unreachable
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.network import proxy_for, tls_context

CONNECT_SECONDS, REPLY_SECONDS = 4, 10
MAX_REPLY_BYTES = 32_000_000


@dataclass
class HttpReply:
    status: int
    headers: httpx.Headers
    text: str
    data: Any  # None unless the body is JSON.

    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait, if it says."""
        value = self.headers.get("Retry-After", "")
        try:
            if value.isdigit():
                return int(value)
            return parsedate_to_datetime(value).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None


class Http:
    def __init__(self, url: str, headers: dict[str, str], patience: float = REPLY_SECONDS) -> None:
        self.requests_made = 0
        self._url = url
        self._patience = patience
        self._is_connecting = False
        try:
            proxy = proxy_for(url)
            trusted = tls_context(url)
            route = proxy.for_httpx() if proxy else None
        except Fault as bad_setting:
            raise Unreachable(str(bad_setting)) from None
        self._destination = f"{url} through {proxy}" if proxy else url
        self._client = httpx.Client(
            headers={"User-Agent": f"cogniz-hooks/{__version__}", "Accept": "application/json", **headers},
            follow_redirects=False,
            trust_env=False,
            proxy=route,
            verify=trusted,
        )

    def request(
        self, method: str, path: str, *, patience: float = 0, enough: int = 0, **options: Any
    ) -> HttpReply:
        """Reading stops once the body is longer than `enough` bytes, if that is given."""
        patience = patience or self._patience
        options["timeout"] = httpx.Timeout(patience, connect=CONNECT_SECONDS)
        options["extensions"] = {"trace": self._follow_progress}
        deadline = time.monotonic() + 3 * patience
        body = bytearray()
        self.requests_made += 1
        self._is_connecting = False
        try:
            with self._client.stream(method, self._url + path, **options) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if 0 < enough < len(body):
                        break
                    if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise RemoteFault(f"the reply from {self._destination} does not end")
        except (httpx.HTTPError, SOCKSError) as error:
            raise self._fault_for(error, patience) from None
        if response.status_code == 407:
            raise Unreachable(f"cannot connect to {self._destination} (407 Proxy Authentication Required)")
        if 300 <= response.status_code < 400:
            raise RemoteFault(f"{self._url} redirects, which a key never follows; set the final address")
        text = body.decode("utf-8-sig", "replace")
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            data = None
        return HttpReply(response.status_code, response.headers, text, data)

    def close(self) -> None:
        self._client.close()

    def _follow_progress(self, event: str, details: dict[str, Any]) -> None:
        """httpcore calls this at each step. Until the request itself goes out, a failure has no effect."""
        if event.endswith("connect_tcp.started"):
            self._is_connecting = True
        elif event.endswith("send_request_headers.started"):
            self._is_connecting = details["request"].method == b"CONNECT"
        elif event.endswith("setup_socks5_connection.started"):
            # httpcore reads the SOCKS handshake with no timeout, so a silent proxy would hang us.
            stream = details["stream"]
            stream.read = partial(stream.read, timeout=REPLY_SECONDS)

    def _fault_for(self, error: Exception, patience: float) -> RemoteFault:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        if cause:
            return Unreachable(_describe_bad_certificate(self._destination, cause))
        if isinstance(error, SOCKSError):
            return Unreachable(f"cannot connect to {self._destination} (it gave no SOCKS5 answer)")
        if self._is_connecting:
            return Unreachable(f"cannot connect to {self._destination} ({error})")
        if isinstance(error, httpx.TimeoutException):
            return RemoteFault(f"{self._destination} did not answer within {patience} s")
        return RemoteFault(f"the connection to {self._destination} broke ({type(error).__name__})")


def _describe_bad_certificate(destination: str, error: BaseException) -> str:
    reason = str(getattr(error, "verify_message", error)).rstrip(".")
    if "mismatch" in reason:
        fix = "use the name that it was issued for"
    elif "expired" in reason or "not yet valid" in reason:
        fix = "check this machine's clock, or have it renewed"
    else:
        fix = "add its CA to the system's store, or name the CA's PEM file in SSL_CERT_FILE"
    return f"the certificate of {destination} is not trusted ({reason}); {fix}"
