"""The boundary of a hook process: it owns stdin and stdout, and exits 0 whatever happens."""

import gc

gc.disable()  # The process is over in milliseconds, and collections during the imports would add to them.

import os
import sys

from cogniz_hooks.hooks.payload import MAX_PAYLOAD_BYTES, needs_no_reply
from cogniz_hooks.system.encoding import restart_if_ascii


def run(hook: str) -> None:
    try:
        restart_if_ascii()
        payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
        while sys.stdin.buffer.read(1 << 20):  # An agent may take a closed pipe for a failed hook.
            pass
        if needs_no_reply(payload):
            return
        from cogniz_hooks.hooks.dispatch import respond  # It takes most of a run to load.

        sys.stdout.buffer.write(respond(hook, payload, sys.argv[1:]).encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # Everything is on disk, and tidying up the interpreter takes a tenth of the run.
