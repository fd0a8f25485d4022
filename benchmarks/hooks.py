"""Time whole hook processes against a bare `python -c pass`, with and without a back end."""

import argparse
import json
import random
import shlex
import statistics
import subprocess
import sys
import uuid

from harness import CLONE, library_lines, scratch_machine, synthetic_memories
from support.fake_cogniz import FakeCogniz

# Reports from a small process of its own, since a child starts out with its parent's peak memory.
TIMER = """
import os, sys, time
stdin = [(os.POSIX_SPAWN_OPEN, 0, sys.argv[1], os.O_RDONLY, 0)]
start = time.perf_counter()
_, _, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=stdin), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--python", default=sys.executable, help="of an environment made by install.py")
    options = parser.parse_args()
    subprocess.run([options.python, "-I", "-m", "compileall", "-q", CLONE / "cogniz_hooks"], check=True)
    with scratch_machine() as machine:
        project = machine.project()
        memories = list(synthetic_memories(options.memories))
        project.commit("Start", files_holding(memories))
        project.load(*memories)
        project.run([options.python, "-m", "cogniz_hooks", "install"]).check_returncode()
        report(f"{options.memories:,} memories, no back end", measure(project, memories, options))
        server = FakeCogniz()
        project.connect(server).cli("sync")
        report(f"{options.memories:,} memories, with a back end", measure(project, memories, options))
        machine.settle()
        server.stop()


def files_holding(memories):
    """A working tree in which each file has its last few changes, and older ones have been replaced."""
    changes = {}
    for memory in memories:
        lines = [line[4:] for line in memory["text"].split("\n") if line.startswith("  + ")]
        changes.setdefault(memory["files"][0], []).extend(lines)
    return {path: "\n".join(lines[-32:] + library_lines()[1][:150]) for path, lines in changes.items()}


def measure(project, memories, options):
    hooks = json.loads((project.root / ".claude/settings.local.json").read_text())["hooks"]
    samples = {}
    for number in range(options.runs):
        for name, payload in session_events(project, memories, random.Random(number)):
            command = hooks[payload["hook_event_name"]][0]["hooks"][0]["command"].partition(" 2>")[0]
            # Each run is set against a bare start just before it, since a machine's speed drifts.
            bare = timed(project, [options.python, "-c", "pass"], {})
            wall, cpu, *rest = timed(project, shlex.split(command), payload)
            samples.setdefault(name, []).append((wall / bare[0], cpu / bare[1], *rest))
            project.machine.settle()
    return samples


def session_events(project, memories, chance):
    prose, code = library_lines()

    def event(name, session, **fields):
        return {"hook_event_name": name, "session_id": session, "cwd": str(project.root), **fields}

    def about_a_memory():
        return " ".join(chance.choice(memories)["text"].replace("Asked:", "").split()[:18])

    def run_of(source, length):
        start = chance.randrange(len(source) - length)
        return "\n".join(source[start : start + length])

    session, path = str(uuid.uuid4()), f"src/new{chance.randrange(999)}.py"
    content = run_of(code, 40)
    project.put(path, content)
    written = {"file_path": str(project.root / path), "content": content}
    yield "brief", event("SessionStart", session, source="startup")
    yield "prompt", event("UserPromptSubmit", session, prompt=about_a_memory())
    yield "before an edit", event("PreToolUse", session, tool_name="Write", tool_input=written)
    yield "save an edit", event("PostToolUse", session, tool_name="Write", tool_input=written)
    failure = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "error": run_of(code, 20)}
    yield "save a failure", event("PostToolUseFailure", session, **failure)
    yield "save at Stop", event("Stop", session, last_assistant_message=run_of(prose, 10))
    long_prompt = f"{about_a_memory()}\n{run_of(prose, 60)}\n{run_of(code, 150)}"[:8000]
    yield "8 kB prompt", event("UserPromptSubmit", str(uuid.uuid4()), prompt=long_prompt)


def timed(project, command, payload):
    path = project.machine.folder / "payload.json"
    path.write_text(json.dumps(payload))
    done = project.run([sys.executable, "-S", "-c", TIMER, path, *command])
    assert b"doctor" not in done.stdout, done.stdout
    wall, cpu, peak = map(float, done.stderr.split())
    return wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3), b"additionalContext" in done.stdout


def report(title, samples):
    print(f"\n{title}\n{'':16}{'wall':>6}{'CPU':>7}{'peak MB':>9}{'injected':>10}")
    for name, runs in samples.items():
        walls, cpus, peaks, injected = zip(*runs, strict=True)
        ratios = f"{statistics.median(walls):5.1f}x {statistics.median(cpus):5.1f}x"
        print(f"{name:16}{ratios}{max(peaks):9.0f}{sum(injected):7}/{len(runs)}")


if __name__ == "__main__":
    main()
