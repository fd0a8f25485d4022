#!/usr/bin/env python3
"""Set up this clone, and register its hooks in the project that it is run from.

Other options, such as --user, --shared, --agent and --yes, are passed on to `cogniz-hooks install`.
"""

import argparse
import subprocess
import sys
from pathlib import Path

# Nothing in this file may need more than an old Python, which must get as far as this check.
if sys.hexversion < 0x030A0000:
    sys.exit("install.py: Python 3.10 or newer is needed, and this is " + sys.version.split()[0])

sys.path.insert(0, str(Path(__file__).resolve().parent))

from cogniz_hooks.install import environment


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--demo", action="store_true", help="only play a few sessions in a scratch project")
    parser.add_argument("--lean", action="store_true", help="leave out search by meaning and its model")
    parser.add_argument("--server", action="store_true", help="set up `cogniz-hooks serve`, and no hooks")
    options, passed_on = parser.parse_known_args()

    is_apart = environment.is_inside_a_project()
    python = prepare(options, is_apart=is_apart)
    command = [str(python), "-I", "-X", "utf8", "-m", "cogniz_hooks"]
    if options.demo:
        return subprocess.call([*command, "demo"])
    if "--dry-run" in passed_on:
        return subprocess.call([*command, "install", *passed_on])

    if is_apart:
        environment.forward_own_venv(python)
    status = 0
    if not options.server:
        print("Registering the hooks ...", flush=True)
        status = subprocess.call([*command, "install", *passed_on])
    if is_apart:
        environment.clear_own_venv()
    if status == 0:
        environment.link_command(python)
    return status


def prepare(options: argparse.Namespace, *, is_apart: bool) -> Path:
    had_semantic = environment.has_library("onnxruntime")
    is_for_hooks = not options.demo and not options.server
    extras = []
    if not options.lean and (is_for_hooks or had_semantic):
        extras.append("semantic")
    if options.server or environment.has_library("fastapi"):
        extras.append("server")
    if is_apart:
        return environment.prepare_apart(extras)
    return environment.prepare(environment.OWN_VENV, extras, afresh=options.lean and had_semantic)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (environment.SetupError, OSError) as error:
        sys.exit(f"install.py: {error}")
    except KeyboardInterrupt:
        sys.exit("install.py: stopped; run it again to go on")
