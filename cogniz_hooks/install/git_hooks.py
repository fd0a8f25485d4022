"""Optional post-commit and post-checkout hooks, which run beside any that are there."""

import os
import re
import sys
from pathlib import Path

from cogniz_hooks.system.git import Checkout

EVENTS = ("post-commit", "post-checkout")

# The path is in the repository's own settings, so a hooks folder that is shared or committed holds none.
_SETTING = "cogniz-hooks.python"
_START, _END = b"# cogniz-hooks: start\n", b"# cogniz-hooks: end\n"
_BLOCK = re.compile(re.escape(_START) + b".*?" + re.escape(_END), re.S)
_SHELL_SCRIPT = re.compile(rb"#!\S*[/ ](env +)?(ba|da|z|k)?sh\b[^\r\n]*\n")
_SHEBANG = b"#!/bin/sh\n"
_EARLIER = ".before-cogniz-hooks"


def are_installed(checkout: Checkout) -> bool:
    return bool(checkout.ask("config", "--local", _SETTING))


def install(checkout: Checkout) -> Path:
    """Returns the folder that the hooks are in."""
    folder = _folder(checkout)
    folder.mkdir(parents=True, exist_ok=True)
    checkout.run("config", "--local", _SETTING, Path(sys.executable).as_posix())
    for event in EVENTS:
        path = folder / event
        script = _SHEBANG
        if path.is_file():
            script = _BLOCK.sub(b"", path.read_bytes())
        first_line = _SHELL_SCRIPT.match(script)
        if path.is_symlink() or not first_line or (path.exists() and not os.access(path, os.X_OK)):
            # Not a script that we can add lines to, so ours calls it.
            path.rename(path.with_name(event + _EARLIER))
            script = _SHEBANG + _call_of_earlier(event)
            start = len(_SHEBANG)
        else:
            start = first_line.end()
        # Ahead of the script's own lines, which may end in `exit` or `exec`.
        path.write_bytes(script[:start] + _block(event) + script[start:])
        path.chmod(path.stat().st_mode | 0o111)
    return folder


def uninstall(checkout: Checkout) -> None:
    if not are_installed(checkout):
        return
    checkout.run("config", "--local", "--remove-section", _SETTING.partition(".")[0])
    for event in EVENTS:
        path = _folder(checkout) / event
        if not path.is_file() or _START not in path.read_bytes():
            continue
        script = _BLOCK.sub(b"", path.read_bytes())
        if script == _SHEBANG + _call_of_earlier(event) and os.path.lexists(f"{path}{_EARLIER}"):
            path.with_name(event + _EARLIER).replace(path)
        elif script == _SHEBANG:
            path.unlink()
        else:
            path.write_bytes(script)


def _folder(checkout: Checkout) -> Path:
    return Path(checkout.root, checkout.ask("rev-parse", "--git-path", "hooks"))


def _block(event: str) -> bytes:
    line = (
        f'if cogniz_python=$(git config --local {_SETTING}) && [ -x "$cogniz_python" ]; then\n'
        f'    "$cogniz_python" -I -m cogniz_hooks git-event {event} "$@" </dev/null || true\n'
        "fi\n"
    )
    return _START + line.encode() + _END


def _call_of_earlier(event: str) -> bytes:
    earlier = f'"$(dirname "$0")/{event}{_EARLIER}"'
    return f'if [ -x {earlier} ]; then exec {earlier} "$@"; fi\n'.encode()
