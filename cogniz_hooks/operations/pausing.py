"""Begin and end a pause."""

import json
import time
from pathlib import Path

from cogniz_hooks.capture.off_record import is_paused, past_pauses
from cogniz_hooks.config.paths import PAST_PAUSES, PAUSED
from cogniz_hooks.importers.git_log import keep_out
from cogniz_hooks.importers.markdown.paused import keep_new_lines_out, lines_outside_git
from cogniz_hooks.operations.past import agents_note_files
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import remove_if_present, write_atomically

_MOST_TIPS = 500


def pause(workspace: Workspace) -> bool:
    """False if it was paused already."""
    if is_paused(workspace):
        return False
    listing = ("rev-list", "--no-walk", "--ignore-missing", "--branches", "HEAD", "--")
    tips = workspace.checkout.ask(*listing).split()[:_MOST_TIPS] if workspace.checkout else []
    lines = sorted(lines_outside_git(workspace, agents_note_files(workspace)))
    begun = {"since": time.time(), "tips": tips, "lines": lines}
    write_atomically(workspace.data_path(PAUSED), json.dumps(begun))
    return True


def resume(workspace: Workspace, store: Store) -> bool:
    """False if it was not paused."""
    if not is_paused(workspace):
        return False
    pause_file = Path(workspace.data_path(PAUSED))
    begun = json.loads(pause_file.read_bytes())
    keep_out(workspace, store, since=begun["since"], older_tips=begun["tips"])
    notes = agents_note_files(workspace)
    keep_new_lines_out(workspace, store, notes, since=begun["since"], lines_before=begun.get("lines", []))
    pauses = [*past_pauses(workspace), (begun["since"], time.time())]
    write_atomically(workspace.data_path(PAST_PAUSES), json.dumps(pauses))
    remove_if_present(str(pause_file))
    return True
