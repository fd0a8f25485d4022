"""Measures redaction: how much ordinary text it changes, how fast it is, and how it takes hostile input.

python benchmarks/redaction.py [PATH...] [--show]   source folders, or JSON Lines files of memories
python benchmarks/redaction.py --samples            secrets found, and harmless text kept, in the samples
python benchmarks/redaction.py --cold               import and first call in a fresh process
python benchmarks/redaction.py --hostile            growth of the time with the size of the input
"""

from __future__ import annotations

import argparse
import compileall
import json
import random
import statistics
import string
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
import __future__, collections.abc, re, sys, time, typing, cogniz_hooks
text = sys.stdin.read()
start = time.process_time()
from cogniz_hooks.redaction import redact
redact(text)
print(time.process_time() - start)
"""

HOSTILE_UNITS = [
    *("a", "a=", " ", "\n", '"', "'", "\\", "-", "1", "://", "://a:", "://a:b@", "://sig", "://a:b/"),
    *("<private>", "a[1] <private> ", "-----BEGIN", "-----BEGIN PRIVATE KEY-----"),
    *("-----END PRIVATE KEY-----\n", "eyJ", "-eyJ", "sk-", "mp_", "xai-", "@tcp(", "echo a "),
    *("key", "key=", "key=1", "token=", "token:", 'key="', 'key=\\"', "key “", "token=[", "token=1 "),
    *("password ", "password=a (", "password: |\n", "key: |\n ", " " * 210 + "key: |1\n", "password=$a-"),
    *("Cookie: ", "Cookie:a=$b;", "Authorization: a ", "curl -u ", "mysql -p ", "bearer ", "--token "),
    *("name: token\n", "<key>", "<password> ", "identified by '", "auth=(", "password:\n ", "token to "),
    *("user a1b2cd ", "user(a1bcde,", "pw|a\n", "a,password\n1\n", "密码hunter2", "user.1", "user@1-"),
]
# After a cue and repeated, these make one huge value for the general rule to judge.
HOSTILE_VALUES = ["a", "1", "Aa", "a1", "a.", "1.", "a-", "a@", "A_", "a=", "%a", "Aa-", "(", "x"]

SAMPLES = ROOT / "tests" / "redaction" / "samples"
ALPHANUMERIC = string.ascii_letters + string.digits
WORDS = "summer dragon monkey falcon orange purple castle winter rocket garden coffee".split()
PASSWORD_KINDS = {
    "random, 16 letters and digits": lambda draw: "".join(draw.choices(ALPHANUMERIC, k=16)),
    "random, with symbols": lambda draw: "".join(draw.choices(ALPHANUMERIC + "!@#$%^&*", k=16)),
    "32 hex digits": lambda draw: f"{draw.getrandbits(128):032x}",
    "like Falcon858!": lambda draw: (
        f"{draw.choice(WORDS).title()}{draw.randrange(2030)}{draw.choice('!@#$')}"
    ),
    "like falcon42": lambda draw: f"{draw.choice(WORDS)}{draw.randrange(100)}",
    "like falcon-rocket-tiger-42": lambda draw: f"{'-'.join(draw.sample(WORDS, 3))}-{draw.randrange(100)}",
    "a plain word": lambda draw: draw.choice(WORDS),
}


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


def samples(name: str) -> list[str]:
    return (SAMPLES / f"{name}.txt").read_text(encoding="utf-8").rstrip("\n").split("\n%%\n")


def measure_samples(part: str) -> None:
    """In a sample, § stands for the secret. It is found if no five of its characters in a row remain."""
    leaks, harmless, draw = samples(f"leaks_{part}"), samples(f"harmless_{part}"), random.Random(0)
    for kind, make in PASSWORD_KINDS.items():
        found = 0
        for sample in leaks:
            secret = make(draw)
            kept = redact(sample.replace("§", secret))
            pieces = [secret[start : start + 5] for start in range(len(secret) - 4)]
            if not any(piece in kept and piece not in sample for piece in pieces):
                found += 1
        print(f"{part}: {found} of {len(leaks)} found: {kind}")
    unchanged = [text for text in harmless if redact(text) == text]
    print(f"{part}: {len(unchanged)} of {len(harmless)} harmless texts unchanged")


def measure_cold_start() -> None:
    compileall.compile_dir(ROOT / "cogniz_hooks" / "redaction", quiet=1)
    command = [sys.executable, "-c", COLD_PROGRAM]
    for name, text in COLD_TEXTS.items():
        runs = [float(subprocess.check_output(command, input=text, text=True, cwd=ROOT)) for _ in range(15)]
        print(f"{name:26} {statistics.median(runs) * 1000:.2f} ms")


def measure_hostile(size: int) -> None:
    print(f"{'repeated text':36} s/MB  growth (4 times the size: 4 is linear, 16 quadratic)")
    inputs = [("", unit) for unit in HOSTILE_UNITS] + [("password 1", unit) for unit in HOSTILE_VALUES]
    for lead, unit in inputs:
        small, large = (seconds_for(lead + unit * (length // len(unit))) for length in (size // 4, size))
        print(f"{(lead + unit)[-28:]!r:34} {large / size * 1e6:6.2f}  {large / small:.1f}")


def seconds_for(text: str) -> float:
    start = time.process_time()
    redact(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[Path(sysconfig.get_path("stdlib"))])
    parser.add_argument("--show", action="store_true", help="print the lines that were changed")
    parser.add_argument("--samples", action="store_true")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--hostile", action="store_true")
    parser.add_argument("--size", type=int, default=200_000, help="characters of each hostile input")
    options = parser.parse_args()
    if options.samples:
        measure_samples("tuning")
        measure_samples("held_out")
    elif options.cold:
        measure_cold_start()
    elif options.hostile:
        measure_hostile(options.size)
    else:
        for path in options.paths:
            measure_corpus(path, options.show)


if __name__ == "__main__":
    main()
