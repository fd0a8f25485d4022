"""The hidden command `git-event`, which the post-commit and post-checkout hooks run."""

import os
import time

import click

from cogniz_hooks.capture.branches import note_checkout
from cogniz_hooks.capture.off_record import is_saving
from cogniz_hooks.cli.brief import next_brief
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import say
from cogniz_hooks.config.globs import matches
from cogniz_hooks.importers.git_log import import_commits
from cogniz_hooks.install import git_hooks
from cogniz_hooks.model.memory import HANDOFF
from cogniz_hooks.operations.opening import current_workspace, start_background_work
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.render import Quoted
from cogniz_hooks.recall.task_record import TaskRecord
from cogniz_hooks.system.clock import age
from cogniz_hooks.system.git import Checkout
from cogniz_hooks.system.process import HOOK_SECONDS, time_allowance
from cogniz_hooks.system.text import clip, counted, one_line

_TEMPLATES = (".example", ".sample", ".template", ".dist")
_LITTER = ("__pycache__/", "node_modules/", ".venv/", ".DS_Store", ".pytest_cache/", ".ipynb_checkpoints/")
_MOST_NAMED = 5


@click.command("git-event", hidden=True)
@click.argument("event", type=click.Choice(git_hooks.EVENTS))
@click.argument("arguments", nargs=-1)
@time_allowance(HOOK_SECONDS)
def git_event(event: str, arguments: tuple[str, ...]) -> None:
    """Called by the git hooks."""
    workspace = current_workspace()
    checkout = workspace.checkout
    is_of_files = event == "post-checkout" and arguments[-1:] != ("1",)
    # A rebase fires both hooks at every step.
    if not checkout or is_of_files or workspace.settings.disabled or _is_rebasing(checkout):
        return
    if event == "post-commit":
        _warn_of_unwanted_files(workspace, checkout)
    with opened(workspace) as (_, store):
        if is_saving(workspace) and workspace.settings.history.enabled:
            with store.writing():
                note_checkout(workspace, store, time.time())
            list(import_commits(workspace, store, workspace.settings.history.commits, only_new=True))
        if event == "post-checkout":
            for line in _state_in_two_lines(workspace, next_brief(workspace, store)):
                click.echo(f"cogniz-hooks: {clip(one_line(line), 140)}")
        start_background_work(workspace, store)


def _is_rebasing(checkout: Checkout) -> bool:
    return any(
        os.path.isdir(os.path.join(checkout.git_dir, name)) for name in ("rebase-merge", "rebase-apply")
    )


def _state_in_two_lines(workspace: Workspace, quoted: Quoted) -> tuple[str, str]:
    branch = workspace.branch()
    records = (each for each in quoted.records if isinstance(each, TaskRecord) or each.lead.kind == HANDOFF)
    record = next(records, None)
    if not record:
        count = counted(len(quoted.records), "memory", "memories")
        return f"{branch}: no work is recorded on this branch yet", f"{count} would be in its brief"
    first = f"{branch}: last worked on {age(record.lead.created_at)}"
    if not isinstance(record, TaskRecord):
        return first, f"handoff: {record.lead.text}"
    loose_ends = []
    if record.is_open:
        loose_ends += [f"Still failing: {failure.head}" for failure in record.task.failures]
        loose_ends += [f"Open task: {item}" for item in record.task.open_items]
    return f"{first}. {record.task.goal.title}", "; ".join(loose_ends) or "nothing was left failing or open"


def _warn_of_unwanted_files(workspace: Workspace, checkout: Checkout) -> None:
    added = checkout.run(
        "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", "--diff-filter=A", "HEAD"
    )
    unwanted = [path for path in added.output.split("\0") if path and _is_unwanted(workspace, path)]
    if not unwanted:
        return
    names = workspace.redact_line(", ".join(unwanted[:_MOST_NAMED]))
    if len(unwanted) > _MOST_NAMED:
        names += f" and {len(unwanted) - _MOST_NAMED} more"
    say(f"cogniz-hooks: warning: this commit adds {names}, which rarely belong in git.")
    say("cogniz-hooks: to take a file out again: git rm -r --cached PATH && git commit --amend")


def _is_unwanted(workspace: Workspace, path: str) -> bool:
    if any(name in path for name in _LITTER):
        return True
    return matches(workspace.settings.auto_save.sensitive, path) and not path.endswith(_TEMPLATES)
