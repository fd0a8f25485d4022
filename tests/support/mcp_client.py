"""Speak JSON-RPC to a real `cogniz-hooks mcp` process."""

import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "cogniz_hooks", "mcp", "--agent", "claude"]


class Client:
    def __init__(self, project, roots=None, name="t"):
        self.roots = roots  # The URIs that it offers, if it offers any.
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(
            COMMAND, cwd=project.root, env=project.machine.env | project.env, **streams
        )
        about = {
            "protocolVersion": "2025-06-18",
            "capabilities": {} if roots is None else {"roots": {}},
            "clientInfo": {"name": name, "version": "1"},
        }
        self.greeting = self.ask("initialize", **about)["result"]
        self._send(method="notifications/initialized")

    def _send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        self._send(id=1, method=method, params=params)
        while (message := json.loads(self.process.stdout.readline())).get("method") == "roots/list":
            self._send(id=message["id"], result={"roots": [{"uri": uri} for uri in self.roots]})
        return message

    def call(self, tool, *, fails=False, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)["result"]
        assert bool(result.get("isError")) == fails, result
        return result["content"][0]["text"]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.communicate(timeout=30)
        assert self.process.returncode == 0
