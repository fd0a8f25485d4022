"""Time the import of 5,000 commits, and measure the memory that a 200 MB transcript takes."""

import json
import random
import re
import sys
import time

from harness import library_lines, scratch_machine

COMMITS, TRANSCRIPT_BYTES = 5000, 200_000_000
PEAK = """
import os, sys
command = [sys.executable, "-m", "cogniz_hooks", "import"]
_, _, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
print(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def main():
    for name, prepare in (("5,000 commits", write_history), ("a 200 MB transcript", write_transcript)):
        with scratch_machine() as machine:
            project = machine.project()
            prepare(project, random.Random(0))
            for attempt in ("first", "again"):
                start = time.perf_counter()
                said, peak = project.run([sys.executable, "-S", "-c", PEAK]).stdout.decode().splitlines()
                print(f"{name}, {attempt}: {time.perf_counter() - start:.1f} s, {float(peak):.0f} MB. {said}")
                machine.settle()


def write_history(project, chance):
    prose, code = library_lines()

    def data(lines):
        text = "\n".join(lines) + "\n"
        return f"data {len(text.encode())}\n{text}"

    stream = []
    for number in range(COMMITS):
        stream.append(
            f"commit refs/heads/main\ncommitter dev <dev@example.com> {1_600_000_000 + number} +0000\n"
        )
        stream.append(data([chance.choice(prose), "", *chance.sample(prose, 4)]))
        for _ in range(3):
            path = f"src/part{chance.randrange(30)}/module{chance.randrange(40)}.py"
            stream.append(f"M 644 inline {path}\n{data(chance.sample(code, 20))}")
    project.run(["git", "fast-import", "--quiet"], "".join(stream)).check_returncode()


def write_transcript(project, chance):
    """Turns of an edit and a file read, among the bookkeeping rows that make up most of a real one."""
    prose, code = library_lines()
    folder = project.machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    folder.mkdir(parents=True)

    def row(kind, content, **more):
        message = {"role": kind, "content": content, "stop_reason": more.pop("stop", "tool_use")}
        return {"type": kind, "sessionId": "long", "cwd": str(project.root), "message": message, **more}

    def call(name, given, result):
        yield row("assistant", [{"type": "tool_use", "id": name, "name": name, "input": given}])
        yield row("user", [{"type": "tool_result", "tool_use_id": name, "content": result}])

    with (folder / "long.jsonl").open("w") as file:
        while file.tell() < TRANSCRIPT_BYTES:
            path, source = f"{project.root}/m{chance.randrange(200)}.py", "\n".join(chance.sample(code, 400))
            rows = [
                row("user", " ".join(chance.sample(prose, 2)), promptId=str(file.tell())),
                {"type": "api-request-blob", "body": source * 3},
                *call("Read", {"file_path": path}, source),
                *call("Write", {"file_path": path, "content": source[:1500]}, "Written"),
                row(
                    "assistant",
                    [{"type": "text", "text": " ".join(chance.sample(prose, 8))}],
                    stop="end_turn",
                ),
            ]
            file.writelines(json.dumps(each) + "\n" for each in rows)


if __name__ == "__main__":
    main()
