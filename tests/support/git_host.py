"""Real bare repositories, by their path or behind git's own HTTP back end on loopback."""

import json
import os
import subprocess
import tempfile

from support.fake_service import FakeService

TEAM_REF = "refs/cogniz-hooks/team"
_IDENTITY = ("-c", "user.name=host", "-c", "user.email=host@example.com")


def _environment(**more):
    return {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull, **more}


class Hub:
    def __init__(self, path):
        self.path = path
        self.url = str(path)
        path.mkdir(parents=True)
        self.git("init", "-q", "--bare", "-b", "main")
        self.git("config", "http.receivepack", "true")
        self.git("config", "receive.autogc", "false")

    def git(self, *arguments, stdin="", **env):
        command = ["git", *_IDENTITY, f"--git-dir={self.path}", *arguments]
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, env=_environment(**env))
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace").strip()

    def refs(self):
        return self.git("for-each-ref", "--format=%(refname)").split()

    def reachable_text(self):
        """All that a clone of every ref would get, history included."""
        objects = self.git("rev-list", "--objects", "--all", "--no-object-names")
        return self.git("cat-file", "--batch", stdin=objects)

    def texts(self, holding=""):
        found = []
        for ref in self.refs():
            for path in self.git("ls-tree", "-r", "--name-only", ref, "memories").split():
                found.append(json.loads(self.git("show", f"{ref}:{path}"))["text"])
        return [text for text in found if holding in text]

    def put(self, ref, files):
        """As anyone who can push might."""
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.git("read-tree", ref, **index)
            for path, content in files.items():
                text = content if isinstance(content, str) else json.dumps(content)
                blob = self.git("hash-object", "-w", "--stdin", stdin=text)
                self.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", **index)
            tree = self.git("write-tree", **index)
        self.git("update-ref", ref, self.git("commit-tree", "-p", ref, "-m", "By hand", tree))

    def put_record(self, ref, memory_id, **fields):
        self.put(ref, {f"memories/{memory_id[:2]}/{memory_id}.json": {"id": memory_id, **fields}})

    def on_update(self, script):
        """The host's policy. The script gets the ref as $1."""
        hook = self.path / "hooks" / "update"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{script}\n")
        hook.chmod(0o755)


class GitHost(FakeService):
    """Serves the repositories in a folder. With `authorization`, it takes only that header."""

    def __init__(self, folder, authorization=None):
        self.folder, self.authorization = folder, authorization
        super().__init__()
        self.headers["WWW-Authenticate"] = 'Basic realm="git"'

    def answer(self, request):
        if self.authorization and request.headers.get_all("Authorization") != [self.authorization]:
            return 401, "Who are you?"
        environment = _environment(
            GIT_PROJECT_ROOT=str(self.folder),
            GIT_HTTP_EXPORT_ALL="1",
            REQUEST_METHOD=request.method,
            PATH_INFO=request.path,
            QUERY_STRING=request.target.partition("?")[2],
            CONTENT_TYPE=request.headers.get("Content-Type", ""),
            HTTP_CONTENT_ENCODING=request.headers.get("Content-Encoding", ""),
            GIT_PROTOCOL=request.headers.get("Git-Protocol", ""),
        )
        done = subprocess.run(
            ["git", "http-backend"], input=request.data, capture_output=True, env=environment
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.get("Status", "200")[:3]), body, headers.get("Content-Type", "text/plain")
