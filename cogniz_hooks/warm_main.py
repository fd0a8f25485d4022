"""The program of the warm process: what it loads, and what it does with a request."""

import gc
import importlib
import pkgutil
from collections.abc import Callable
from functools import partial

from cogniz_hooks import agents, hooks, worker
from cogniz_hooks.hooks.dispatch import respond
from cogniz_hooks.hooks.payload import needs_no_reply
from cogniz_hooks.project.locate import Place
from cogniz_hooks.store.open_logs import OpenLogs
from cogniz_hooks.sync import launch
from cogniz_hooks.warm.code import CodeWatch
from cogniz_hooks.warm.folder import RunFolder
from cogniz_hooks.warm.request import Request
from cogniz_hooks.warm.server import Server

# A hook or the worker imports these only once it needs them. Loaded here, they are there in every fork.
_PRELOADED = (
    *(f"hooks.{module.name}" for module in pkgutil.iter_modules(hooks.__path__) if module.name != "runner"),
    "recall.tool_records",
    "worker.upkeep",
    *(f"agents.{name}.history" for name in agents.AGENTS),
)


class _Hooks:
    def __init__(self) -> None:
        self._logs = OpenLogs()
        self._places: list[Place] = []

    def answer(self, request: Request) -> str:
        if needs_no_reply(request.data):
            return ""
        script, *options = request.words
        with self._logs.keeping(), launch.collecting_work() as self._places:
            return respond(script.removesuffix(".py"), request.data, options)

    def take_work(self) -> list[Callable[[], None]]:
        places, self._places = self._places, []
        return [partial(worker.main, place.directory, place.root) for place in places]

    def rest(self) -> None:
        self._logs.close()


def preload() -> None:
    for name in _PRELOADED:
        importlib.import_module(f"cogniz_hooks.{name}")


def main(watch: CodeWatch) -> None:
    preload()
    gc.freeze()  # A collection in a fork would otherwise copy all that is loaded.
    Server(RunFolder(), watch, _Hooks()).run()
