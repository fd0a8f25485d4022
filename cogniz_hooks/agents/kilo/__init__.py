"""Kilo is a fork of OpenCode, and runs the same plugin."""

from cogniz_hooks.agents import opencode
from cogniz_hooks.model.event import Event
from cogniz_hooks.system.json_fields import JsonObject

NAME = "kilo"

reply = opencode.reply
refusal = opencode.refusal
instruction_files = opencode.instruction_files


def is_sender(payload: JsonObject) -> bool:
    return opencode.is_sender(payload, NAME)


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    return opencode.events_of(payload, default_name, NAME)
