"""A request and its reply, as they pass through a lane. hooks/client.sh is the other end."""

import os
import time
from typing import NamedTuple


class Request(NamedTuple):
    folder: str
    umask: int
    words: list[str]  # The script's name, and its options.
    environment: dict[bytes, bytes]
    data: bytes

    @classmethod
    def parse(cls, message: bytes) -> "Request":
        """Raises ValueError if it was cut short.

        After a line with the umask, each field ends in a zero byte. An empty field closes the folder with
        the words, and another the variables, or the path of a file that holds them.
        """
        umask, fields = message.split(b"\n", 1)
        command, variables, data = fields.split(b"\0\0")
        if not data.endswith(b"\0"):
            raise ValueError("the request has no end")
        folder, *words = os.fsdecode(command).split("\0")
        if variables.startswith(b"/proc/"):
            variables = _read_variables(variables)
        environment = {}
        for variable in variables.split(b"\0"):
            name, _, value = variable.partition(b"=")
            if name:
                environment[name] = value
        return cls(folder, int(umask, 8), words, environment, data[:-1])

    def take_over(self) -> None:
        """Give this process the surroundings that the client has, and nothing of the one before."""
        for name in os.environb.keys() - self.environment.keys():
            del os.environb[name]
        for name, value in self.environment.items() - os.environb.items():
            os.environb[name] = value
        time.tzset()
        os.umask(self.umask)
        os.chdir(self.folder)


def _read_variables(path: bytes) -> bytes:
    """The file turns empty when its process dies, which must not pass for an environment without settings."""
    with open(path, "rb", buffering=0) as file:
        variables = file.readall()
        if not os.pread(file.fileno(), 1, 0):
            raise ValueError("the client has ended")
    return variables


def reply_line(text: str) -> bytes:
    """One line, which a shell can tell from one that was cut short, and restore with `printf %b`."""
    escaped = text.encode("utf-8", "replace").replace(b"\\", b"\\\\").replace(b"\n", b"\\n")
    return b"=" + escaped + b"\n"
