"""Choose where each agent is wired, ask where that takes consent, and make or show the changes."""

from dataclasses import dataclass
from pathlib import Path

import click

from cogniz_hooks.agents import AGENTS, DEFAULT_AGENT, INSTALLED_ONLY
from cogniz_hooks.agents.wiring import plan, setup_of
from cogniz_hooks.agents.wiring.entries import Entry
from cogniz_hooks.cli.terminal import confirm
from cogniz_hooks.project.installed import is_installed, is_installed_elsewhere, set_installed
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import is_within
from cogniz_hooks.system.git import checkout_at

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@dataclass
class Wirer:
    place: Place
    for_user: bool
    is_dry_run: bool
    yes: bool = False

    def wire(self, agent: str) -> None:
        setup, title = setup_of(agent), AGENTS[agent]
        entries = setup.user_entries([]) if self.for_user else setup.project_entries(self.place)
        if not self.for_user and agent != DEFAULT_AGENT and _acts_everywhere(agent):
            click.echo(f"{title}: already registered for all your projects.")
            return
        obstacle = "" if self.for_user else self._why_not_in_the_project(agent, entries)
        entries = setup.user_entries([INSTALLED_ONLY]) if obstacle else entries
        changes, files = plan.to_put(entries), _listed(entries)
        if obstacle and changes and not self.is_dry_run:
            question = f"{obstacle}. Add hooks to {files}? They act only in projects where you install."
            if not confirm(question, yes=self.yes):
                click.echo(f"{title}: left out. {obstacle}; to add hooks to {files}, run install with --yes.")
                return
        self._carry_out(changes)
        if self.is_dry_run:
            return
        if obstacle:
            set_installed(agent, self.place, is_wanted=True)
        click.echo(f"{title}: {'registered' if changes else 'already registered'} in {files}.")
        if changes and setup.TRUST_STEP and agent != DEFAULT_AGENT:
            click.echo(f"  One step is yours: {setup.TRUST_STEP}.")

    def unwire(self, agent: str) -> bool:
        """False if there was nothing to remove."""
        setup, was_installed = setup_of(agent), is_installed(agent, self.place)
        entries = setup.user_entries([]) if self.for_user else setup.project_entries(self.place)
        is_last = was_installed and not is_installed_elsewhere(agent, self.place)
        if not self.for_user and is_last and not _acts_everywhere(agent):
            entries += setup.user_entries([])
        changes = plan.to_remove(entries)
        self._carry_out(changes)
        if not self.is_dry_run and (changes or was_installed):
            set_installed(agent, self.place, is_wanted=False)
            where = " and ".join(str(change.path) for change in changes) or "this project"
            click.echo(f"{AGENTS[agent]}: removed from {where}.")
        if not self.for_user and _acts_everywhere(agent):
            click.echo(f"{AGENTS[agent]}: still registered for all your projects; see `uninstall --user`.")
        return bool(changes) or was_installed

    def _why_not_in_the_project(self, agent: str, entries: list[Entry]) -> str:
        if not entries:
            return f"{AGENTS[agent]} reads only user-level settings"
        for path in (entry.path for entry in entries if is_within(str(entry.path), self.place.root)):
            # Our commands name paths of this machine, which must not be committed.
            if agent != DEFAULT_AGENT and self._is_tracked(path):
                return f"{path} is part of the repository"
        return ""

    def _is_tracked(self, path: Path) -> bool:
        checkout = checkout_at(self.place.root)
        is_inside = is_within(str(path.resolve()), self.place.root)
        return not is_inside or bool(
            checkout and checkout.ask("ls-files", "--", f":(literal){path.resolve()}")
        )

    def _carry_out(self, changes: list[plan.Change]) -> None:
        for change in changes:
            if not self.is_dry_run:
                change.apply()
                continue
            for line in change.diff():
                click.secho(line, fg=_COLOURS.get(line[:1]))


def _acts_everywhere(agent: str) -> bool:
    try:
        commands = setup_of(agent).user_entries([])[0].registered()
    except ConfigFault:  # The agent cannot read that file either.
        return False
    return any(INSTALLED_ONLY not in command for each in commands.values() for command in each)


def _listed(entries: list[Entry]) -> str:
    return " and ".join(dict.fromkeys(str(entry.path) for entry in entries))
