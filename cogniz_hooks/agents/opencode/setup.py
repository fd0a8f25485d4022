"""Where OpenCode looks for plugins. Ours, plugin.js, picks the events and names the MCP server too."""

import os
from functools import partial
from pathlib import Path

from cogniz_hooks.agents.descriptor import Agent, Format, Reopening, Slot
from cogniz_hooks.agents.opencode import NAME, history


def described_as(name: str, title: str) -> Agent:
    """OpenCode, or a fork that has only changed the name of its folders."""

    def user_folder() -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", name)

    return Agent(
        name=name,
        title=title,
        user_folder=user_folder,
        user_slots=lambda: _slots(user_folder()),
        project_slots=lambda place: _slots(Path(place.root, f".{name}")),
        reopening=Reopening(
            resume=("--session",), first_prompt=("--prompt",), has_session=partial(history.has_session, name)
        ),
        shell_variables=(name.upper(),),
    )


def _slots(folder: Path) -> list[Slot]:
    return [Slot(folder / "plugins" / "cogniz-hooks.js", Format.PLUGIN)]


AGENT = described_as(NAME, "OpenCode")
