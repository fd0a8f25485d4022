"""Put the routes together, and serve them with uvicorn."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from cogniz_hooks import __version__
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.team_server import API_ROOT, cogniz_routes, docs_page, replies, sync_routes
from cogniz_hooks.team_server.access import RateLimit
from cogniz_hooks.team_server.database import Database
from cogniz_hooks.team_server.errors import add_error_handlers
from cogniz_hooks.team_server.tables import ProjectRow


def build(database: Database, requests_a_minute: int) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        database.erase_traces()  # The last run may have been killed just after a deletion.
        yield
        database.close()  # After a signal, uvicorn ends the process without returning.

    app = FastAPI(
        title="cogniz-hooks team server",
        description="All routes but `/health` need `Authorization: Bearer KEY`.",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,  # Else deleting an empty id would lead to the route that deletes everything.
    )
    app.state.database = database
    app.state.rate_limit = RateLimit(requests_a_minute)
    app.include_router(cogniz_routes.router)
    app.include_router(sync_routes.router)
    add_error_handlers(app)

    @app.get(f"{API_ROOT}/health", include_in_schema=False)
    @app.get("/health")
    def health() -> replies.Health:
        """Answers 503 while the database cannot be read."""
        with database.reading() as session:
            session.execute(select(ProjectRow.number).limit(1))
        return replies.Health()

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        return HTMLResponse(docs_page.render(app.openapi()))

    return app


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise Fault(f"cannot listen on {host} port {port}: {cause}; see --host and --port") from None
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # It would record what people search for.
        timeout_keep_alive=130,  # Longer than proxies keep an idle connection, so none reuses a closing one.
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
    uvicorn.Server(config).run([listener])
