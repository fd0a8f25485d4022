"""What the benchmarks share: the tests' scratch machine, and memories made from public text."""

import json
import random
import sys
import sysconfig
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.machine import CLONE, Machine

CONVERSATIONS = CLONE / "benchmarks" / "conversations"


@contextmanager
def scratch_machine():
    with tempfile.TemporaryDirectory(prefix="cogniz-benchmark-") as folder:
        machine = Machine(Path(folder))
        try:
            yield machine
        finally:
            machine.settle()


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@cache
def library_lines():
    """Comments and code of Python's standard library, as a real vocabulary with real word frequencies."""
    prose, code = [], []
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*/*.py")):
        for line in map(str.strip, path.read_text(encoding="utf-8", errors="replace").splitlines()):
            if line.startswith("# ") and len(line) > 40:
                prose.append(line[2:])
            elif len(line) > 25 and line.isascii():
                code.append(line)
    return prose, code


def synthetic_memories(count, seed=0):
    """Six in ten are turns of about 1 kB in sessions of six, and the rest commits and notes."""
    chance, (prose, code) = random.Random(seed), library_lines()

    def run_of(lines, length, joint=" "):
        start = chance.randrange(len(lines) - length)
        return joint.join(lines[start : start + length])

    for number in range(count):
        path = f"src/part{chance.randrange(30)}/module{chance.randrange(40)}.py"
        memory = {"id": f"{chance.getrandbits(96):024x}", "files": [path]}
        memory["created_at"] = int(time.time()) - (count - number) * 600
        if number % 10 < 6:
            change = run_of(code, 8, "\n  + ")
            text = f"Asked: {run_of(prose, 2)}\nChanged: {path}\n  + {change}\nAnswer: {run_of(prose, 6)}"
            yield memory | {
                "kind": "turn",
                "text": text,
                "session": f"session-{number // 10}",
                "branch": "main",
            }
        else:
            kind = (
                "commit" if number % 10 < 9 else chance.choice(["note", "note", "decision", "anti_pattern"])
            )
            yield memory | {"kind": kind, "text": f"{run_of(prose, 1)}\n\n{run_of(prose, 3)}"}
