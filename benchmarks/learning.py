"""Import sets of real sessions, count the lines that ask for a preference, and list the proposals.

Usage: learning.py [--words] FOLDER...   Each folder has claude/*.jsonl, and may have codex/*.jsonl.
"""

import argparse
import json
import os
import re
from pathlib import Path

from harness import scratch_machine

# isort: split
from support.downloads import DOWNLOADS
from support.inside import opened

from cogniz_hooks.learning.corrections import MOST_NUDGES, NUDGE, correction_in
from cogniz_hooks.model import turn
from cogniz_hooks.operations import proposals
from cogniz_hooks.operations.past import past_imports


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--words", action="store_true", help="without the sentence model")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("COGNIZ_", "CLAUDE_", "CODEX_", "XDG_"))]:
        del os.environ[name]
    for folder in options.folders:
        with scratch_machine() as machine:
            project = machine.project()
            project.commit("Start")
            project.env["HF_HUB_CACHE"] = str(machine.home) if options.words else DOWNLOADS["HF_HUB_CACHE"]
            move_in(project, folder)
            with opened(project) as (workspace, store):
                list(past_imports(workspace, store, only_new=False)["turn"])
                print(f"\n{folder.name}")
                report(workspace, store)


def move_in(project, folder):
    """Each transcript is put where its agent would have written it, had the session been held here."""
    home = project.machine.home
    places = {
        "claude": home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root)),
        "codex": home / ".codex/sessions/2026/01/01",
    }
    for agent, place in places.items():
        for path in sorted(folder.glob(f"{agent}/*.jsonl")):
            text = path.read_text(encoding="utf-8", errors="replace")
            if root := re.search(r'"cwd": ?("[^"]+")', text):
                project.put(place / path.name, text.replace(json.loads(root[1]), str(project.root)))


def report(workspace, store):
    sessions = {memory.session for memory in store.memories.own_turns(-1)}
    counts = [len(corrections(store.memories.turns_of(session))) for session in sessions]
    mean = sum(counts) / len(counts)
    print(f"{len(sessions)} sessions, {len(counts) - counts.count(0)} with the line")
    print(f"{mean:.2f} times a session, which is {mean * len(NUDGE) / 4:.0f} tokens as characters / 4")
    proposals.propose_what_is_new(workspace, store)
    for entry in proposals.waiting(workspace, store):
        print(f"* {entry.memory.text}")
        for source in entry.rule.sources:
            print(f"    {source.words}")


def corrections(turns):
    """The distinct messages of a session at which the prompt hook would ask."""
    found = []
    for before, memory in zip([None, *turns], turns, strict=False):
        for part in turn.of_kind(memory.parts, *turn.USERS_WORDS):
            words = correction_in(part, before if part.kind == turn.ASKED else None)
            if words and words not in found:
                found.append(words)
    return found[:MOST_NUDGES]


if __name__ == "__main__":
    main()
