"""The commands that get registered, and the events that hooks.json lists for them."""

import json
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cogniz_hooks.agents import INSTALLED_ONLY
from cogniz_hooks.agents.descriptor import Agent, HookEvent
from cogniz_hooks.config.paths import bundled, hooks_folder
from cogniz_hooks.system.json_fields import text_in

SCRIPTS = ("session-start", "search-memories", "auto-save")

_SCRIPT = re.compile("|".join(SCRIPTS))
# Marks a command as ours wherever the clone was, so that a moved one is replaced and not doubled.
_OUR_COMMAND = re.compile(rf" -X utf8 .*hooks/({_SCRIPT.pattern})\.py.* --agent \w+ ")
_GONE = {"systemMessage": "cogniz-hooks cannot start, so nothing is remembered. Run its install.py again."}


class Hook(NamedTuple):
    event: str
    matcher: str
    command: str
    timeout: int


@dataclass(frozen=True)
class Commands:
    """What one agent is to run."""

    agent: Agent
    is_installed_only: bool = False
    has_hooks: bool = True  # False where the repository has committed ones, which serve instead.

    def script(self, name: str) -> list[str]:
        """Runs a hook in a process of its own."""
        return self._python(Path(hooks_folder(), f"{name}.py").as_posix())

    def hook_command(self, name: str) -> list[str]:
        """Hands the event to the warm process, and otherwise runs the script."""
        if not _has("client.sh"):
            return self.script(name)
        return ["sh", str(Path(hooks_folder(), "client.sh")), *self.script(name)]

    def relay(self) -> list[str]:
        """The one child through which a plugin sends all its events. Empty where there can be none."""
        if not _has("relay.sh"):
            return []
        return ["sh", str(Path(hooks_folder(), "relay.sh")), sys.executable, *self._options()]

    def server(self) -> list[str]:
        return self._python("-m", "cogniz_hooks", "mcp")

    def hooks(self) -> list[Hook]:
        """Those of hooks.json that the agent has, with absolute commands that cannot fail."""
        hooks = []
        for name, (group,) in json.loads(Path(bundled("hooks.json")).read_bytes())["hooks"].items():
            if self.agent.events is None:
                event = HookEvent(name, group.get("matcher", ""))
            elif name in self.agent.events:
                event = self.agent.events[name]
            else:
                continue
            (handler,) = group["hooks"]
            # User-level hooks that act only in some projects must stay silent in the others.
            tells_of_failure = name == "SessionStart" and not self.is_installed_only
            line = self.shell_line(_SCRIPT.findall(handler["command"])[0], tells_of_failure=tells_of_failure)
            timeout = handler["timeout"] * self.agent.timeout_units_per_second
            hooks.append(Hook(event.name, event.matcher, line, timeout))
            if name == "PostToolUse":
                hooks += [hooks[-1]._replace(event=each, matcher="") for each in self.agent.further_events]
        return hooks

    def shell_line(self, script: str, *, tells_of_failure: bool) -> str:
        on_failure = f"echo {shlex.quote(json.dumps(_GONE))}" if tells_of_failure else "true"
        return f"{shlex.join(self.hook_command(script))} 2>/dev/null || {on_failure}"

    def is_ours(self, handler: object) -> bool:
        return bool(_OUR_COMMAND.search(text_in(handler, "command")))

    def _python(self, *arguments: str) -> list[str]:
        return [Path(sys.executable).as_posix(), "-I", "-X", "utf8", *arguments, *self._options()]

    def _options(self) -> list[str]:
        options = ["--agent", self.agent.name]
        if self.is_installed_only:
            options.append(INSTALLED_ONLY)
        return options


def _has(shell_script: str) -> bool:
    """An environment that an earlier version made has no copy of it until install.py has run again."""
    return sys.platform != "win32" and Path(hooks_folder(), shell_script).exists()
