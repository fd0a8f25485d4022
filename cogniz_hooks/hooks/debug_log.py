"""The log that COGNIZ_DEBUG turns on: a line a hook run, in two files of bounded size."""

import os
import time

from cogniz_hooks.config.paths import in_home
from cogniz_hooks.system.files import create_private_file
from cogniz_hooks.system.text import clip, one_line

MAX_BYTES = 500_000


def append(redacted: str) -> None:
    path = in_home("debug.log")
    try:
        if os.path.exists(path) and os.path.getsize(path) > MAX_BYTES:
            os.replace(path, f"{path}.1")
        create_private_file(path)
        with open(path, "a", encoding="utf-8") as log:
            log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {clip(one_line(redacted), 2000)}\n")
    except OSError:
        pass  # The hook's reply matters more than its log.
