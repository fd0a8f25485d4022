"""Change one value in a JSON text, and leave every other byte, comments included, as it was."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_COMMENT}|(?P<token>{_STRING}|[^\s{{}}\[\],:\"/]+|\S)", re.S)

Step = str | int


@dataclass
class _Node:
    start: int
    end: int
    member_start: int  # Of its key, inside an object.
    comma_after: int | None = None
    children: dict[Step, "_Node"] = field(default_factory=dict)


def without_comments(text: str) -> str:
    """Each becomes spaces, so that positions stay true."""
    blanked = re.compile(f"({_STRING})|{_COMMENT}", re.S)
    return blanked.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def put(text: str, path: list[Step], value: Any) -> str:
    """Missing objects on the way are made. An index past an array's end appends. The text must be valid."""
    node = _parse(text)
    for depth, step in enumerate(path):
        if step not in node.children:
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _append(text, node, step, value)
        node = node.children[step]
    return text[: node.start] + _layout(text, value, _indent_at(text, node.member_start)) + text[node.end :]


def remove(text: str, path: list[Step]) -> str:
    """Containers that this leaves empty go too."""
    parent = _parse(text)
    for step in path[:-1]:
        parent = parent.children[step]
    node, siblings = parent.children[path[-1]], list(parent.children.values())
    start = len(text[: node.member_start].rstrip())
    rest_of_parent = text[parent.start + 1 : start] + text[node.end : parent.end - 1]
    if not rest_of_parent.strip():
        if len(path) > 1:
            return remove(text, path[:-1])
        return text[: parent.start + 1] + text[parent.end - 1 :]
    if node.comma_after is not None:
        if "\n" not in text[node.comma_after :].partition('"')[0]:
            start = node.member_start  # The next member takes this one's place on the line.
        return text[:start] + text[node.comma_after + 1 :]
    if "\n" in text[start : node.member_start] and "\n" not in text[node.end : parent.end]:
        start = node.member_start  # A comment may end the line before.
    if len(siblings) > 1 and (comma := siblings[-2].comma_after):
        return text[:comma] + text[comma + 1 : start] + text[node.end :]
    return text[:start] + text[node.end :]


def _parse(text: str) -> _Node:
    top = _Node(0, 0, 0)
    open_nodes, last = [top], top
    key: re.Match[str] | None = None
    for found in _TOKEN.finditer(text):
        token, parent = found["token"], open_nodes[-1]
        if token in (None, ":"):  # None is a comment.
            continue
        if token in "}]":
            last = open_nodes.pop()
            last.end = found.end()
        elif token == ",":
            last.comma_after = found.start()
        elif parent is not top and text[parent.start] == "{" and key is None:
            key = found
        else:
            last = _Node(found.start(), found.end(), (key or found).start())
            parent.children[json.loads(key[0]) if key else len(parent.children)] = last
            key = None
            if token in "{[":
                open_nodes.append(last)
    return top.children[0]


def _append(text: str, parent: _Node, step: Step, value: Any) -> str:
    newline, outer = _newline(text), _indent_at(text, parent.start)
    last = max(parent.children.values(), key=lambda node: node.end, default=None)
    label = f"{json.dumps(step, ensure_ascii=False)}: " if isinstance(step, str) else ""
    end = len(text[: parent.end - 1].rstrip())
    if last and "\n" not in text[parent.start : parent.end]:
        return f"{text[: last.end]}, {label}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
    if last:
        indent = _indent_at(text, last.member_start)
        member = newline + indent + label + _layout(text, value, indent)
        return f"{text[: last.end]},{text[last.end : end]}{member}{text[end:]}"
    indent = outer + _unit(text)
    member = newline + indent + label + _layout(text, value, indent)
    return text[:end] + member + newline + outer + text[parent.end - 1 :]


def _layout(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_unit(text), ensure_ascii=False).replace("\n", _newline(text) + indent)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
