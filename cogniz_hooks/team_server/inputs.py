"""What clients send. Whatever passes here, both databases can store."""

import math
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SkipValidation, StrictBool
from pydantic_core import PydanticCustomError

from cogniz_hooks.model.memory import ID_PATTERN
from cogniz_hooks.team_server import limits
from cogniz_hooks.team_server.errors import TOO_LARGE
from cogniz_hooks.team_server.tables import compact_json

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def is_storable(text: str) -> bool:
    return not _UNSTORABLE.search(text)


def _checked_text(value: object) -> object:
    if isinstance(value, str) and not is_storable(value):
        raise PydanticCustomError("unstorable", "Text may hold no NUL and no lone surrogate")
    return value


def _checked_content(value: object) -> object:
    if isinstance(value, str) and len(value) > limits.CONTENT_CHARACTERS:
        raise _too_large(f"{limits.CONTENT_CHARACTERS:,} characters")
    return _checked_text(value)


def _checked_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    _check_json(metadata, depth=1)
    if len(compact_json(metadata).encode()) > limits.METADATA_BYTES:
        raise _too_large(f"{limits.METADATA_BYTES // 1024} kB ({limits.METADATA_BYTES:,} bytes) of JSON")
    return metadata


def _check_json(value: object, depth: int) -> None:
    if isinstance(value, dict):
        _check_json([*value.keys(), *value.values()], depth)
    elif isinstance(value, list):
        if depth > limits.METADATA_DEPTH:
            message = "It may be nested at most {limit} deep"
            raise PydanticCustomError("too_deep", message, {"limit": limits.METADATA_DEPTH})
        for item in value:
            _check_json(item, depth + 1)
    elif isinstance(value, int) and value.bit_length() > 64:
        raise PydanticCustomError("unstorable", "Whole numbers must fit in 64 bits")
    elif isinstance(value, float) and not math.isfinite(value):
        raise PydanticCustomError("unstorable", "Numbers must be finite")
    else:
        _checked_text(value)


def _too_large(limit: str) -> PydanticCustomError:
    return PydanticCustomError(TOO_LARGE, "It may be at most {limit}", {"limit": limit})


_Storable = BeforeValidator(_checked_text)

Label = Annotated[str, Field(max_length=limits.NAME_CHARACTERS), _Storable]
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARACTERS), _Storable]
QueryText = Annotated[str, Field(max_length=limits.QUERY_CHARACTERS), _Storable]
Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$"), _Storable]
Content = Annotated[
    str, Field(min_length=1, max_length=limits.CONTENT_CHARACTERS), BeforeValidator(_checked_content)
]
Metadata = Annotated[dict[str, Any], AfterValidator(_checked_metadata)]
Audience = Literal["me", "team"]


class NewMemory(BaseModel):
    content: Content
    project_id: Name
    project_name: Label | None = None
    category: Label | None = None
    audience: Audience | None = Field(None, description="By default `metadata.audience`, or else `me`.")
    metadata: Metadata | None = None
    user_id: Label | None = Field(None, description="A label to filter by. The key decides the author.")
    agent_id: Label | None = Field(None, description="A label to filter by.")


class MemoryUpdate(BaseModel):
    memory_id: Name
    content: Content | None = None
    metadata: Metadata | None = Field(None, description="Replaces the old metadata whole.")


class BatchRecord(BaseModel):
    id: Id
    content: Content
    category: Label | None = None
    audience: Audience = "me"
    metadata: Metadata | None = None
    forgotten: StrictBool = Field(False, description="If true, it is read as a tombstone.")


class BatchTombstone(BaseModel):
    id: Id
    forgotten: Literal[True]
    audience: Audience = "me"


class Batch(BaseModel):
    project_id: Name
    project_name: Label | None = None
    seen: list[Label] = Field([], max_length=limits.SEEN_TOKENS, description="Earlier cursors and receipts.")
    # Each is validated by itself later, so that a bad one does not sink the rest.
    records: list[SkipValidation[BatchRecord | BatchTombstone]] = Field(max_length=limits.BATCH_RECORDS)
