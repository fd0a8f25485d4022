"""Many writers at once, while hooks and the worker are killed at random."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from support.machine import CLONE, code

WRITERS = 16
KILLED_SHARE = 0.15


def save(project, number, *, kill_after=None, clone=CLONE, command=None):
    """True if the hook acknowledged it, by ending with 0."""
    given = {"file_path": str(project.root / f"f{number}.py"), "content": code(f"save_{number}_")}
    payload = {
        "hook_event_name": "PostToolUse",
        "session_id": f"writer-{number % WRITERS}",
        "cwd": str(project.root),
    }
    payload |= {
        "prompt_id": str(number),
        "tool_use_id": str(number),
        "tool_name": "Write",
        "tool_input": given,
    }
    command = command or [sys.executable, "-I", clone / "hooks/auto-save.py"]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        command, env=project.machine.env | project.env, cwd=project.root, **streams
    ) as hook:
        try:
            hook.communicate(json.dumps(payload).encode(), timeout=kill_after)
        except subprocess.TimeoutExpired:
            hook.kill()
    return hook.returncode == 0


def saves_in(texts):
    return Counter(int(piece.partition("_")[0]) for text in texts for piece in text.split("def save_")[1:])


def saves_here(project):
    return saves_in(json.loads(line)["text"] for line in project.cli("export").stdout.splitlines())


def kill_storm(project, server, saves, seed=0):
    project.connect(server).cli("sync")
    chance, is_over, workers_killed = random.Random(seed), threading.Event(), []
    # Spread over a hook's whole life, which is long while sixteen share the processors.
    fuses = [chance.uniform(0, 0.4) if chance.random() < KILLED_SHARE else None for _ in range(saves)]

    def hunt_workers():
        while not is_over.wait(chance.uniform(0.2, 2)):
            for worker in project.machine.workers():
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
                    workers_killed.append(worker)

    with ThreadPoolExecutor(WRITERS + 1) as pool:
        pool.submit(hunt_workers)
        outcomes = list(
            pool.map(lambda number: save(project, number, kill_after=fuses[number]), range(saves))
        )
        is_over.set()
    project.machine.settle()
    project.cli("sync")
    project.machine.settle()

    here = saves_here(project)
    there = saves_in(server.contents())
    acknowledged = {number for number, is_acknowledged in enumerate(outcomes) if is_acknowledged}
    with closing(sqlite3.connect(project.store_path())) as database:
        (verdict,) = database.execute("PRAGMA integrity_check").fetchone()
    findings = json.loads(project.run([sys.executable, "-m", "cogniz_hooks", "doctor", "--json"]).stdout)
    listing = subprocess.check_output(["ps", "-eww", "-o", "args="], text=True, errors="replace")
    return {
        "acknowledged": len(acknowledged),
        "hooks killed": saves - len(acknowledged),
        "workers killed": len(workers_killed),
        "lost here": len(acknowledged - here.keys()),
        "lost on the server": len(here.keys() - there.keys()),
        "doubled here": sum(count > 1 for count in here.values()),
        "doubled on the server": sum(count > 1 for count in there.values()),
        "store faults": (verdict != "ok")
        + sum(each["level"] == "fault" and each["check"] != "registration" for each in findings),
        "processes left": listing.count(f"{project.machine.folder}/"),
    }
