"""A user's machine in a scratch folder: real processes, real git, and nothing inherited."""

import fcntl
import json
import os
import subprocess
import sys
import time
import uuid
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from support import warm_cli

CLONE = Path(__file__).resolve().parents[2]
DATA = CLONE / "tests" / "data"
SCRIPTS = {"SessionStart": "session-start", "UserPromptSubmit": "search-memories"}
# Nothing listens here, so a request that a test did not mean to make goes nowhere.
DEAD_PROXY = "http://127.0.0.1:9"


def wait_for(condition, seconds=60):
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
        pause = min(pause * 2, 0.3)
    return result


def is_locked(path):
    with suppress(FileNotFoundError), open(path) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def lane_names(folder):
    with suppress(FileNotFoundError):
        return [name for name in os.listdir(folder / "lanes") if not name.startswith(".")]
    return []


@dataclass
class Reply:
    context: str = ""
    notice: str = ""
    refusal: str = ""

    @classmethod
    def of(cls, done):
        assert (done.returncode, done.stderr) == (0, b"")
        output = json.loads(done.stdout) if done.stdout else {}
        assert set(output) <= {"hookSpecificOutput", "systemMessage"}
        specific = output.get("hookSpecificOutput", {})
        assert specific.get("permissionDecision", "deny") == "deny"
        refusal = specific.get("permissionDecisionReason", "")
        return cls(specific.get("additionalContext", ""), output.get("systemMessage", ""), refusal)


class Machine:
    def __init__(self, folder, user="dev"):
        self.folder = folder.resolve()
        self.home = self.folder / "home"
        self.home.mkdir(parents=True)
        self.data = self.home / ".cogniz-hooks"
        (self.home / ".gitconfig").write_text(
            f"[user]\nname = {user}\nemail = {user}@example.com\n[init]\ndefaultBranch = main\n"
        )
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(self.folder),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "HF_HUB_OFFLINE": "1",
            "HTTPS_PROXY": DEAD_PROXY,
            "LD_PRELOAD": os.environ.get("LD_PRELOAD", ""),  # scripts/test-platforms swaps SQLite so.
        }

    def project(self, name="shop", *, git=True, remote=None):
        project = Project(self, self.folder / name)
        project.root.mkdir(parents=True)
        if git:
            project.git("init", "-q")
        if remote:
            project.git("remote", "add", "origin", remote)
        return project

    def processes(self, *marks):
        """Those of this machine whose command line has one of the marks."""
        listing = subprocess.run(["ps", "-eww", "-o", "pid=,args="], capture_output=True).stdout
        lines = listing.decode(errors="replace").splitlines()
        return [
            int(line.split()[0])
            for line in lines
            if any(mark in line for mark in marks) and f"{self.folder}/" in line
        ]

    def workers(self):
        """With the warm process's forks, and that process itself while it starts or has lost its owners."""
        # A used lane stays beside the next until its work is forked, so lanes are read first.
        idle = set()
        for folder in self.folder.glob("home/*/warm/*"):
            if is_locked(folder / "owners.lock"):
                lanes = Counter(int(name.split(".")[1]) for name in lane_names(folder))
                idle.update(process for process in lanes if lanes[process] == 1)
        found = self.processes("cogniz_hooks.worker", "cogniz_hooks.warm_main")
        return [process for process in found if process not in idle]

    def settle(self):
        wait_for(lambda: not self.workers(), 90)

    def stored_bytes(self):
        self.settle()
        return b"".join(path.read_bytes() for path in self.data.rglob("*") if path.is_file())


class Project:
    def __init__(self, machine, root):
        self.machine = machine
        self.root = root
        self.env = {}
        self.clone = CLONE

    def using(self, clone):
        """The same project, under another version of the product."""
        other = self.at(self.root)
        other.clone = clone
        return other

    def at(self, folder):
        moved = Project(self.machine, Path(folder))
        moved.env = self.env
        return moved

    def run(self, command, stdin=b"", **env):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        environment = self.machine.env | self.env | env
        command = list(map(str, command))
        return subprocess.run(
            command, input=data, capture_output=True, cwd=self.root, env=environment, timeout=600
        )

    def git(self, *arguments, **env):
        done = self.run(["git", *arguments], **env)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self, message, files=None, **env):
        for name, content in (files or {}).items():
            self.put(name, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, **env)
        return self.git("rev-parse", "HEAD")

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, **sections):
        return self.put(".claude/project-config.json", json.dumps(sections))

    def connect(self, server, **cogniz):
        self.env |= {"COGNIZ_API_KEY": server.key, "COGNIZ_API_URL": server.url}
        if cogniz:
            self.configure(cogniz=cogniz)
        return self

    def cli(self, *arguments, stdin=b"", status=0, **env):
        if self.clone != CLONE:
            env["PYTHONPATH"] = str(self.clone)
        environment = self.machine.env | self.env | env
        if warm_cli.can_run_in(environment):
            data = stdin.encode() if isinstance(stdin, str) else stdin
            done = warm_cli.run(list(map(str, arguments)), data, self.root, environment)
        else:
            done = self.run([sys.executable, "-m", "cogniz_hooks", *arguments], stdin, **env)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    def remember(self, text, *options):
        return self.cli("remember", text, *options).stdout.strip()

    def load(self, *memories):
        self.cli("import", "-", stdin="\n".join(map(json.dumps, memories)))

    def memories(self, kind=None):
        return [each for each in self.json("list", "--limit", "10000") if kind in (None, each["kind"])]

    def texts(self, kind=None):
        return [memory["text"] for memory in self.memories(kind)]

    def store_path(self):
        return Path(self.json("status")["store"])

    def hook(self, script, stdin, *options, **env):
        return Reply.of(
            self.run([sys.executable, self.clone / "hooks" / f"{script}.py", *options], stdin, **env)
        )

    def send(self, payload, **env):
        return self.hook(SCRIPTS.get(payload["hook_event_name"], "auto-save"), json.dumps(payload), **env)

    def session(self, session_id=None):
        return Session(self, session_id or str(uuid.uuid4()))


class Session:
    """Sends what Claude Code would."""

    def __init__(self, project, session_id):
        self.project = project
        self.id = session_id
        self.turn_id = None

    def before(self, tool, **given):
        """What the hook before a call says: its context, or its refusal."""
        return self.event("PreToolUse", tool_name=tool, tool_input=given, tool_use_id=str(uuid.uuid4()))

    def event(self, name, **fields):
        payload = {"hook_event_name": name, "session_id": self.id, "cwd": str(self.project.root)}
        return self.project.send(payload | ({"prompt_id": self.turn_id} if self.turn_id else {}) | fields)

    def start(self, source="startup"):
        return self.event("SessionStart", source=source)

    def prompt(self, text):
        self.turn_id = str(uuid.uuid4())
        return self.event("UserPromptSubmit", prompt=text)

    def tool(self, name, given, response=None):
        return self.event("PostToolUse", tool_name=name, tool_input=given, tool_response=response or {})

    def write(self, name, content):
        path = self.project.root / name
        original = path.read_text() if path.exists() else None
        self.project.put(name, content)
        return self.tool("Write", {"file_path": str(path), "content": content}, {"originalFile": original})

    def edit(self, name, old, new):
        path = self.project.root / name
        original = path.read_text()
        path.write_text(original.replace(old, new, 1))
        given = {"file_path": str(path), "old_string": old, "new_string": new}
        return self.tool("Edit", given, {"originalFile": original})

    def fail(self, command, output):
        error = f"Exit code 1\n{output}"
        return self.event(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error
        )

    def succeed(self, command, output=""):
        return self.tool("Bash", {"command": command}, {"stdout": output, "stderr": ""})

    def read(self, name):
        return self.tool("Read", {"file_path": str(self.project.root / name)})

    def stop(self, answer="Done."):
        return self.event("Stop", last_assistant_message=answer)

    def turn(self, prompt, answer="Done.", files=None):
        self.prompt(prompt)
        for name, content in (files or {}).items():
            self.write(name, content)
        return self.stop(answer)


def code(marker):
    return f"def {marker}(prices):\n    return round(sum(prices), 2)  # whole cents\n"
