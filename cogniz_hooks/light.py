"""What a hook needs of json, re and sqlite3, without the cost of importing them.

Together those three take as long to load as Python takes to start, nearly all of it in their Python layers.
Modules on a hook's path take them from here; all others import them as usual.
"""

from __future__ import annotations

import _json

__all__ = ["from_json", "re", "sqlite3", "to_json"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    import sqlite3
    from typing import Any
else:
    import _sqlite3 as sqlite3

    class _LoadedOnUse:
        def __getattr__(self, name):
            value = self.__dict__[name] = getattr(__import__("re"), name)
            return value

    re = _LoadedOnUse()


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int, parse_float, parse_constant = int, float, float


def _refuse(value: object) -> object:
    raise TypeError(f"{type(value).__name__} is not JSON")


_scan = _json.make_scanner(_Decoding)  # type: ignore[arg-type]
_encode = _json.make_encoder(None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, True)


def from_json(text: str) -> Any:
    """Raises ValueError, as json.loads does."""
    text = text.strip()
    try:
        value, end = _scan(text, 0)
    except (StopIteration, SystemError, RecursionError):  # Some versions cannot build their own error here.
        end = -1
    if end != len(text):
        raise ValueError("not valid JSON")
    return value


def to_json(value: object) -> str:
    return "".join(_encode(value, 0))
