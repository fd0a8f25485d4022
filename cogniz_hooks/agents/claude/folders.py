"""Where Claude Code keeps a user's settings and history."""

import os
from pathlib import Path


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
