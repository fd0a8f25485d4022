"""Listen on loopback, under an address that holds a new token."""

import os
import secrets
import socket

import uvicorn

from cogniz_hooks.system.errors import Fault
from cogniz_hooks.ui.guard import LOOPBACK, Guard
from cogniz_hooks.ui.routes import application
from cogniz_hooks.ui.stores import Stores

_SECONDS_TO_FINISH = 5


class PageServer:
    """Connections are queued from the moment it is made, so its address can be given out at once."""

    def __init__(self, directory: str, port: int) -> None:
        stores = Stores(directory)
        token, ticket = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        self._listener = _listen(port)
        port = self._listener.getsockname()[1]
        self._application = Guard(application(stores), port, token, ticket)
        self.url = f"http://{LOOPBACK}:{port}/?token={token}"
        # For a browser's command line, which other users can read for as long as it runs.
        self.one_time_url = f"http://{LOOPBACK}:{port}/?ticket={ticket}"

    def serve(self) -> None:
        """Until a signal ends it."""
        config = uvicorn.Config(
            self._application,
            log_level="error",
            access_log=False,  # It would hold the token and every search.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        uvicorn.Server(config).run([self._listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise Fault(f"cannot listen on port {port}: {cause}; give another --port, or none") from error
    # Or each reply's body would wait 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
