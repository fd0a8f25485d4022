"""What `doctor` says of each agent: where it is registered, and whether its hooks have fired."""

import os
from collections.abc import Iterator
from itertools import chain

from cogniz_hooks.agents import DEFAULT_AGENT, INSTALLED_ONLY
from cogniz_hooks.agents.claude import setup as claude
from cogniz_hooks.agents.descriptor import Agent, all_agents
from cogniz_hooks.doctor.findings import FAULT, INSTALL, NOTE, OK, Finding
from cogniz_hooks.install import shared
from cogniz_hooks.install.commands import SCRIPTS
from cogniz_hooks.install.entries import SERVER_EVENT, Plugin, SettingsEntry
from cogniz_hooks.install.registration import is_present, project_entries, user_entries
from cogniz_hooks.project.installed import is_installed
from cogniz_hooks.project.locate import Place
from cogniz_hooks.store.database import Store
from cogniz_hooks.system import shells
from cogniz_hooks.system.clock import age
from cogniz_hooks.system.errors import ConfigFault


def registrations(place: Place) -> tuple[list[Agent], list[Finding]]:
    """The agents that are registered for this project, and what there is to say."""
    registered, findings = [], []
    for agent in all_agents():
        try:
            found = list(_of_agent(agent, place))
        except ConfigFault as fault:
            fix = f"mend the file; {agent.title} cannot use it as it is"
            findings.append(Finding(agent.name, FAULT, str(fault), fix))
            continue
        if found:
            registered.append(agent)
            findings += found
        elif is_present(agent):
            detail = f"not registered; `cogniz-hooks install --agent {agent.name}` does that"
            findings.append(Finding(agent.name, NOTE, detail))
    if not registered:
        detail = "the hooks are not registered for this project"
        findings.append(Finding("registration", FAULT, detail, INSTALL))
    return registered, findings


def activity(store: Store, registered: list[Agent]) -> Iterator[Finding]:
    for agent in registered:
        moments = {script: store.state.last_fired(agent.name, script) for script in SCRIPTS}
        if any(moments.values()):
            fired = (f"{script} {age(at) if at else 'never'}" for script, at in moments.items())
            yield Finding(agent.name, OK, f"last fired: {', '.join(fired)}")
        else:
            step = agent.trust_step or f"start `{agent.name}` here"
            yield Finding(agent.name, NOTE, f"registered but never fired; {step}")


def _of_agent(agent: Agent, place: Place) -> Iterator[Finding]:
    name = agent.name
    yield from _of_scope(name, place, project_entries(agent, place), INSTALL)
    yield from _of_scope(name, place, user_entries(agent), f"{INSTALL}, with --user if it was so installed")
    if shared.has_usable_hooks(agent, place) and shared.is_taking_part(agent, place):
        yield Finding(name, OK, "runs the hooks that the team has committed")
    if name == DEFAULT_AGENT:
        if claude.has_our_plugin(place):
            yield Finding(name, OK, "enabled as a plugin")
        for path in claude.files_that_switch_hooks_off(place):
            yield Finding(name, FAULT, f"{path} switches all hooks off", "remove disableAllHooks there")


def _of_scope(agent: str, place: Place, entries: list[SettingsEntry], fix: str) -> Iterator[Finding]:
    if not entries or not entries[0].registered():
        return
    for entry in entries:
        commands = entry.registered()
        words = set()
        for command in chain.from_iterable(commands.values()):
            words.update(shells.words_in(command))
        if INSTALLED_ONLY in words and not is_installed(agent, place):
            return
        if gone := sorted(word for word in words if os.path.isabs(word) and not os.path.exists(word)):
            yield Finding(agent, FAULT, f"{entry.path} runs {gone[0]}, which is gone", fix)
            return
        if missing := [event for event in entry.wanted() if event not in commands]:
            level = NOTE if missing == [SERVER_EVENT] else FAULT
            yield Finding(agent, level, f"{entry.path} lacks {', '.join(missing)}", fix)
            return
    shell = entries[0].commands.shell
    lines = chain.from_iterable(entries[0].registered().values())
    if not isinstance(entries[0], Plugin) and any(shells.shell_of(line) is not shell for line in lines):
        yield Finding(agent, FAULT, f"{entries[0].path} has commands that {shell.value} cannot run", fix)
        return
    yield Finding(agent, OK, f"registered in {entries[0].path}")
