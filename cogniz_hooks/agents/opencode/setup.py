"""Where OpenCode looks for plugins. Ours, plugin.js, picks the events and names the MCP server too."""

import os
from pathlib import Path

from cogniz_hooks.agents.descriptor import Agent, Format, Reopening, Slot
from cogniz_hooks.agents.opencode import NAME, history


def user_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")


def _slots(folder: Path) -> list[Slot]:
    return [Slot(folder / "plugins" / "cogniz-hooks.js", Format.PLUGIN)]


AGENT = Agent(
    name=NAME,
    title="OpenCode",
    user_folder=user_folder,
    user_slots=lambda: _slots(user_folder()),
    project_slots=lambda place: _slots(Path(place.root, ".opencode")),
    reopening=Reopening(resume=("--session",), first_prompt=("--prompt",), has_session=history.has_session),
    shell_variable="OPENCODE",
)
