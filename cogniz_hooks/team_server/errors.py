"""Turn every failure into the WordPress-style reply that Cogniz's clients expect."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException as RoutingError

from cogniz_hooks.system.text import clean, clip
from cogniz_hooks.team_server.database import DatabaseUnavailable

TOO_LARGE = "too_large"

_log = logging.getLogger("uvicorn.error")


class ApiError(HTTPException):
    def __init__(self, status: int, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, message, headers)
        self.code = code


def add_error_handlers(app: FastAPI) -> None:
    for kind in (RoutingError, RequestValidationError, DatabaseUnavailable, Exception):
        app.add_exception_handler(kind, _reply_to)


def describe(error: Mapping[str, Any]) -> str:
    """Describe one of pydantic's errors, without the value that caused it."""
    path = ".".join(str(part) for part in error["loc"] if part not in ("body", "query", "path"))
    return clip(clean(f"{path or 'body'}: {error['msg']}"), 300)


async def _reply_to(request: Request, error: Exception) -> JSONResponse:
    failure = _as_api_error(error)
    body = {"code": failure.code, "message": failure.detail, "data": {"status": failure.status_code}}
    return JSONResponse(body, failure.status_code, failure.headers)


def _as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, RequestValidationError):
        finding = error.errors()[0]
        if finding["type"] in (TOO_LARGE, "too_long"):
            return ApiError(413, TOO_LARGE, describe(finding))
        if finding["type"] == "missing":
            return ApiError(400, "missing_parameters", describe(finding))
        return ApiError(400, "invalid_parameters", describe(finding))
    if isinstance(error, RoutingError):
        if error.status_code in (404, 405):
            headers = dict(error.headers or {})
            return ApiError(error.status_code, "rest_no_route", "This server has no such route.", headers)
        return ApiError(error.status_code, "invalid_request", error.detail)
    if isinstance(error, DatabaseUnavailable):
        _log.error("%s", error)
        return ApiError(503, "unavailable", "The database is unavailable.", {"Retry-After": "5"})
    return ApiError(500, "internal_error", "The server failed; its log says why.")
