"""The loop of the warm process.

It serves one request at a time, in the environment and folder of that request's client. A client that finds
it busy does the work itself, and a spare copy of the process is forked for the next time.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from itertools import count
from typing import Protocol

from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.files import make_private_folder, remove_if_present
from cogniz_hooks.warm.code import CodeWatch
from cogniz_hooks.warm.folder import CARD, CROWDED, LANES, LAST_FAULT, RunFolder
from cogniz_hooks.warm.lane import Lane, remove_lane
from cogniz_hooks.warm.request import Request, reply_line

_TICK_SECONDS = 0.5
_MOST_SPARES = 4
_SPARE_IDLE_SECONDS = 2 * MINUTE


class _LibraryNeeded(BaseException):
    """Passes through the handlers of ordinary errors, so that the client does the work instead."""


class _NoLibraries:
    """An import finder. A library could never be unloaded, and any one would double our memory."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        package = name.partition(".")[0]
        if package == "cogniz_hooks" or package in sys.stdlib_module_names or package.startswith("_"):
            return
        if PathFinder.find_spec(package):  # The standard library tries some that are not there.
            raise _LibraryNeeded(name)


@contextmanager
def _without_libraries() -> Iterator[None]:
    """The block ends early where it would import a third-party library."""
    sys.meta_path.insert(0, _NoLibraries)
    try:
        with suppress(_LibraryNeeded):
            yield
    finally:
        sys.meta_path.remove(_NoLibraries)


class Service(Protocol):
    def answer(self, request: Request) -> str: ...

    def take_work(self) -> list[Callable[[], None]]:
        """What the last request left to be done, each in a fork."""

    def rest(self) -> None:
        """Close all that was kept open."""


class Server:
    def __init__(self, folder: RunFolder, watch: CodeWatch, service: Service) -> None:
        self._folder = folder
        self._watch = watch
        self._service = service
        self._leader = os.getpid()
        self._numbers = count()
        self._spares: set[int] = set()
        self._children: set[int] = set()
        self._served_at = time.monotonic()

    def run(self) -> None:
        """Until the last owner has gone, or the code has changed."""
        os.chdir(os.sep)
        make_private_folder(self._folder.path(LANES))
        self._remove_lanes()
        self._folder.put_up_card()
        for name in (LAST_FAULT, CROWDED):
            remove_if_present(self._folder.path(name))
        try:
            self._serve_while(self._tend)
        finally:
            remove_if_present(self._folder.path(CARD))
            self._remove_lanes()

    def _serve_while(self, is_wanted: Callable[[], bool]) -> None:
        lane = self._new_lane()
        lane.open()
        while is_wanted():
            if lane.has_request(_TICK_SECONDS):
                if self._watch.has_changed():
                    break
                lane = self._serve(lane)
                continue
            self._service.rest()
            if lane.is_abandoned():
                lane.close()
                lane = self._new_lane()
                lane.open()
        lane.close()
        self._service.rest()

    def _serve(self, lane: Lane) -> Lane:
        """Returns the next lane. A client that gets no reply does the work itself."""
        line, next_lane = b"", self._new_lane()
        with lane.showing_life(), _without_libraries(), suppress(Exception):
            request = Request.parse(lane.read())
            request.take_over()
            line = reply_line(self._service.answer(request))
        next_lane.open()  # Before the reply, since the next event may follow at once.
        lane.write(line)
        for work in self._service.take_work():
            self._fork(work)
        lane.close()
        os.chdir(os.sep)  # A folder of the user's must not stay in use.
        self._served_at = time.monotonic()
        return next_lane

    def _fork(self, work: Callable[[], None]) -> int:
        self._service.rest()  # SQLite's connections must not cross a fork.
        if child := os.fork():
            self._children.add(child)
            return child
        try:
            os.closerange(3, 1024)  # Our lane and our lock must close when we end.
            work()
        finally:
            os._exit(0)

    def _new_lane(self) -> Lane:
        name = f"{self._leader}.{os.getpid()}.{next(self._numbers)}"
        return Lane(os.path.join(self._folder.path(LANES), name))

    def _tend(self) -> bool:
        """The leader's chores between requests. False once nobody needs it."""
        self._collect_children()
        if os.path.exists(self._folder.path(CROWDED)):
            remove_if_present(self._folder.path(CROWDED))
            if len(self._spares) < _MOST_SPARES:
                self._spares.add(self._fork(self._serve_as_a_spare))
        return self._folder.has_owners()

    def _serve_as_a_spare(self) -> None:
        def is_wanted() -> bool:
            self._collect_children()
            return os.getppid() == self._leader and time.monotonic() - self._served_at < _SPARE_IDLE_SECONDS

        self._children, self._served_at = set(), time.monotonic()
        self._serve_while(is_wanted)

    def _collect_children(self) -> None:
        for child in list(self._children):
            if os.waitpid(child, os.WNOHANG)[0]:
                self._children.remove(child)
                self._spares.discard(child)
                self._remove_lanes(f"{self._leader}.{child}.")

    def _remove_lanes(self, prefix: str = "") -> None:
        for path in self._folder.lanes(prefix):
            remove_lane(path)
