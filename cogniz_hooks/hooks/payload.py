"""What can be told of a payload before the rest of the product is loaded."""

import os

from cogniz_hooks.config.paths import TIED_RULES, in_home

MAX_PAYLOAD_BYTES = 16_000_000

_BEFORE_A_CALL = (b'"PreToolUse"', b'"BeforeTool"', b'"tool.execute.before"')


def needs_no_reply(payload: bytes) -> bool:
    """Whether it comes before a call, on a machine where no rule was ever tied to a command or file."""
    keys = [key for key in (b'"hook_event_name"', b'"hook"') if key in payload]
    if len(keys) != 1 or payload.count(keys[0]) != 1:  # A tool's input may have such a key too.
        return False
    name = payload.partition(keys[0])[2].lstrip(b": ")
    return name.startswith(_BEFORE_A_CALL) and not os.path.exists(in_home(TIED_RULES))
