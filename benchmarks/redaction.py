"""Measures redaction: how much ordinary text it changes, how fast it is, and how it takes hostile input.

python benchmarks/redaction.py [PATH...] [--show]   source folders, or JSON Lines files of memories
python benchmarks/redaction.py --cold               import and first call in a fresh process
python benchmarks/redaction.py --hostile            growth of the time with the size of the input
"""

from __future__ import annotations

import argparse
import compileall
import json
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from cogniz_hooks.redaction import redact  # noqa: E402

SUFFIXES = {".py", ".js", ".mjs", ".cjs", ".ts", ".go", ".rs", ".rb", ".sh", ".md", ".toml", ".yml", ".yaml"}

CODE = (
    "def total(self, rows):\n    return sum(row.unit_price_with_discount * row.count for row in rows)\n\n"
    * 21
)
PROSE = "Please look at why the report is slow, and tell me what you would change before you edit it. " * 86
COLD_TEXTS = {
    "2 kB of code": CODE,
    "8 kB of prose": PROSE,
    "code with token and key": CODE + 'token = lexer.next_token()\nkey = "name"\nrows.sort(key=len)\n',
    "prose with token and key": PROSE + "The token expires, and the key is to refresh it.",
    "code with a secret": CODE + 'DB_PASSWORD = "hunter2"\n',
}
# A hook has imported these modules before it gets here.
COLD_PROGRAM = """
import __future__, re, sys, time, cogniz_hooks
text = sys.stdin.read()
start = time.process_time()
from cogniz_hooks.redaction import redact
redact(text)
print(time.process_time() - start)
"""

HOSTILE_UNITS = [
    *("a", "a=", " ", "\n", '"', "'", "\\", "-", "1", "://", "://a:", "://a:b@", "://sig", "<private>"),
    *(
        "-----BEGIN",
        "-----BEGIN PRIVATE KEY-----",
        "-----END PRIVATE KEY-----\n",
        "eyJ",
        "-eyJ",
        "sk-",
        "mp_",
    ),
    *("xai-", "key", "key=", "token=", "token:", 'key="', 'key=\\"', "key “", "password ", "password=a ("),
    *("password: |\n", "key: |\n ", "Cookie: ", "Authorization: a ", "curl -u ", "mysql -p ", "bearer "),
    *(
        "name: token\n",
        "<key>",
        "identified by '",
        "auth=(",
        "--token ",
        "token=[",
        "password=$a-",
        " " * 210 + "key: |1\n",
        "token=1 ",
        "key=1",
        "<password> ",
        "://a:b/",
        "Cookie:a=$b;",
    ),
]


def documents(path: Path) -> Iterator[tuple[str, str]]:
    if path.suffix == ".jsonl":
        for line in path.read_text(encoding="utf-8").splitlines():
            yield path.name, json.loads(line)["text"]
        return
    for file in sorted(path.rglob("*")):
        relative = file.relative_to(path)
        if file.suffix in SUFFIXES and "site-packages" not in relative.parts and file.is_file():
            yield str(relative), file.read_text(encoding="utf-8", errors="replace")


def measure_corpus(path: Path, show: bool) -> None:
    lines = changed = size = 0
    seconds = 0.0
    for name, text in documents(path):
        start = time.process_time()
        result = redact(text)
        seconds += time.process_time() - start
        original, kept = text.splitlines(), set(result.splitlines())
        lost = [line for line in original if line not in kept]
        lines, changed, size = lines + len(original), changed + len(lost), size + len(text.encode())
        if show:
            for line in lost:
                print(f"{name}: {line.strip()[:160]}")
    share, speed = changed / max(lines, 1), size / 1e6 / max(seconds, 1e-9)
    print(f"{path}: {changed:,} of {lines:,} lines changed ({share:.4%}), {speed:.1f} MB/s")


def measure_cold_start() -> None:
    compileall.compile_dir(ROOT / "cogniz_hooks" / "redaction", quiet=1)
    command = [sys.executable, "-c", COLD_PROGRAM]
    for name, text in COLD_TEXTS.items():
        runs = [float(subprocess.check_output(command, input=text, text=True, cwd=ROOT)) for _ in range(15)]
        print(f"{name:26} {statistics.median(runs) * 1000:.2f} ms")


def measure_hostile(size: int) -> None:
    print(f"{'repeated text':36} s/MB  growth (4 times the size: 4 is linear, 16 quadratic)")
    for unit in HOSTILE_UNITS:
        small, large = (seconds_for(unit * (length // len(unit))) for length in (size // 4, size))
        print(f"{unit[-28:]!r:34} {large / size * 1e6:6.2f}  {large / small:.1f}")


def seconds_for(text: str) -> float:
    start = time.process_time()
    redact(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path(sysconfig.get_path("stdlib"))])
    parser.add_argument("--show", action="store_true", help="print the lines that were changed")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--hostile", action="store_true")
    parser.add_argument("--size", type=int, default=200_000, help="characters of each hostile input")
    options = parser.parse_args()
    if options.cold:
        measure_cold_start()
    elif options.hostile:
        measure_hostile(options.size)
    else:
        for path in options.paths:
            measure_corpus(path, options.show)


if __name__ == "__main__":
    main()
