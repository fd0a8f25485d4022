"""Time the registered hook commands against a bare `python -c pass`, warm and cold. It needs Linux."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import NamedTuple

from harness import CLONE, library_lines, scratch_machine, synthetic_memories
from support.agents import Claude
from support.fake_cogniz import FakeCogniz
from support.installing import registered
from support.machine import code
from support.scripted_model import scripted_model
from support.warm import owner, ready

STOP = "end a turn"
CHANCE = random.Random(0)
# Reports from a small process of its own, which starts a child much as an agent does.
TIMER = """
import os, sys, time
stdin = [(os.POSIX_SPAWN_OPEN, 0, sys.argv[1], os.O_RDONLY, 0)]
start = time.perf_counter()
_, _, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=stdin), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, file=sys.stderr)
"""


class Run(NamedTuple):
    wall: float
    cpu: float
    has_injected: bool


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--events", type=int, default=10_000, help="for the growth of memory")
    parser.add_argument("--python", default=sys.executable, help="of an environment made by install.py")
    parser.add_argument("--only", action="append", choices=PARTS)
    options = parser.parse_args()
    subprocess.run([options.python, "-I", "-m", "compileall", "-q", CLONE / "cogniz_hooks"], check=True)
    with scratch_machine() as machine:
        project = machine.project()
        memories = list(synthetic_memories(options.memories))
        project.commit("Start", files_holding(memories))
        project.load(*memories)
        project.run([options.python, "-m", "cogniz_hooks", "install"]).check_returncode()
        machine.settle()
        for name in options.only or PARTS:
            print(f"\n{name}, at {options.memories:,} memories", flush=True)
            PARTS[name](project, memories, options)


def cold(project, memories, options):
    report(measure(project, memories, options, warm_process=None))


def warm(project, memories, options):
    with owner(project, options.python):
        process = ready(project.machine)
        report(measure(project, memories, options, process))
        print(f"The warm process holds {megabytes_of(process):.1f} MB.")


def with_a_back_end(project, memories, options):
    server = FakeCogniz()
    project.connect(server).cli("sync")
    warm(project, memories, options)
    project.machine.settle()
    server.stop()


def growth(project, memories, options):
    """The warm process's memory as it serves one event after another."""
    commands, sent = registered(project), 0
    with owner(project, options.python):
        process = ready(project.machine)
        while sent < options.events:
            for _, payload in session_events(project, memories, random.Random(sent)):
                project.run(["sh", "-c", commands[payload["hook_event_name"]]], json.dumps(payload))
                sent += 1
                if sent % (options.events // 10) == 0:
                    print(f"{sent:6,} events: {megabytes_of(process):.1f} MB", flush=True)


def in_claude_code(project, memories, options):
    """In the real agent, in sessions that have our hooks and sessions that have none, by turns."""
    agent, waits = Claude(project), {}
    for number in range(6):
        has_hooks, chance = number % 2 == 0, random.Random(number)
        turns = []
        for step in range(options.runs):
            edit = agent.write(f"src/run{number}_{step}.py", code(f"total{step}"))
            turns.append((about_a_memory(memories, chance), edit))
        with owner(project, options.python):
            ready(project.machine)
            for name, wait in waits_in_a_session(agent, turns, has_hooks):
                waits.setdefault((name, has_hooks), []).append(wait)
        project.machine.settle()
    for name in ("tool call", "prompt"):
        added = statistics.median(waits[name, True]) - statistics.median(waits[name, False])
        print(f"{name}: {added * 1000:.0f} ms added")


def waits_in_a_session(agent, turns, has_hooks):
    """From a prompt to the model's request, and from that request, answered with an edit, to the next."""
    options = ["--settings", json.dumps({"disableAllHooks": not has_hooks})]
    with scripted_model([], "Done.") as model, agent.staying(model, options) as process:
        for prompt, edit in turns:
            model.steps.append(edit)
            time.sleep(0.7)  # Nobody types faster, and the warm process has closed the store by then.
            said_at = time.monotonic()
            agent.say(process, prompt)
            yield "prompt", model.asked_at[-2] - said_at
            yield "tool call", model.asked_at[-1] - model.asked_at[-2]


def files_holding(memories):
    """A working tree in which each file has its last few changes, and older ones have been replaced."""
    changes = {}
    for memory in memories:
        lines = [line[4:] for line in memory["text"].split("\n") if line.startswith("  + ")]
        changes.setdefault(memory["files"][0], []).extend(lines)
    return {path: "\n".join(lines[-32:] + library_lines()[1][:150]) for path, lines in changes.items()}


def measure(project, memories, options, warm_process):
    """By event: each run, with the bare start just before it, since a machine's speed drifts."""
    commands, samples = registered(project), {}
    for number in range(-1, options.runs):
        for name, payload in session_events(project, memories, CHANCE):
            bare = timed(project, [options.python, "-c", "pass"], {})
            spent = cpu_seconds_of(warm_process)
            run = timed(project, ["/bin/sh", "-c", commands[payload["hook_event_name"]]], payload)
            project.machine.settle()
            run = run._replace(cpu=run.cpu + cpu_seconds_of(warm_process) - spent)
            if number >= 0:  # The first round reads the settings and compiles the patterns.
                samples.setdefault(name, []).append((run, bare))
    return samples


def about_a_memory(memories, chance):
    return " ".join(chance.choice(memories)["text"].replace("Asked:", "").split()[:18])


def session_events(project, memories, chance):
    prose, code = library_lines()

    def event(name, session, **fields):
        return {"hook_event_name": name, "session_id": session, "cwd": str(project.root), **fields}

    def run_of(source, length):
        start = chance.randrange(len(source) - length)
        return "\n".join(source[start : start + length])

    session, path = str(uuid.uuid4()), f"src/new{chance.randrange(999)}.py"
    content = run_of(code, 40)
    project.put(path, content)
    written = {"file_path": str(project.root / path), "content": content}
    yield "brief", event("SessionStart", session, source="startup")
    yield "prompt", event("UserPromptSubmit", session, prompt=about_a_memory(memories, chance))
    yield "before an edit", event("PreToolUse", session, tool_name="Write", tool_input=written)
    yield "save a new file", event("PostToolUse", session, tool_name="Write", tool_input=written)
    tracked = project.root / chance.choice(memories)["files"][0]
    original, added = tracked.read_text(), run_of(code, 6)
    last_line = original.rpartition("\n")[2]
    tracked.write_text(f"{original}\n{added}")
    edit = {"file_path": str(tracked), "old_string": last_line, "new_string": f"{last_line}\n{added}"}
    edited = {"tool_name": "Edit", "tool_input": edit, "tool_response": {"originalFile": original}}
    yield "save an edit", event("PostToolUse", session, **edited)
    read = {"file_path": str(project.root / chance.choice(memories)["files"][0])}
    yield "read a file", event("PostToolUse", session, tool_name="Read", tool_input=read)
    command = {"tool_name": "Bash", "tool_input": {"command": "git status"}}
    yield "after a command", event("PostToolUse", session, **command, duration_ms=20)
    failure = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "error": run_of(code, 20)}
    yield "save a failure", event("PostToolUseFailure", session, **failure)
    yield STOP, event("Stop", session, last_assistant_message=run_of(prose, 10))
    long_prompt = f"{about_a_memory(memories, chance)}\n{run_of(prose, 60)}\n{run_of(code, 150)}"[:8000]
    yield "8 kB prompt", event("UserPromptSubmit", str(uuid.uuid4()), prompt=long_prompt)


def timed(project, command, payload):
    path = project.machine.folder / "payload.json"
    path.write_text(json.dumps(payload))
    done = project.run([sys.executable, "-S", "-c", TIMER, path, *command])
    assert b"doctor" not in done.stdout, done.stdout
    wall, cpu = map(float, done.stderr.split())
    return Run(wall, cpu, b"additionalContext" in done.stdout)


def cpu_seconds_of(process):
    """With all its children, living or dead. The system counts in ticks, so only means are telling."""
    if not process:
        return 0
    while True:
        listing = Path(f"/proc/{process}/task/{process}/children")
        children = listing.read_text()
        try:
            seconds = sum(map(_ticks_of, [process, *children.split()])) / os.sysconf("SC_CLK_TCK")
        except OSError:
            continue
        if listing.read_text() == children:  # None was reaped meanwhile.
            return seconds


def _ticks_of(process):
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15]))


def megabytes_of(process):
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def report(samples):
    print(f"{'':18}{'wall':>6}{'CPU':>7}{'injected':>10}")
    for name, pairs in samples.items():
        wall = statistics.median(run.wall / bare.wall for run, bare in pairs)
        cpu = sum(run.cpu for run, _ in pairs) / sum(bare.cpu for _, bare in pairs)
        injected = sum(run.has_injected for run, _ in pairs)
        print(f"{name:18}{wall:5.1f}x {cpu:5.1f}x{injected:7}/{len(pairs)}")
    print(f"A bare start took {statistics.median(bare.wall for _, bare in samples[STOP]) * 1000:.1f} ms.")


PARTS = {"cold": cold, "warm": warm, "claude": in_claude_code, "growth": growth, "back-end": with_a_back_end}

if __name__ == "__main__":
    main()
