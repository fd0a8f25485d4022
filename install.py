#!/usr/bin/env python3
"""Set up this clone, and register its hooks in the project that it is run from.

Other options (--user, --agent, --git-hooks, --dry-run, --yes) are passed on to `cogniz-hooks install`.
"""

# Nothing here may need more than an old Python, which must get as far as the version check.
from __future__ import annotations

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CLONE = Path(__file__).resolve().parent
BIN = "Scripts" if os.name == "nt" else "bin"
OLDEST_PYTHON = (3, 10)
STAMP = "installed-from"


class SetupError(Exception):
    pass


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--demo", action="store_true", help="only play two sessions in a scratch project")
    parser.add_argument("--lean", action="store_true", help="leave out search by meaning and its model")
    parser.add_argument("--server", action="store_true", help="set up `cogniz-hooks serve`, and no hooks")
    options, passed_on = parser.parse_known_args()
    try:
        python = prepare_for_use(options)
    except SetupError as error:
        print(f"install.py: {error}", file=sys.stderr)
        return 1
    command = [str(python), "-I", "-X", "utf8", "-m", "cogniz_hooks"]
    if options.demo:
        return subprocess.call([*command, "demo"])
    status = 0 if options.server else subprocess.call([*command, "install", *passed_on])
    if status == 0 and "--dry-run" not in passed_on:
        link_command(python.with_name("cogniz-hooks"))
    return status


def prepare_for_use(options: argparse.Namespace) -> Path:
    venv = CLONE / ".venv"

    def has(library: str) -> bool:
        return any(venv.glob(f"**/site-packages/{library}"))

    if options.lean and has("onnxruntime"):
        (venv / STAMP).unlink(missing_ok=True)
    is_lean = options.lean or ((options.demo or options.server) and not has("onnxruntime"))
    extras = ["semantic"] * (not is_lean) + ["server"] * (options.server or has("fastapi"))
    return prepare_with_fallback(venv, extras)


def prepare_with_fallback(venv: Path, extras: list[str]) -> Path:
    try:
        return prepare(venv, ",".join(extras))
    except SetupError:
        if "semantic" not in extras:
            raise
    python = prepare(venv, ",".join(extra for extra in extras if extra != "semantic"))
    print("The libraries for search by meaning could not be installed here. Search will go by words.")
    return python


def prepare(venv: Path, extras: str) -> Path:
    """Make or update an environment that holds this clone, and return its Python."""
    if sys.version_info < OLDEST_PYTHON:
        raise SetupError(f"Python 3.10 or newer is needed, and this is {sys.version.split()[0]}")
    python = venv / BIN / ("python.exe" if os.name == "nt" else "python")
    stamp = venv / STAMP
    recipe = b"".join((CLONE / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    recipe = os.fsencode(f"{CLONE}\n{extras}\n") + recipe
    installed = stamp.read_bytes() if stamp.exists() and python.exists() else b""
    if installed != recipe:
        print(f"Setting up {venv} ...", flush=True)
        # An environment does not survive a move.
        if not installed.startswith(os.fsencode(f"{CLONE}\n")):
            create_environment(venv)
        install_packages(python, extras)
        write_launcher(python)
        stamp.write_bytes(recipe)
    # Without bytecode, every hook run would take half as long again.
    run([str(python), "-I", "-m", "compileall", "-q", str(CLONE / "cogniz_hooks")], "compiling failed")
    return python


def create_environment(venv: Path) -> None:
    without_pip = ["--without-pip"] if shutil.which("uv") else []
    hint = "Python could not make an environment; on Debian and Ubuntu, install python3-venv or uv"
    run([sys.executable, "-m", "venv", "--clear", *without_pip, str(venv)], hint)


def install_packages(python: Path, extras: str) -> None:
    if shutil.which("uv"):
        installer = ["uv", "pip", "install", "--compile-bytecode", "--python", str(python)]
    else:
        if not list(python.parent.glob("pip*")):
            run([str(python), "-m", "ensurepip"], "pip could not be set up")
        installer = [str(python), "-I", "-m", "pip", "install", "--disable-pip-version-check"]
    package = f".[{extras}]" if extras else "."
    run([*installer, "-c", "constraints.txt", "-e", package], "the packages could not be installed")


def write_launcher(python: Path) -> None:
    """The one that pip writes breaks on a path with a quote or a dollar sign."""
    if os.name != "nt":
        script = f'#!/bin/sh\nexec {shlex.quote(str(python))} -I -m cogniz_hooks "$@"\n'
        python.with_name("cogniz-hooks").write_bytes(os.fsencode(script))


def link_command(command: Path) -> None:
    link = Path.home() / ".local" / "bin" / command.name
    if link.is_symlink() and not link.exists() and Path(os.readlink(link)).name == command.name:
        link.unlink()  # It led to a clone that is gone.
    if os.name != "nt" and not os.path.lexists(link):
        try:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(command)
        except OSError as error:
            print(f"{link} could not be made: {error.strerror}")
    if link.resolve() != command.resolve():
        print(f"\nThis clone's command is {command}")
    elif shutil.which(command.name):
        print("\n`cogniz-hooks --help` lists the commands.")
    else:
        print(f"\nThe command is {link}; add its folder to your PATH.")


def run(command: list[str], failure: str) -> None:
    done = subprocess.run(command, cwd=CLONE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        raise SetupError(f"{failure}:\n{done.stdout.decode(errors='replace')[-2000:].strip()}")


if __name__ == "__main__":
    sys.exit(main())
