"""The commands that get registered, and the events that hooks.json lists for them."""

import json
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cogniz_hooks.agents import INSTALLED_ONLY
from cogniz_hooks.agents.descriptor import Agent, HookEvent
from cogniz_hooks.config.paths import bundled, hooks_folder
from cogniz_hooks.system.json_fields import text_in
from cogniz_hooks.system.shells import Shell, unfailing_line

SCRIPTS = ("session-start", "search-memories", "auto-save")

_SCRIPT = re.compile("|".join(SCRIPTS))
# Marks a command as ours wherever the clone was, so that a moved one is replaced and not doubled.
_OUR_COMMAND = re.compile(rf" -X utf8 .*hooks/({_SCRIPT.pattern})\.py.* --agent \w+ ")
_GONE = "cogniz-hooks cannot start, so nothing is remembered. Run its install.py again."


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

    @property
    def shell(self) -> Shell:
        """The one that the agent runs hooks in on this machine."""
        if sys.platform != "win32":
            return Shell.SH
        if self.agent.windows_shell is Shell.SH and not find_sh():
            return Shell.POWERSHELL
        return self.agent.windows_shell

    def handler_fields(self) -> dict[str, str]:
        """What a handler needs besides its command and timeout."""
        if self.agent.takes_shell_field and self.shell is Shell.POWERSHELL:
            return {"shell": "powershell"}
        return {}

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
        return unfailing_line(self.shell, self.hook_command(script), _GONE if tells_of_failure else "")

    def is_ours(self, handler: object) -> bool:
        return bool(_OUR_COMMAND.search(text_in(handler, "command")))

    def _python(self, *arguments: str) -> list[str]:
        return [Path(sys.executable).as_posix(), "-I", "-X", "utf8", *arguments, *self._options()]

    def _options(self) -> list[str]:
        options = ["--agent", self.agent.name]
        if self.is_installed_only:
            options.append(INSTALLED_ONLY)
        return options


def find_sh() -> str | None:
    """On Windows it comes with git, which as a rule leaves it off the PATH."""
    if shell := shutil.which("sh"):
        return shell
    folders = [str(folder / "bin") for folder in Path(shutil.which("git") or "").parents[1:3]]
    return shutil.which("bash", path=os.pathsep.join(folders))


def _has(shell_script: str) -> bool:
    """An environment that an earlier version made has no copy of it until install.py has run again."""
    return sys.platform != "win32" and Path(hooks_folder(), shell_script).exists()
