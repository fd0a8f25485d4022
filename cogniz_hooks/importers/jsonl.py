"""Import a JSON Lines file of memories."""

import difflib
import io
import posixpath
import re
import time
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import IO, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from cogniz_hooks.capture.notes import make_safe
from cogniz_hooks.capture.upload_policy import queue_upload
from cogniz_hooks.model.memory import (
    AUDIENCES,
    COMMIT,
    ID_PATTERN,
    KINDS,
    MAX_TEXT_LENGTH,
    Memory,
    Route,
    usual_spelling,
)
from cogniz_hooks.model.record import from_record
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import relative_to
from cogniz_hooks.system.text import digest

MAX_LINE_LENGTH = 1_000_000
_BATCH = 200


class Line(BaseModel):
    """Checks the fields that people write, so that a slip is named rather than passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, extra="allow")

    version: int | None = None
    text: str = Field(min_length=1, max_length=MAX_TEXT_LENGTH)
    id: str | None = None
    kind: str | None = None
    files: list[str] | None = None
    created_at: datetime | None = None
    session: str | None = None
    branch: str | None = None
    agent: str | None = None
    author: str | None = None
    audience: str | None = None
    supersedes: str | None = None
    earlier: list[str] | None = None
    teammate: str | None = None
    rule: Any = None

    @model_validator(mode="before")
    @classmethod
    def _has_no_misspelt_field(cls, given: Any) -> Any:
        """Passing over `"Audience": "local"` would upload what was meant to stay here."""
        if not isinstance(given, dict) or "version" in given:
            return given
        absent = [name for name in cls.model_fields if name not in given]
        for name in given:
            nearest = difflib.get_close_matches(name.strip().lower(), absent, n=1, cutoff=0.85)
            if nearest:
                raise ValueError(f"unknown field {name!r}; did you mean {nearest[0]!r}?")
        return given

    @field_validator("kind", "audience")
    @classmethod
    def _is_listed(cls, value: str | None, info: ValidationInfo) -> str | None:
        allowed = KINDS if info.field_name == "kind" else AUDIENCES
        value = value and usual_spelling(value)
        is_a_later_kind = info.field_name == "kind" and info.data.get("version")
        if value and value not in allowed and not is_a_later_kind:
            raise ValueError(f"must be one of {', '.join(allowed)}")
        return value

    @field_validator("id", "supersedes")
    @classmethod
    def _is_an_id(cls, value: str | None) -> str | None:
        if value and not re.fullmatch(ID_PATTERN, value):
            raise ValueError("must be at most 128 letters, digits and _.:/#@+-")
        return value

    @field_validator("created_at", mode="before")
    @classmethod
    def _is_a_time(cls, value: object) -> object:
        """A blank one is unset. 20260304 would be taken for seconds since 1970."""
        if re.fullmatch(r"(19|20)\d{6}", str(value).strip()):
            raise ValueError("must be written as in 2026-03-04")
        return value.strip() or None if isinstance(value, str) else value


def read_memories(workspace: Workspace, file: IO[bytes], name: str) -> list[Memory]:
    """Checks every line first, so that a bad file imports nothing."""
    memories: dict[str, tuple[Memory, int]] = {}
    for number, line in _lines(file, name):
        try:
            memory = _memory(fields := Line.model_validate_json(line))
        except ValidationError as error:
            raise Fault(f"{name}, line {number}: {_cause(error, line)}; nothing was imported") from None
        if any(workspace.redact(each) != each for each in (memory.id, memory.supersedes)):
            raise Fault(f"{name}, line {number}: an id looks like a secret; nothing was imported")
        memory.files = [_from_the_root(workspace, path) for path in memory.files]
        make_safe(workspace, memory)
        if fields.teammate:  # It stays theirs, and is never uploaded as this user's.
            memory.owner, memory.route = workspace.redact_line(fields.teammate)[:200], Route.REMOTE
        elif "teammate" in fields.model_fields_set and memory.kind != COMMIT:
            memory.owner = ""
        first, first_number = memories.setdefault(memory.id, (memory, number))
        if first.text != memory.text:
            raise Fault(f"{name}, line {number}: line {first_number} has the same id; nothing was imported")
    return [memory for memory, _ in memories.values() if memory.text]


def add_memories(workspace: Workspace, store: Store, memories: list[Memory]) -> Iterator[bool]:
    """Yields for each whether it was new. Commits in batches, so that hooks get their turn."""
    for start in range(0, len(memories), _BATCH):
        with store.writing():
            outcomes = []
            for memory in memories[start : start + _BATCH]:
                outcomes.append(store.memories.add(memory))
                if outcomes[-1]:
                    queue_upload(workspace, store, memory, happened_at=time.time())
        yield from outcomes
    if len(memories) > _BATCH:
        store.index.merge()


def _lines(file: IO[bytes], name: str) -> Iterator[tuple[int, str]]:
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), start=1):
            if len(line) > MAX_LINE_LENGTH:
                raise Fault(f"{name}, line {number}: longer than {MAX_LINE_LENGTH:,} characters")
            if line.strip():
                yield number, line
    except UnicodeDecodeError:
        raise Fault(f"{name}: not UTF-8 text; save it as UTF-8") from None


def _memory(line: Line) -> Memory:
    moment = line.created_at
    if moment and not moment.tzinfo:
        moment = moment.replace(tzinfo=timezone.utc)
    # Only a record that names its version has fields worth keeping unread.
    record = line.model_dump(exclude=None if line.version else set(line.model_extra or ()))
    # Made from the content, so that importing a file twice adds nothing.
    record["id"] = line.id or digest("file", line.text, line.kind, line.files, moment, line.session)
    memory = from_record(record, Route.FILE)
    if moment:
        memory.created_at = moment.timestamp()
    return memory


def _from_the_root(workspace: Workspace, path: str) -> str:
    """People also write `./cart.py`, or a path in full."""
    if not path:
        return path
    path = relative_to(path, workspace.root) or path
    return posixpath.normpath(path.replace("\\", "/"))


def _cause(error: ValidationError, line: str) -> str:
    problem = error.errors()[0]
    if line.lstrip().startswith("["):
        return "a JSON array, not an object a line; `jq -c '.[]'` converts it"
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["loc"]:
        return f"{problem['loc'][0]}: {cause}"
    if problem["type"] == "value_error":
        return cause
    return "not a JSON object on one line"
