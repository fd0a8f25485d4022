"""The checks that a request passes before its route: its key, the key's rate, and the size of its body."""

import json
import math
import time
from collections.abc import AsyncGenerator, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from cogniz_hooks.team_server import API_ROOT, keys, limits
from cogniz_hooks.team_server.database import Database
from cogniz_hooks.team_server.errors import TOO_LARGE, ApiError
from cogniz_hooks.team_server.replies import Failure
from cogniz_hooks.team_server.tables import Key

_bearer = HTTPBearer(auto_error=False, description="A key from `cogniz-hooks keys create`.")


@dataclass(frozen=True)
class Caller:
    """Who sent a request, and the database that answers it."""

    user: str
    key: Key
    database: Database

    def require_project(self, project_id: str) -> None:
        if not self.key.reaches(project_id):
            raise ApiError(403, "project_forbidden", f"This key does not reach the project {project_id}.")


@dataclass
class RateLimit:
    """A token bucket for each key, which holds a minute's requests."""

    per_minute: int
    _buckets: dict[str, tuple[float, float]] = field(default_factory=dict)

    def seconds_to_wait(self, key_id: str, now: float) -> int:
        """Return how long the key must wait. If it need not, count the request and return zero."""
        per_second = self.per_minute / 60
        left, counted_at = self._buckets.get(key_id, (self.per_minute, now))
        left = min(self.per_minute, left + (now - counted_at) * per_second)
        if left < 1:
            return math.ceil((1 - left) / per_second)
        self._buckets[key_id] = (left - 1, now)
        return 0


async def _caller_of(request: Request) -> Caller:
    return Caller(request.state.key.user, request.state.key, request.app.state.database)


Authenticated = Annotated[Caller, Depends(_caller_of)]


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
            request.state.key = await _authenticate(request)
            _check_rate(request.app.state.rate_limit, request.state.key)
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
            raise ApiError(400, "rest_invalid_json", "The body is not JSON that can be read.") from None


async def _authenticate(request: Request) -> Key:
    challenge = {"WWW-Authenticate": "Bearer"}
    bearer = await _bearer(request)
    if bearer is None:
        raise ApiError(401, "missing_api_key", "Send a key as `Authorization: Bearer mp_...`.", challenge)
    key = await run_in_threadpool(keys.find_valid, request.app.state.database, bearer.credentials)
    if key is None:
        raise ApiError(401, "invalid_api_key", "This key is unknown or revoked.", challenge)
    return key


def _check_rate(limit: RateLimit, key: Key) -> None:
    wait = limit.seconds_to_wait(key.id, time.monotonic())
    if wait:
        message = f"A key may make {limit.per_minute:,} requests a minute. Try again in {wait} s."
        raise ApiError(429, "rate_limited", message, {"Retry-After": str(wait)})


def _check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        limit = f"{limits.BODY_BYTES // 2**20} MB ({limits.BODY_BYTES:,} bytes)"
        raise ApiError(413, TOO_LARGE, f"A request's body may be at most {limit}.")
