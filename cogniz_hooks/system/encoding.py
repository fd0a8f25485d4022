"""Start Python so that it can name any file."""

import os
import sys


def restart_if_ascii() -> None:
    """Python cannot name a non-ASCII file under the C locale unless it starts in UTF-8 mode."""
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
