"""Make the Python environment that a clone runs in. Only the standard library is there when this runs.

A clone outside any project has its own `.venv`. A clone inside one keeps nothing heavy there. It gets a
small environment in `clones/` of the user's data folder, which finds the clone even after the project has
moved (see clone_finder.py) and borrows its packages from `libraries/`, shared by all clones with those pins.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.system.files import move
from cogniz_hooks.system.lock import Lock

CLONE = Path(PRODUCT_ROOT)
OWN_VENV = CLONE / ".venv"
COMMAND = "cogniz-hooks"

_STAMP = "installed-from"
_ID_FILE = ".environment"  # clone_finder.py knows this name and the next.
_CLONE_RECORD = "clone"
_LIBRARIES_LINK = "libraries.pth"
_PROJECT_MARKS = (".git", ".hg", ".jj", "package.json", "pyproject.toml")
_PROGRESS_WORDS = ("Collecting", "Installing collected", "Resolved", "Downloading", "Prepared", "Installed")
_LOCK_SECONDS = 1800
# Both a shell script and Python, like pip's own, which however breaks on a path with a quote or a dollar.
_LAUNCHER = """\
#!/bin/sh
''':'
exec {python} -I -m cogniz_hooks "$@"
'''
from cogniz_hooks.cli import main

main()
"""


class SetupError(Exception):
    pass


def is_inside_a_project() -> bool:
    home = Path.home().resolve()
    for settings in (home / ".claude", os.environ.get("CLAUDE_CONFIG_DIR")):
        if settings and CLONE.is_relative_to(Path(settings).resolve()):
            return False
    if ".claude" in (CLONE.name, CLONE.parent.name):
        return True
    for folder in CLONE.parents:
        if home.is_relative_to(folder):
            break
        if any((folder / mark).exists() for mark in _PROJECT_MARKS):
            return True
    return False


def has_library(name: str) -> bool:
    """Whether an earlier install of this clone brought it."""
    code = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec({name!r}))"
    for venv in (_recorded_environment(), OWN_VENV):
        if venv and _python_in(venv).exists():
            return subprocess.run([_python_in(venv), "-I", "-c", code], capture_output=True).returncode == 0
    return False


def prepare(venv: Path, extras: list[str], *, afresh: bool = False) -> Path:
    """Make or update an environment that holds this clone and its libraries, and return its Python."""
    python, stamp = _python_in(venv), venv / _STAMP
    # An environment survives neither a move nor a new version of its Python.
    is_usable = python.exists() and _site_packages(python).is_dir()
    if afresh or not is_usable or not _read(stamp).startswith(os.fsencode(f"{CLONE}\n")):
        create(venv)
        stamp.write_bytes(os.fsencode(f"{CLONE}\n"))

    def fill(extras: list[str]) -> None:
        recipe = os.fsencode(f"{CLONE}\n") + _recipe(extras)
        if _read(stamp) != recipe:
            _install_clone(venv, extras)
            stamp.write_bytes(recipe)

    _with_fallback(fill, extras)
    return _finish(python)


def prepare_apart(extras: list[str]) -> Path:
    """The same for a clone inside a project."""
    with Lock(str(_data_folder() / "install.lock"), wait=_LOCK_SECONDS) as acquired:
        if not acquired:
            raise SetupError("another install is still running; try again when it has finished")
        venv = _recorded_environment() or _data_folder() / "clones" / os.urandom(8).hex()
        python = _python_in(venv)
        if not python.exists():
            create(venv)
        _with_fallback(lambda extras: _borrow_libraries(python, extras), extras)
        _replace(venv / _CLONE_RECORD, os.fsencode(CLONE))
        _replace(CLONE / _ID_FILE, venv.name.encode())
        finder = Path(__file__).with_name("clone_finder.py").read_bytes()
        _replace(_site_packages(python) / "cogniz_hooks" / "__init__.py", finder)
        for script in ("session-start.py", "search-memories.py", "auto-save.py", "client.sh", "relay.sh"):
            _replace(venv / "hooks" / script, (CLONE / "hooks" / script).read_bytes())
        _remove_unused_libraries()
    return _finish(python)


def forward_own_venv(python: Path) -> None:
    """Running agents, and other projects, may still name the Python of an earlier install in the clone."""
    if os.name != "nt" and (OWN_VENV / _STAMP).exists():
        script = f'#!/bin/sh\nexec {shlex.quote(str(python))} "$@"\n'
        _replace(_python_in(OWN_VENV), os.fsencode(script), mode=0o755)


def clear_own_venv() -> None:
    """Remove all of it but the two scripts that now lead to the new environment."""
    if not (OWN_VENV / _STAMP).exists():
        return
    print(f"Clearing {OWN_VENV}, which is no longer needed ...", flush=True)
    python = _python_in(OWN_VENV)
    kept = (python.parent, python, python.with_name(COMMAND))
    for path in [*OWN_VENV.iterdir(), *python.parent.iterdir()]:
        if path in kept:
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def link_command(python: Path) -> None:
    command, link = python.with_name(COMMAND), Path.home() / ".local" / "bin" / COMMAND
    if link.is_symlink() and _is_stale(link, command):
        link.unlink()
    if os.name != "nt" and not os.path.lexists(link):
        try:
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(command)
        except OSError as error:
            print(f"{link} could not be made: {error.strerror}")
    if link.resolve() != command.resolve():
        print(f"\nThis clone's command is {command}")
    elif shutil.which(COMMAND):
        print("\n`cogniz-hooks --help` lists the commands.")
    else:
        print(f"\nThe command is {link}; add its folder to your PATH.")


def create(venv: Path, base: str = sys.executable) -> None:
    print(f"Making {venv} ...", flush=True)
    if base != sys.executable or sys.prefix != sys.base_prefix:
        base = os.path.realpath(base)  # Otherwise the new environment would depend on that one.
    _run([base, "-I", "-m", "venv", "--clear", "--without-pip", str(venv)], "no environment could be made")


def install_packages(venv: Path, arguments: list[str]) -> None:
    python = str(_python_in(venv))
    if shutil.which("uv"):
        installer = ["uv", "pip", "install", "--compile-bytecode", "--python", python]
    else:
        if not any(Path(python).parent.glob("pip*")):
            hint = "pip could not be set up; on Debian and Ubuntu, install python3-venv or uv"
            _run([python, "-I", "-m", "ensurepip"], hint)
        installer = [python, "-I", "-u", "-m", "pip", "install", "--disable-pip-version-check"]
    _run([*installer, *arguments], "the packages could not be installed")


def _install_clone(venv: Path, extras: list[str]) -> None:
    print("Installing the libraries, which can take a minute or two ...", flush=True)
    package = f".[{','.join(extras)}]" if extras else "."
    install_packages(venv, ["-c", "constraints.txt", "-e", package])


def _with_fallback(fill: Callable[[list[str]], None], extras: list[str]) -> None:
    """ONNX Runtime has no build for some platforms, nor for a Python that has only just come out."""
    try:
        fill(extras)
    except SetupError:
        if "semantic" not in extras:
            raise
        fill([extra for extra in extras if extra != "semantic"])
        print("The libraries for search by meaning could not be installed here. Search will go by words.")


def _borrow_libraries(python: Path, extras: list[str]) -> None:
    recipe = _sysconfig(python, "get_config_var('EXT_SUFFIX')") + _recipe(extras)
    venv = _data_folder() / "libraries" / hashlib.sha256(recipe).hexdigest()[:16]
    if not (venv / _STAMP).exists():
        create(venv, base=str(python))
        _install_clone(venv, extras)
        (venv / _STAMP).write_bytes(recipe)
    own = _site_packages(python)
    shared = venv / own.relative_to(python.parent.parent)
    lines = [os.path.relpath(shared, own)]  # Being relative it is ASCII, and reads alike in any locale.
    if os.name == "nt":  # pywin32 needs its own .pth file to be run.
        lines.append(f"import site; site.addsitedir({str(shared)!a})")
    _replace(own / _LIBRARIES_LINK, "\n".join(lines).encode())


def _remove_unused_libraries() -> None:
    links = b"".join(map(_read, _data_folder().glob(f"clones/*/**/{_LIBRARIES_LINK}")))
    for venv in _data_folder().glob("libraries/*"):
        if os.fsencode(venv.name) not in links:
            shutil.rmtree(venv, ignore_errors=True)


def _recorded_environment() -> Path | None:
    """None also for a copy of a clone, which must not take over the original's environment."""
    name = _read(CLONE / _ID_FILE)
    if not name.isalnum():
        return None
    venv = _data_folder() / "clones" / name.decode()
    last_seen = Path(os.fsdecode(_read(venv / _CLONE_RECORD)) or CLONE)
    if last_seen.resolve() != CLONE and _read(last_seen / _ID_FILE) == name:
        return None
    return venv


def _finish(python: Path) -> Path:
    if os.name != "nt":
        launcher = _LAUNCHER.format(python=shlex.quote(str(python)))
        _replace(python.with_name(COMMAND), os.fsencode(launcher), mode=0o755)
    else:
        _replace(python.with_name(f"{COMMAND}.cmd"), b'@"%~dp0python.exe" -I -m cogniz_hooks %*\r\n')
    # Without bytecode, every hook run would take half as long again.
    _run([str(python), "-I", "-m", "compileall", "-q", str(CLONE / "cogniz_hooks")], "compiling failed")
    return python


def _is_stale(link: Path, command: Path) -> bool:
    """Whether it leads to this clone's earlier environment, or to a clone that is gone."""
    target = link.resolve()
    if target.name != COMMAND or target == command.resolve():
        return False
    if not target.exists() or target.is_relative_to(CLONE):
        return True
    if not target.is_relative_to(_data_folder()):
        return False
    return subprocess.run([target, "--version"], capture_output=True).returncode != 0


def _recipe(extras: list[str]) -> bytes:
    pins = (CLONE / "pyproject.toml").read_bytes() + (CLONE / "constraints.txt").read_bytes()
    return f"{','.join(extras)}\n".encode() + pins


def _data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "cogniz-hooks").resolve()


def _python_in(venv: Path) -> Path:
    if os.name == "nt":
        return venv / "Scripts" / "python.exe"
    return venv / "bin" / "python"


def _site_packages(python: Path) -> Path:
    return Path(os.fsdecode(_sysconfig(python, "get_path('purelib')")))


def _sysconfig(python: Path, call: str) -> bytes:
    code = f"import os, sys, sysconfig; sys.stdout.buffer.write(os.fsencode(sysconfig.{call}))"
    return subprocess.run([python, "-I", "-c", code], capture_output=True).stdout


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _replace(path: Path, content: bytes, mode: int = 0o644) -> None:
    """A hook that starts meanwhile sees the old file or the new."""
    if os.name == "nt" and path.exists() and _read(path) == content:
        return  # A running program may have it open.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    draft.write_bytes(content)
    draft.chmod(mode)
    move(str(draft), str(path))


def _run(command: list[str], failure: str) -> None:
    """Pass on the lines that show progress, and keep the rest for a failure."""
    lines = []
    with subprocess.Popen(command, cwd=CLONE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        assert child.stdout
        for data in child.stdout:
            line = data.decode("ascii", "ignore").rstrip()
            lines.append(line)
            if line.startswith(_PROGRESS_WORDS):
                print(f"  {line.partition(' (from')[0][:76]}", flush=True)
    if child.returncode:
        raise SetupError("\n".join([f"{failure}:", *lines[-20:]]))
