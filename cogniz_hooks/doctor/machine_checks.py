"""What `doctor` says of this machine's SQLite and file system. These checks need no store."""

import ctypes
import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing

from cogniz_hooks.config.paths import home
from cogniz_hooks.doctor.findings import FAULT, Finding
from cogniz_hooks.system import process
from cogniz_hooks.system.files import ancestors

_OLDEST_SQLITE = (3, 34)
_SQLITE_PROBES = {"FTS5": "CREATE VIRTUAL TABLE probe USING fts5 (text)", "JSON": "SELECT json('{}')"}
_ANOTHER_PYTHON = "install again with a Python from python.org, Homebrew, conda or `uv python install`"

_LINUX_MOUNTS = "/proc/self/mounts"
_NETWORK_FILE_SYSTEMS = frozenset(
    """afpfs afs beegfs blobfuse ceph cifs davfs gcsfuse glusterfs gpfs lustre nfs nfs4 panfs rclone s3fs
    smb3 smbfs sshfs webdav""".split()
)
_WINDOWS_REMOTE_DRIVE = 4


def sqlite_faults() -> Iterator[Finding]:
    """Any of these keeps every store from working."""
    ours = f"the SQLite {sqlite3.sqlite_version} of {os.path.realpath(sys.executable)}"
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        yield Finding("sqlite", FAULT, f"{ours} is older than 3.34", _ANOTHER_PYTHON)
    with closing(sqlite3.connect(":memory:")) as db:
        for feature, probe in _SQLITE_PROBES.items():
            try:
                db.execute(probe)
            except sqlite3.OperationalError:
                yield Finding("sqlite", FAULT, f"{ours} was built without {feature}", _ANOTHER_PYTHON)


def home_faults() -> Iterator[Finding]:
    if kind := _network_file_system(os.path.realpath(home())):
        yield Finding(
            "home",
            FAULT,
            f"{home()} is on a network file system ({kind}), where SQLite's locks cannot be relied on",
            "close your agents, move it to a local disk, and export COGNIZ_HOME=THAT_FOLDER in your profile",
        )


def _network_file_system(path: str) -> str:
    """The type of the file system that holds `path`, or "" if it is a local one."""
    if sys.platform == "win32":
        drive = os.path.splitdrive(path)[0] + os.sep
        return (
            "a shared drive" if ctypes.windll.kernel32.GetDriveTypeW(drive) == _WINDOWS_REMOTE_DRIVE else ""
        )
    mounts = _mounts()
    for folder in ancestors(path):
        if folder in mounts:
            kind = mounts[folder].removeprefix("fuse.")
            return kind if kind in _NETWORK_FILE_SYSTEMS else ""
    return ""


def _mounts() -> dict[str, str]:
    """The type of the file system at each mount point. A later mount covers an earlier one."""
    if not os.path.exists(_LINUX_MOUNTS):  # macOS and the BSDs print "SOURCE on FOLDER (TYPE, OPTIONS)".
        return dict(re.findall(r" on (/.*) \((\w+)", process.run(["/sbin/mount"]).output))
    mounts = {}
    with open(_LINUX_MOUNTS, "rb") as table:
        for line in table:
            folder, kind = os.fsdecode(line).split(" ")[1:3]
            # A space or the like is written as a backslash and three octal digits.
            mounts[re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), folder)] = kind
    return mounts
