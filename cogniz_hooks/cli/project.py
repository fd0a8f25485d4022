"""The project that a command acts on."""

from collections.abc import Iterator
from contextlib import contextmanager

from cogniz_hooks.cli.terminal import confirm, say
from cogniz_hooks.operations import project
from cogniz_hooks.project.handover import take_notices
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store


@contextmanager
def opened(workspace: Workspace | None = None) -> Iterator[tuple[Workspace, Store]]:
    with project.opened(workspace, warn=say) as (workspace, store):
        for notice in take_notices(workspace.project.store_id):
            say(f"Note: {notice}.")
        yield workspace, store


def ask_for_approvals(workspace: Workspace, *, yes: bool) -> Workspace:
    """Show what awaits approval. Returns the workspace as it is after the answers."""
    from cogniz_hooks.config.trust import approve

    asked = set()
    # One approval can bring up another, such as an approved URL that is plain HTTP.
    while question := next((each for each in workspace.project.questions if each[1] not in asked), None):
        asked.add(question[1])
        say(f"Needs your approval: {question[0]}.")
        if confirm("Use it?", yes=yes):
            approve(question)
            workspace = Workspace(workspace.place)
        else:
            say("It stays unused. To approve it, run this command on a terminal or with --yes.")
    return workspace
