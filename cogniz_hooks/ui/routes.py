"""Which function answers which path, and the one place where their failures become a status and a line."""

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from cogniz_hooks.store.database import explain
from cogniz_hooks.system.errors import Fault, StoreFault
from cogniz_hooks.ui import history, injections, inputs, memories, overview, rules, uploads
from cogniz_hooks.ui.guard import STATIC
from cogniz_hooks.ui.stores import NotFound, OpenProject, Stores

Given = TypeVar("Given", bound=inputs.InProject)

_FILES = Path(__file__).with_name("static")
# Stated here because a system's own table can call a script plain text, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def application(stores: Stores) -> Starlette:
    def route(
        method: str, name: str, model: type[Given], answer: Callable[[OpenProject, Given], object]
    ) -> Route:
        def in_one_thread(given: Given) -> Response:
            with stores.opened(given.project) as project:
                return JSONResponse(answer(project, given))

        async def endpoint(request: Request) -> Response:
            if method == "POST":
                given = model.model_validate_json(await request.body())
            else:
                given = model.model_validate(dict(request.query_params))
            return await run_in_threadpool(in_one_thread, given)

        return Route(f"/api/{name}", endpoint, methods=[method])

    routes = [
        _file("/", _FILES / "index.html"),
        Route("/api/projects", lambda request: JSONResponse(stores.listing())),
        route("GET", "overview", inputs.InProject, overview.overview),
        route("GET", "status", inputs.InProject, overview.status),
        route("GET", "period", inputs.Filters, memories.period),
        route("GET", "sessions", inputs.SessionsPage, history.sessions),
        route("GET", "file", inputs.FileHistory, history.file_history),
        route("GET", "rules", inputs.InProject, rules.listing),
        route("GET", "activity", inputs.Days, overview.activity),
        route("GET", "timeline", inputs.Timeline, memories.timeline),
        route("GET", "search", inputs.Search, memories.search),
        route("GET", "memory", inputs.OneMemory, memories.with_corrections),
        route("GET", "injections", inputs.InjectionsPage, injections.injections),
        route("GET", "sync", inputs.InProject, uploads.state),
        route("GET", "backlog", inputs.Backlog, uploads.backlog),
        route("GET", "held", inputs.TimelinePage, uploads.held),
        route("POST", "correct", inputs.Correction, memories.correct),
        route("POST", "share", inputs.OneMemory, memories.share),
        route("POST", "forget", inputs.OneMemory, memories.forget),
        route("POST", "accept-rule", inputs.OneMemory, rules.accept),
        route("POST", "save-rule", inputs.RuleDraft, rules.save),
        route("POST", "reject-rule", inputs.OneMemory, rules.reject),
    ]
    for path in _FILES.rglob("*"):
        if path.suffix in _MEDIA_TYPES and path.name != "index.html":
            routes.append(_file(f"{STATIC}/{path.relative_to(_FILES).as_posix()}", path))
    expected = (ValidationError, Fault, sqlite3.Error, OSError, ClientDisconnect)
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(expected, _explained))


def _file(url_path: str, path: Path) -> Route:
    return Route(url_path, lambda request: Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix]))


def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return PlainTextResponse(": ".join([*map(str, first["loc"]), first["msg"]]), 400)
    if isinstance(error, sqlite3.Error | OSError):
        return PlainTextResponse(f"{explain(error)}. Run `cogniz-hooks doctor`", 503)
    if isinstance(error, NotFound):
        return PlainTextResponse(str(error), 404)
    return PlainTextResponse(str(error), 503 if isinstance(error, StoreFault) else 409)
