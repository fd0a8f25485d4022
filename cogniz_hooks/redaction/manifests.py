"""Finds the values in a Kubernetes Secret, which are secret whatever their names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .literals import block_lines
from .values import is_placeholder

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .text import Span


def secret_data(text: str) -> Iterator[Span]:
    offset = 0
    for document in text.split("\n---"):
        if re.search(r"(?m)^[+-]? ?kind: Secret\r?$", document):
            for key in re.finditer(r"(?m)^([+-]? ?)(?:data|stringData):(?=\r?$)", document):
                for start, end in block_lines(document, len(key[1]), key.end()):
                    name, colon, value = document[start:end].partition(": ")
                    value = value if colon else name
                    if value.strip("|>-\"' ") and not is_placeholder(value.strip("\"'")):
                        yield offset + end - len(value), offset + end
        offset += len(document) + len("\n---")
