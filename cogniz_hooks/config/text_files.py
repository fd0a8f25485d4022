"""Read the text and JSON files that users write, with faults that name the file."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cogniz_hooks.system.errors import ConfigFault

MAX_FILE_BYTES = 1_000_000


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """A missing file reads as an empty one."""
    try:
        if path.is_dir():  # `.env` is also a common name for a virtual environment.
            return ""
        if path.stat().st_size > limit:
            raise ConfigFault(f"{path}: larger than the limit of {limit:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise ConfigFault(f"{path}: {error.strerror}") from None
    if "\0" in text:
        raise ConfigFault(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def parse_json(path: Path, make_object: Callable[[list[tuple[str, Any]]], Any] = dict) -> dict[str, Any]:
    return parse_json_text(path, read_text(path), make_object)


def parse_json_text(
    path: Path, text: str, make_object: Callable[[list[tuple[str, Any]]], Any] = dict
) -> dict[str, Any]:
    try:
        data = json.loads(text, object_pairs_hook=make_object) if text.strip() else {}
    except json.JSONDecodeError as error:
        rest = text[error.pos :]
        cause = error.msg
        if rest.startswith(("//", "/*", "#")):
            cause = "JSON has no comments"
        elif rest.startswith(("}", "]")) and text[: error.pos].rstrip().endswith(","):
            cause = "a comma before the closing bracket"
        raise ConfigFault(f"{path}: not valid JSON at line {error.lineno}: {cause}") from None
    if not isinstance(data, dict):
        raise ConfigFault(f"{path}: must hold one JSON object")
    return data
