"""The short process that answers one call. The request comes on stdin, and the reply goes to stdout."""

import json
import sqlite3
import sys

from cogniz_hooks.mcp.reflection import reflection
from cogniz_hooks.mcp.review import review
from cogniz_hooks.mcp.tools import Tools
from cogniz_hooks.store.database import explain
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.json_fields import JsonObject


def main() -> None:
    request = json.load(sys.stdin)
    tools = Tools(request["directory"], request["agent"])
    try:
        reply = {"text": _answer(tools, request["name"], request["arguments"])}
    except Fault as fault:
        reply = {"fault": str(fault)}
    except (sqlite3.Error, OSError) as error:
        reply = {"fault": str(explain(error))}
    json.dump(reply, sys.stdout)


def _answer(tools: Tools, name: str, arguments: JsonObject) -> str:
    if name == "review":
        return review(tools)
    if name == "reflect":
        with tools.opened() as (workspace, store):
            return reflection(workspace, store)
    return str(getattr(tools, name)(**arguments))
