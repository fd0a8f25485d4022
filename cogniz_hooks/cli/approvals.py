"""Ask the user about settings that came with the repository."""

from cogniz_hooks.cli.terminal import confirm, say
from cogniz_hooks.config.trust import approve
from cogniz_hooks.project.workspace import Workspace


def ask_for_approvals(workspace: Workspace, *, yes: bool) -> Workspace:
    """Show what awaits approval. Returns the workspace as it is after the answers."""
    asked = set()
    # One approval can bring up another, such as an approved URL that is plain HTTP.
    while questions := [each for each in workspace.project.questions if each[1] not in asked]:
        wording, token = questions[0]
        asked.add(token)
        say(f"Needs your approval: {wording}.")
        if confirm("Use it?", yes=yes):
            approve(questions[0])
            workspace = Workspace(workspace.place)
        else:
            say("It stays unused. To approve it, run this command on a terminal or with --yes.")
    return workspace
