"""What a request passes before its route: the key, then the rate, then the size of its body."""

import json
import time
from collections.abc import AsyncGenerator, Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from cogniz_hooks.team_server import API_ROOT, keys, limits
from cogniz_hooks.team_server.database import Database
from cogniz_hooks.team_server.problems import TOO_LARGE, Problem
from cogniz_hooks.team_server.rate import RateLimit
from cogniz_hooks.team_server.replies import Failure

_bearer = HTTPBearer(auto_error=False, description="A key from `cogniz-hooks keys create`.")


@dataclass(frozen=True)
class Visit:
    database: Database
    key: keys.Key

    @property
    def user(self) -> str:
        return self.key.user

    def require(self, project_id: str) -> None:
        if not self.key.reaches(project_id):
            raise Problem(403, "project_forbidden", f"This key does not reach the project {project_id}.")


async def _visit(request: Request) -> Visit:
    return Visit(request.app.state.database, request.state.key)


Admitted = Annotated[Visit, Depends(_visit)]


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(
        prefix=API_ROOT,
        tags=[tag],
        route_class=_GuardedRoute,
        dependencies=[Depends(_bearer)],
        responses={
            "4XX": {"model": Failure, "description": "Refused"},
            503: {"model": Failure, "description": "The database is unavailable"},
        },
    )


class _GuardedRoute(APIRoute):
    """FastAPI reads a body before it runs dependencies, and a stranger's body should not be read at all."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            request.state.key = key = await _proved_key(request)
            _count(request.app.state.rate_limit, key)
            return await handle(_BoundedRequest(request.scope, request.receive))

        return guarded


class _BoundedRequest(Request):
    async def stream(self) -> AsyncGenerator[bytes, None]:
        _check_size(int(self.headers.get("content-length", 0)))
        size = 0
        async for chunk in super().stream():
            size += len(chunk)
            _check_size(size)
            yield chunk

    async def json(self) -> Any:
        try:
            return json.loads(await self.body())
        except (ValueError, RecursionError):
            raise Problem(400, "rest_invalid_json", "The body is not JSON that can be read.") from None


async def _proved_key(request: Request) -> keys.Key:
    challenge = {"WWW-Authenticate": "Bearer"}
    if not (given := await _bearer(request)):
        raise Problem(401, "missing_api_key", "Send a key as `Authorization: Bearer mp_...`.", challenge)
    if not (key := await run_in_threadpool(keys.proved_by, request.app.state.database, given.credentials)):
        raise Problem(401, "invalid_api_key", "This key is unknown or revoked.", challenge)
    return key


def _count(limit: RateLimit, key: keys.Key) -> None:
    if wait := limit.seconds_to_wait(key.id, time.monotonic()):
        message = f"A key may make {limit.per_minute:,} requests a minute. Try again in {wait} s."
        raise Problem(429, "rate_limited", message, {"Retry-After": str(wait)})


def _check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        limit = f"{limits.BODY_BYTES >> 20} MB ({limits.BODY_BYTES:,} bytes)"
        raise Problem(413, TOO_LARGE, f"A request's body may be at most {limit}.")
