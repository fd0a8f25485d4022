"""Requests to Cognee, with a key or with a password. The token that a password buys is never stored."""

from typing import Any

from cogniz_hooks.config.backends import USERNAME
from cogniz_hooks.sync.backends import replies
from cogniz_hooks.sync.backends.base import BadKey, Blocked, Site
from cogniz_hooks.sync.backends.http import Http, Reply

NAME = "Cognee"


class CogneeSession:
    def __init__(self, site: Site) -> None:
        self._username = site.options.get(USERNAME, "")
        self._secret = site.key
        self._token = ""
        headers = {"X-Api-Key": site.key} if site.key and not self._username else {}
        self._http = Http(site.url, headers, replies.MODEL_SECONDS)

    def call(self, method: str, path: str, **options: Any) -> Any:
        return self.checked(self.request(method, path, **options))

    def request(self, method: str, path: str, **options: Any) -> Reply:
        if not self._username:
            return self._http.request(method, path, **options)
        if self._token and (reply := self._with_token(method, path, options)).status != 401:
            return reply
        self._log_in()  # A token lasts an hour.
        return self._with_token(method, path, options)

    def checked(self, reply: Reply) -> Any:
        return replies.checked(reply, NAME, [self._secret, self._token])

    def close(self) -> None:
        self._http.close()

    def _with_token(self, method: str, path: str, options: dict[str, Any]) -> Reply:
        return self._http.request(method, path, headers={"Authorization": f"Bearer {self._token}"}, **options)

    def _log_in(self) -> None:
        reply = self._http.request(
            "POST", "/auth/login", data={"username": self._username, "password": self._secret}
        )
        if reply.status in (400, 401, 403, 422):
            raise BadKey(f"the password of {self._username} was refused; run `cogniz-hooks login`")
        token = replies.text_in(self.checked(reply), "access_token")
        if not (token and token.isascii() and token.isprintable()):
            raise Blocked(f"the answer is not that of a {NAME} server")
        self._token = token
