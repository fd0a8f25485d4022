"""How often a freshness label is right, by git's own account of a real history.

Every commit is labelled twice: with the last commit checked out, and with the middle one.
"""

import argparse
import os
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from harness import scratch_machine

from cogniz_hooks.capture.store_access import open_store
from cogniz_hooks.project.workspace import open_workspace
from cogniz_hooks.recall import freshness

MOSTLY, HARDLY = 0.8, 0.2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="list the wrong labels")
    options = parser.parse_args()
    tally = defaultdict(Counter)
    for repository in options.repositories:
        with scratch_machine() as machine:
            project = machine.project(git=False)
            project.git("clone", "-q", repository.resolve(), ".")
            history = project.git("rev-list", "--first-parent", "HEAD").split()
            project.cli("import")
            machine.settle()
            os.environ.update(HOME=str(machine.home), COGNIZ_HOME=str(machine.data))
            own = Counter()
            for head in (history[0], history[len(history) // 2]):
                project.git("switch", "-qC", "judged", head)
                project.cli("import")
                machine.settle()
                for memory, label, is_right in judged(project):
                    tally[label][is_right] += 1
                    own[is_right] += 1
                    if options.show and is_right is False:
                        print(f"{head[:8]} {memory.short_id} {label}: {memory.files[:3]}")
            print(f"{repository.name}: {share(own)}")
    for label, verdicts in sorted(tally.items()):
        print(f"{label or '(nothing said)':55}{share(verdicts)}")
    print(f"{'all labels':55}{share(sum(tally.values(), Counter()))}")


def share(verdicts):
    total = verdicts[True] + verdicts[False]
    right = f"{100 * verdicts[True] / total:5.1f}% right of {total:5}" if total else ""
    return f"{right:21}  ({verdicts[None]} not judged)"


def judged(project):
    surviving = surviving_lines(project)
    ancestors = set(project.git("rev-list", "HEAD").split())
    workspace = open_workspace(str(project.root))
    with open_store(workspace) as store:
        for memory in store.memories.newest_of(["commit"], 10**6):
            label = freshness.Freshness(workspace, store).label([memory])
            yield memory, label, verdict(project, memory, label, surviving[memory.id], memory.id in ancestors)


def verdict(project, memory, label, surviving, is_ancestor):
    """None where blame has no opinion: on a commit that only deletes, or that is not in this history."""
    if not label:
        return None
    if label == freshness.ELSEWHERE:
        return not is_ancestor
    if not is_ancestor:
        # Another commit may have made the same change here.
        return None if label in (freshness.PRESENT, freshness.CHANGED) else False
    if label == freshness.CHANGED:
        return project.run(["git", "diff", "--quiet", memory.id, "HEAD", "--", *memory.files]).returncode != 0
    patch = git_lines(project, "show", "-w", "-M", "--format=", memory.id)
    added = sum(line.startswith(b"+") and not line.startswith(b"+++") and is_telling(line) for line in patch)
    if not added:
        return None
    if label == freshness.PRESENT:
        return surviving >= MOSTLY * added
    is_any_left = any((project.root / path).exists() for path in memory.files)
    return surviving <= HARDLY * added and not (label == freshness.GONE and is_any_left)


def surviving_lines(project):
    """By commit. A line that was moved is credited both to its author and to its mover."""
    counts = Counter()
    for path in filter(None, project.git("ls-files", "-z").split("\0")):
        owners = [blamed(project, path, *options) for options in ([], ["-M", "-C"])]
        counts.update(commit for pair in zip(*owners, strict=True) for commit in set(pair))
    return counts


def blamed(project, path, *options):
    lines = git_lines(project, "blame", "-w", "-l", "-s", "--root", *options, "HEAD", "--", path)
    return [line[:40].decode() for line in lines if is_telling(line.partition(b")")[2])]


def git_lines(project, *arguments):
    return subprocess.run(["git", *arguments], cwd=project.root, capture_output=True).stdout.split(b"\n")


def is_telling(line):
    return sum(chr(byte).isalnum() for byte in line) >= 3


if __name__ == "__main__":
    main()
