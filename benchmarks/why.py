"""Measure `why FILE:LINE` on real sessions, or time it on a large store.

    why.py sessions FOLDER REPOSITORY    FOLDER has claude/*.jsonl and codex/*.jsonl; REPOSITORY is only read
    why.py speed

The truth is read here from the transcripts' own tool calls, with none of the product's code.
"""

import argparse
import json
import os
import random
import re
import resource
import statistics
import sys
import time
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from harness import library_lines, scratch_machine, synthetic_memories

from cogniz_hooks.operations.opening import opened
from cogniz_hooks.operations.why import account_for
from cogniz_hooks.parsing.traces import trace_of


class Edit(NamedTuple):
    session: str
    at: float
    path: str
    old: list[str]  # Lines without their white space.
    new: list[str]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    modes = parser.add_subparsers(dest="mode", required=True)
    sessions = modes.add_parser("sessions")
    sessions.add_argument("folder", type=Path)
    sessions.add_argument("repository", type=Path)
    sessions.add_argument("--lines", type=int, default=500)
    sessions.add_argument("--show", action="store_true", help="list the wrong answers and the misses")
    modes.add_parser("speed").add_argument("--memories", type=int, default=100_000)
    options = parser.parse_args()
    with scratch_machine() as machine:
        if options.mode == "speed":
            time_it(machine.project(), options.memories)
        else:
            measure(machine.project(), options)


def measure(project, options):
    edits = [edit for path in options.folder.glob("*/*.jsonl") for edit in move_in(project, path)]
    check_out(project, options.repository.resolve(), after=max(edit.at for edit in edits))
    project.cli("import")
    project.machine.settle()
    by_path = defaultdict(list)
    for edit in edits:
        by_path[edit.path].append(edit)
    places = []
    for path in sorted(by_path.keys() & set(project.git("ls-files").split("\n"))):
        lines = (project.root / path).read_text("utf-8", "replace").split("\n")
        places += [(path, lines, at) for at, line in enumerate(lines) if line.strip()]

    os.environ.clear()
    os.environ.update(project.machine.env)
    os.chdir(project.root)
    counts = Counter()
    with opened() as (workspace, store):
        for path, lines, at in random.Random(0).sample(places, options.lines):
            # An edit that came after the line's commit wrote a like line, or the whole file again.
            latest = committed_at(project, path, at + 1) + 1
            is_written = any(edit.at < latest and wrote(edit, lines, at) for edit in by_path[path])
            counts["written"] += is_written
            changes = account_for(workspace, store, path, at + 1).changes
            verdict = "missed" if is_written else ""
            if changes and (memory := changes[0].turn):
                # Its edits to any file count, since files are renamed and code is moved.
                began = memory.created_at
                starts = [each.created_at for each in store.memories.turns_of(memory.session)]
                ended = min((start for start in starts if start > began), default=time.time())
                its_own = [
                    each for each in edits if each.session == memory.session and began <= each.at <= ended
                ]
                verdict = "right" if any(wrote(edit, lines, at) for edit in its_own) else "wrong"
                counts["found"] += is_written
            counts[verdict] += 1
            if options.show and verdict in ("wrong", "missed"):
                print(f"{verdict} {path}:{at + 1} {lines[at].strip()[:80]}")
    answers = counts["right"] + counts["wrong"]
    print(f"{options.lines} of {len(places)} lines in files that the sessions edited")
    print(f"answered {answers}, right {counts['right']} ({counts['right'] / answers:.1%})")
    print(f"written in a transcript {counts['written']}, answered {counts['found']}")


def wrote(edit, lines, at):
    """Whether the edit added the line. One that a formatter wrapped, or is there twice, needs a neighbour."""
    line = bare(lines[at])
    if edit.new.count(line) > edit.old.count(line) and list(map(bare, lines)).count(line) == 1:
        return True
    old, new = "".join(edit.old), "".join(edit.new)
    if new.count(line) <= old.count(line):
        return False
    above, below = bare_lines("\n".join(lines[:at]))[-1:], bare_lines("\n".join(lines[at + 1 :]))[:1]
    return "".join([*above, line]) in new or "".join([line, *below]) in new


def committed_at(project, path, number):
    blame = project.git("blame", "-w", "--porcelain", f"-L{number},{number}", "--", path)
    return int(re.search(r"(?m)^committer-time (\d+)", blame)[1])


def bare(line):
    return re.sub(r"[\s;,]", "", line).replace("'", '"')


def bare_lines(text):
    return [bare(line) for line in text.split("\n") if line.strip()]


def move_in(project, path):
    """Put a transcript where its agent keeps it, as if it had run in the project. Returns its edits."""
    text = path.read_text("utf-8", "replace")
    if not (folder := re.search(r'"cwd": ?"([^"]+)"', text)):
        return []
    text = text.replace(folder[1], str(project.root))
    place = ".codex/sessions"
    if path.parent.name == "claude":
        place = ".claude/projects/" + re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    target = project.machine.home / place / path.name
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, "utf-8")

    edits, failed = {}, set()
    for row in map(json.loads, filter(None, text.split("\n"))):
        for block in blocks_in(row):
            if block.get("is_error") or "verification failed" in str(block.get("output")):
                failed.add(block.get("tool_use_id") or block.get("call_id"))
            for number, (name, old, new) in enumerate(changes_in(block)):
                at = datetime.fromisoformat(row["timestamp"].replace("Z", "+00:00")).timestamp()
                name = name.removeprefix(f"{project.root}/")
                edit = Edit(path.stem[-36:], at, name, bare_lines(old), bare_lines(new))
                edits.setdefault((block.get("id") or block.get("call_id"), number), edit)
    return [edit for (call, _), edit in edits.items() if call not in failed]


def blocks_in(row):
    """A row's calls and results, also those of a subagent."""
    if "payload" in row:
        return [row["payload"]]
    inner = (row.get("data") or {}).get("message")
    if isinstance(inner, dict):
        row = inner
    content = (row.get("message") or {}).get("content")
    return content if isinstance(content, list) else []


def changes_in(block):
    """Each a path, the text before and the text after."""
    name, given = block.get("name"), block.get("input")
    if name in ("Write", "Edit", "MultiEdit") and "file_path" in given:
        for each in given.get("edits", [given]):
            yield (
                given["file_path"],
                each.get("old_string", ""),
                each.get("new_string", each.get("content", "")),
            )
    elif name == "apply_patch" and given:
        for path, body in re.findall(
            r"(?ms)^\*\*\* (?:Add|Update) File: (.*?)\n(.*?)(?=^\*\*\* [ADUE])", given
        ):
            yield path, *("\n".join(re.findall(rf"(?m)^[ {sign}](.*)", body)) for sign in "-+")


def check_out(project, repository, *, after):
    """The first commit after the last edit, or else the newest."""
    objects = repository / project.git("-C", repository, "rev-parse", "--git-path", "objects")
    (project.root / ".git/objects/info/alternates").write_text(f"{objects}\n")
    log = ("-C", repository, "rev-list", "--first-parent", "HEAD")
    later = project.git(*log, f"--since=@{int(after)} +0000").split() or project.git(*log, "-1").split()
    project.git("checkout", "-q", "-B", "main", later[-1])


def time_it(project, count):
    """One file is edited by every sixtieth turn, and the line in question is from the first of them."""
    chance, (_, code) = random.Random(0), library_lines()
    memories, lines = list(synthetic_memories(count)), []
    for memory in memories[::100]:
        added = chance.sample(code, 8)
        memory["files"] = ["src/busy.py"]
        memory["evidence"] = {"src/busy.py": {"traces": [trace_of(lines[-3:], lines[-3:] + added)]}}
        lines += added
    for end in range(len(lines) // 100, len(lines) + 1, len(lines) // 100):
        project.commit("Go on", {"src/busy.py": "\n".join(lines[:end])})
    project.load(*memories)
    project.machine.settle()
    commands = (
        "why src/busy.py:3",
        "why src/busy.py",
        "sessions",
        "sessions --unfinished",
        "search last week",
    )
    for command in commands:
        times = [timed(project, command) for _ in range(5)]
        seconds, busy = map(statistics.median, zip(*times, strict=True))
        print(f"{command:24} {seconds:.2f} s, of which processor time {busy:.2f} s")


def timed(project, command):
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    project.run([sys.executable, "-m", "cogniz_hooks", *command.split()]).check_returncode()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main()
