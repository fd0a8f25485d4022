"""Prepare the plugin's environment in the background, and tell the user how that stands."""

import json
import os
import subprocess
import sys
from pathlib import Path

if sys.hexversion < 0x030A0000:
    sys.exit(1)  # plugin.sh then says what is needed.

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cogniz_hooks.install.environment import SetupError, link_command, prepare
from cogniz_hooks.system.lock import Lock, is_free
from cogniz_hooks.system.process import start_detached

IN_THE_BACKGROUND = "--detached"


def announce(data: Path, root: str) -> None:
    message = "cogniz-hooks is setting itself up in the background. The next session will know this one."
    if (data / "failure.txt").exists():
        message = f"cogniz-hooks could not set itself up, and is trying again. See {data / 'failure.txt'}"
    if is_free(str(data / "setup.lock")):
        start_detached([sys.executable, "-B", __file__, str(data), root, IN_THE_BACKGROUND], dict(os.environ))
    print(json.dumps({"systemMessage": message}))


def set_up(data: Path, root: str) -> None:
    os.closerange(3, 1024)  # The agent may wait for its pipes to close.
    with Lock(str(data / "setup.lock"), wait=1) as acquired:
        if not acquired:
            return
        try:
            python = prepare(data / "venv", ["semantic"])
        except (SetupError, OSError) as error:
            (data / "failure.txt").write_text(f"{error}\n", encoding="utf-8")
            return
        (data / "failure.txt").unlink(missing_ok=True)
        link_command(python)
        (data / "ready").write_bytes(os.fsencode(f"{root}\n"))
    # The project's past, this first session included, and then the model for search by meaning.
    subprocess.call([str(python), "-I", "-X", "utf8", "-m", "cogniz_hooks", "warm-up"])


if __name__ == "__main__":
    if IN_THE_BACKGROUND in sys.argv:
        set_up(Path(sys.argv[1]), sys.argv[2])
    else:
        announce(Path(sys.argv[1]), sys.argv[2])
