"""Keep other users and other web sites out, and tell the browser to trust and keep nothing."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
# Scripts and styles are the same for everyone, and a browser cannot send a token for them.
STATIC = "/static"
# Room for the longest memory, however it is encoded.
MAX_BODY_BYTES = 600_000

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "trusted-types 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, application: ASGIApp, port: int, token: str, ticket: str) -> None:
        """The ticket can be exchanged for the token, once."""
        self._application = application
        self._token = token
        self._ticket = ticket
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {LOOPBACK + suffix, "localhost" + suffix}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._own_answer(Request(scope)) or self._application
        await answer(scope, receive, send_with_headers)

    def _own_answer(self, request: Request) -> Response | None:
        """None for a request that may go on to the application."""
        headers = request.headers
        host = headers.get("host", "").lower()
        if host not in self._hosts:
            return PlainTextResponse(f"This page answers only as {' or '.join(sorted(self._hosts))}.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This page answers no other site.", 403)
        if self._ticket and _is_same(request.query_params.get("ticket", ""), self._ticket):
            self._ticket = ""
            return RedirectResponse(f"/?token={self._token}", 303)
        if not request.scope["path"].startswith(f"{STATIC}/") and not self._has_token(request):
            return PlainTextResponse("Open the whole address that `cogniz-hooks ui` printed last.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("A request must state its length.", 411)
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse(f"A request may hold {MAX_BODY_BYTES:,} bytes at most.", 413)
        return None

    def _has_token(self, request: Request) -> bool:
        # Not a cookie, which would go to every port of this host.
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        return _is_same(bearer or request.query_params.get("token", ""), self._token)


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
