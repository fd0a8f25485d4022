"""Real folders, git and stores, driven in this process: these tests need many cases and no hook."""

import json
import os
import re
import subprocess
import time
import uuid
from pathlib import Path

import pytest
from click.testing import CliRunner

from cogniz_hooks.cli import commands
from cogniz_hooks.sync import launch


class Folder:
    def __init__(self, path):
        self.path = path

    def git(self, *arguments):
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=self.path, check=True, capture_output=True)

    def put(self, name, content=""):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(content)

    def commit(self, name):
        self.put(name, str(uuid.uuid4()))
        self.git("add", name)
        self.git("commit", "-qm", f"Add {name}")

    def below(self, name):
        (self.path / name).mkdir(parents=True, exist_ok=True)
        return Folder(self.path / name)

    def moved(self, name):
        return Folder(self.path.rename(self.path.with_name(name)))

    def name(self, name):
        self.put(".claude/.env", f"COGNIZ_PROJECT_ID={name}\n")

    def cli(self, *arguments, stdin=None):
        os.chdir(self.path)
        result = CliRunner().invoke(commands, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    def remember(self, text, *options):
        return self.cli("remember", text, *options).stdout.strip()

    def status(self):
        return json.loads(self.cli("status", "--json").stdout)

    def memories(self):
        return [json.loads(line) for line in self.cli("export").stdout.splitlines()]

    def texts(self):
        return sorted(each["text"] for each in self.memories() if each["kind"] not in ("commit", "progress"))

    def imported(self, *options):
        self.cli("import", *options)
        return "\n".join(self.texts())

    def forget(self, word):
        self.cli("forget", next(each["id"] for each in self.memories() if word in each["text"]))

    def agent_folder(self):
        folder = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.path))
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def past_session(self, prompt, *, days_ago=0, reads=(), branch="main"):
        session, at = str(uuid.uuid4()), time.time() - days_ago * 86400
        moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(at)) + f"{at % 1:.6f}Z"[1:]
        rows = [{"type": "user", "promptId": session, "message": {"content": prompt}}]
        for name in reads:
            call = {
                "type": "tool_use",
                "id": name,
                "name": "Read",
                "input": {"file_path": f"{self.path}/{name}"},
            }
            result = {"type": "tool_result", "tool_use_id": name, "content": "text"}
            rows.append({"type": "assistant", "message": {"content": [call]}})
            rows.append({"type": "user", "message": {"content": [result]}, "toolUseResult": {}})
        answer = {"content": [{"type": "text", "text": "It is mended now."}], "stop_reason": "end_turn"}
        rows.append({"type": "assistant", "message": answer})
        common = {"sessionId": session, "cwd": str(self.path), "timestamp": moment, "gitBranch": branch}
        lines = "".join(json.dumps(common | row) + "\n" for row in rows)
        (self.agent_folder() / f"{session}.jsonl").write_text(lines)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Makes a repository with one commit of its own, a clone of another, or a plain folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(launch, "start_worker", lambda workspace: None)
    monkeypatch.setattr("cogniz_hooks.search.sentence_model.has_libraries", lambda: False)

    def make(name="shop", remote=None, *, git=True, clone_of=None):
        made = Folder(tmp_path.resolve() / name)
        made.path.mkdir(parents=True)
        if clone_of:
            made.git("clone", "-q", str(clone_of.path), ".")
            made.git("remote", "remove", "origin")
        elif git:
            made.git("init", "-qb", "main")
            made.commit("start.py")
        if remote:
            made.git("remote", "add", "origin", f"git@host.example:{remote}")
        return made

    return make
