"""The prompt `review`: the stored decisions that the current changes are to be checked against."""

from cogniz_hooks.capture.filters import is_excluded
from cogniz_hooks.mcp.tools import Tools, labelled
from cogniz_hooks.model.memory import RULE_KINDS, Memory
from cogniz_hooks.model.standing import in_force
from cogniz_hooks.operations.searching import Searcher
from cogniz_hooks.project.personal import personal_store
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.git_diffs import uncommitted_diffs
from cogniz_hooks.recall.on_tool import notes_on_file
from cogniz_hooks.recall.render import quote
from cogniz_hooks.recall.rules import rules_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection

_MOST_RULES, _MOST_FILES, _BUDGET = 15, 100, 6000


def review(tools: Tools) -> str:
    with tools.opened() as (workspace, store):
        records = labelled(workspace, store, _rules_for_the_diff(workspace, store))
        rules = tools.tell(store, quote(records, _BUDGET), "MCP review")
    if not rules:
        return "Tell me that no decisions are stored yet, so there is nothing to check against."
    return (
        "Read the current changes (`git diff HEAD`, and untracked files) and check them against these "
        "records. Report each conflict with its file, line and record id, or say that there is none. "
        f"Change nothing.\n\n{rules}"
    )


def _rules_for_the_diff(workspace: Workspace, store: Store) -> list[Memory]:
    """The rules in force, then decisions on its files, those that share its words, and the newest."""
    paths, lines = [], []
    if checkout := workspace.checkout:
        for diff in uncommitted_diffs(checkout):
            if not is_excluded(workspace, diff.path):
                paths.append(diff.path or diff.old_path)
                lines += diff.added[:40]
        paths += checkout.ask("ls-files", "-z", "--others", "--exclude-standard").split("\0")
    with personal_store() as personal:
        found = [entry.memory for entry in in_force(rules_in(store, personal))]
    for path in filter(None, paths[:_MOST_FILES]):
        found += notes_on_file(store, path)
    searcher = Searcher(workspace, store, _MOST_RULES // 3, by_meaning=False)
    for kind in RULE_KINDS:
        hits = searcher.find("\n".join(paths + lines)[:20_000], remotely=False, among=Selection(kind=kind))
        found += [hit.memory for hit in hits]
    found += store.memories.newest_of(RULE_KINDS, _MOST_RULES)
    return list({memory.id: memory for memory in found}.values())[:_MOST_RULES]
