"""Refusals, and the WordPress-style answer that every failure becomes."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException as RoutingError

from cogniz_hooks.system.text import clean, clip
from cogniz_hooks.team_server.database import Unavailable

TOO_LARGE = "too_large"

_log = logging.getLogger("uvicorn.error")


class Problem(HTTPException):
    def __init__(self, status: int, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(status, message, headers)
        self.code = code


def answer_failures(app: FastAPI) -> None:
    for kind in (RoutingError, RequestValidationError, Unavailable, Exception):
        app.add_exception_handler(kind, _answer)


def describe(error: Mapping[str, Any]) -> str:
    """One of pydantic's findings, without the value that caused it."""
    path = ".".join(str(part) for part in error["loc"] if part not in ("body", "query", "path"))
    return clip(clean(f"{path or 'body'}: {error['msg']}"), 300)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    problem = _as_problem(error)
    body = {"code": problem.code, "message": problem.detail, "data": {"status": problem.status_code}}
    return JSONResponse(body, problem.status_code, problem.headers)


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, RequestValidationError):
        finding = error.errors()[0]
        if finding["type"] in (TOO_LARGE, "too_long"):
            return Problem(413, TOO_LARGE, describe(finding))
        code = "missing_parameters" if finding["type"] == "missing" else "invalid_parameters"
        return Problem(400, code, describe(finding))
    if isinstance(error, RoutingError):
        if error.status_code in (404, 405):
            headers = dict(error.headers or {})
            return Problem(error.status_code, "rest_no_route", "This server has no such route.", headers)
        return Problem(error.status_code, "invalid_request", error.detail)
    if isinstance(error, Unavailable):
        _log.error("%s", error)
        return Problem(503, "unavailable", "The database is unavailable.", {"Retry-After": "5"})
    return Problem(500, "internal_error", "The server failed; its log says why.")
