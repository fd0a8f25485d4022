"""An HTTP client that is bounded in time and size, and takes its key nowhere but to its own URL."""

import json
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from cogniz_hooks import __version__
from cogniz_hooks.config.backends import is_loopback
from cogniz_hooks.sync.backends.base import RemoteFault, Unreachable

CONNECT_SECONDS, REPLY_SECONDS = 4, 10
MAX_REPLY_BYTES = 32_000_000


@dataclass
class Reply:
    status: int
    headers: httpx.Headers
    text: str
    data: Any  # None unless the body is JSON.

    def retry_after(self) -> float | None:
        value = self.headers.get("Retry-After", "")
        try:
            return int(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError:
            return None


class Http:
    def __init__(self, url: str, headers: dict[str, str], patience: float = REPLY_SECONDS) -> None:
        self._url = url
        self._patience = patience
        self.requests_made = 0
        self._client = httpx.Client(
            headers={"User-Agent": f"cogniz-hooks/{__version__}", "Accept": "application/json", **headers},
            follow_redirects=False,
            # A proxy would carry a loopback key off this machine in the clear.
            trust_env=not is_loopback(url),
        )

    def request(
        self, method: str, path: str, *, patience: float = 0, enough: int = 0, **options: Any
    ) -> Reply:
        """Reading stops once the body is longer than `enough` bytes, if that is given."""
        patience = patience or self._patience
        options["timeout"] = httpx.Timeout(patience, connect=CONNECT_SECONDS)
        deadline = time.monotonic() + 3 * patience
        body = bytearray()
        self.requests_made += 1
        try:
            with self._client.stream(method, self._url + path, **options) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if 0 < enough < len(body):
                        break
                    if len(body) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise RemoteFault(f"the reply from {self._url} does not end")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise Unreachable(f"cannot connect to {self._url} ({error})") from None
        except httpx.TimeoutException:
            raise RemoteFault(f"{self._url} did not answer within {patience} s") from None
        except httpx.HTTPError as error:
            raise RemoteFault(f"the connection to {self._url} broke ({type(error).__name__})") from None
        if 300 <= response.status_code < 400:
            raise RemoteFault(f"{self._url} redirects, which a key never follows; set the final address")
        text = body.decode("utf-8-sig", "replace")
        return Reply(response.status_code, response.headers, text, _parsed(text))

    def close(self) -> None:
        self._client.close()


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
