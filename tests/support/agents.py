"""Run the real agents, headless, against the scripted model."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from support.machine import CLONE
from support.scripted_model import scripted_model

_FOLDER = CLONE / "tests" / "agents"
PROGRAMS = _FOLDER / "node_modules" / ".bin"
_PATH = os.pathsep.join([str(_FOLDER / ".node" / "bin"), os.environ["PATH"]])
_KEY = "key-of-the-scripted-model"

# In CI a missing agent is a failure.
needs_agents = pytest.mark.skipif(
    not PROGRAMS.exists() and not os.environ.get("CI"), reason="run scripts/install-agents first"
)


@dataclass
class Run:
    requests: list[str]  # What the model was sent on each step of the conversation.
    output: str
    subagent_requests: list[str]

    @property
    def lines(self):
        return [json.loads(line) for line in self.output.splitlines()]

    def injected(self, event):
        """Only Claude Code reports its hooks' output."""
        hooks = [line for line in self.lines if line.get("subtype") == "hook_response"]
        assert all(hook["outcome"] == "success" for hook in hooks), hooks
        replies = [json.loads(hook["stdout"] or "{}") for hook in hooks if hook["hook_event"] == event]
        return "\n".join(
            reply.get("hookSpecificOutput", {}).get("additionalContext", "") for reply in replies
        )

    @property
    def session_id(self):
        return self.lines[-1]["session_id"]


class Agent:
    """A subclass says how the agent is started, and how its model asks for each tool."""

    name = ""

    def __init__(self, project):
        self.project = project

    def run(self, prompt, *steps, answer="Done.", options=(), subagent_steps=None):
        subagent = subagent_steps and (prompt, list(subagent_steps))
        with scripted_model(steps, answer, subagent) as model:
            arguments, environment = self.launch(model.url, prompt, list(options))
            done = self.command(*arguments, **environment)
        assert done.returncode == 0, (done.stdout[-2000:] + done.stderr[-2000:]).decode()
        return Run(model.requests, done.stdout.decode(), model.subagent_requests)

    def command(self, *arguments, **environment):
        return self.project.run([PROGRAMS / self.name, *arguments], **self.shielded() | environment)

    def shielded(self):
        return {"PATH": _PATH, "NO_PROXY": "127.0.0.1", "PWD": str(self.project.root)}

    def path(self, name):
        return str(self.project.root / name)


class Claude(Agent):
    name = "claude"

    def launch(self, url, prompt, options):
        output = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        tools = (
            "Read,Write,Edit,NotebookEdit,Bash,TaskCreate,mcp__cogniz-hooks,mcp__plugin_cogniz-hooks_memory"
        )
        arguments = [
            "-p",
            prompt,
            *output,
            "--permission-mode",
            "acceptEdits",
            f"--allowedTools={tools}",
            *options,
        ]
        return arguments, {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": _KEY,
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def shielded(self):
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        return super().shielded() | dict.fromkeys(quiet, "1")

    @contextmanager
    def staying(self, model, options=()):
        """The agent's process, which takes one prompt after another from `say`."""
        arguments, environment = self.launch(model.url, "--input-format=stream-json", list(options))
        with subprocess.Popen(
            [PROGRAMS / self.name, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.project.root,
            env=self.project.machine.env | self.project.env | self.shielded() | environment,
        ) as process:
            yield process
            process.communicate(timeout=120)

    @staticmethod
    def say(process, prompt):
        """Returns when the turn has ended."""
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        process.stdin.write(json.dumps(message).encode() + b"\n")
        process.stdin.flush()
        while json.loads(process.stdout.readline())["type"] != "result":
            pass

    def write(self, name, content):
        return "Write", {"file_path": self.path(name), "content": content}

    def edit(self, name, old, new):
        return "Edit", {"file_path": self.path(name), "old_string": old, "new_string": new}

    def read(self, name):
        return "Read", {"file_path": self.path(name)}

    def shell(self, command):
        return "Bash", {"command": command}

    def mcp(self, tool, **given):
        return f"mcp__cogniz-hooks__{tool}", given

    def delegate(self, task):
        given = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
        return [("Agent", given | {"run_in_background": False})]


class Codex(Agent):
    name = "codex"

    def launch(self, url, prompt, options):
        (self.project.machine.home / ".codex").mkdir(exist_ok=True)
        off = ("check_for_update_on_startup", "analytics.enabled", "feedback.enabled", "features.apps")
        settings = [f"{name}=false" for name in (*off, "features.plugins", "features.daemon_auto_start")]
        settings += [
            'model="gpt-5.5"',
            'model_provider="s"',
            'approval_policy="never"',
            'web_search="disabled"',
        ]
        settings += [f'model_providers.s={{name="s",base_url="{url}/v1",env_key="KEY",wire_api="responses"}}']
        settings += [
            "mcp_optional_startup_grace_ms=30000"
        ]  # A script calls a tool sooner than a model would.
        # What a user agrees to in the dialogs, here for the test's own project and hooks.
        trust = ["--trust", "--dangerously-bypass-hook-trust"]
        arguments = ["exec", *(word for each in settings for word in ("-c", each)), "--json", *trust]
        return [*arguments, "--sandbox", "workspace-write", *options, prompt], {"KEY": _KEY}

    def write(self, name, content):
        return self._patch(f"Add File: {name}", *(f"+{line}" for line in content.splitlines()))

    def edit(self, name, old, new):
        return self._patch(f"Update File: {name}", "@@", f"-{old}", f"+{new}")

    def read(self, name):
        return self.shell(f"cat {name}")

    def shell(self, command):
        return "exec_command", {"cmd": command}

    def mcp(self, tool, **given):
        return f"mcp__cogniz_hooks/{tool}", given

    def delegate(self, task):
        def wait(request):
            child = re.findall(r"agent_id\W+([0-9a-f-]{36})", request)[-1]
            return "multi_agent_v1/wait_agent", {"targets": [child], "timeout_ms": 300_000}

        return [("multi_agent_v1/spawn_agent", {"message": task}), wait]

    def _patch(self, head, *lines):
        return "apply_patch", "\n".join(["*** Begin Patch", f"*** {head}", *lines, "*** End Patch", ""])


class OpenCode(Agent):
    name = "opencode"

    def launch(self, url, prompt, options):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1", "apiKey": _KEY}}
        provider["models"] = {"m": {"limit": {"context": 200_000, "output": 8000}}}
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        prefix = self.name.upper()
        environment = {f"{prefix}_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}
        config = json.dumps({"model": "s/m", "provider": {"s": provider}})
        return ["run", *options, prompt], environment | {f"{prefix}_CONFIG_CONTENT": config}

    def write(self, name, content):
        return "write", {"filePath": self.path(name), "content": content}

    def edit(self, name, old, new):
        return "edit", {"filePath": self.path(name), "oldString": old, "newString": new}

    def read(self, name):
        return "read", {"filePath": self.path(name)}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def mcp(self, tool, **given):
        return f"cogniz-hooks_{tool}", given


class Kimi(Agent):
    name = "kimi"

    def launch(self, url, prompt, options):
        model = {"NAME": "m", "API_KEY": _KEY, "BASE_URL": f"{url}/v1", "PROVIDER_TYPE": "openai"}
        quiet = {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
        quiet["KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START"] = "0"
        return ["-p", prompt, *options], quiet | {
            f"KIMI_MODEL_{name}": value for name, value in model.items()
        }

    def write(self, name, content):
        return "Write", {"path": name, "content": content}

    def edit(self, name, old, new):
        return "Edit", {"path": name, "old_string": old, "new_string": new}

    def read(self, name):
        return "Read", {"path": name}

    def shell(self, command):
        return "Bash", {"command": command}

    def mcp(self, tool, **given):
        return f"mcp__cogniz-hooks__{tool}", given


class Gemini(Agent):
    name = "gemini"

    def launch(self, url, prompt, options):
        settings = self.project.machine.home / ".gemini" / "settings.json"
        if not settings.exists():
            quiet = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
            settings.parent.mkdir(exist_ok=True)
            settings.write_text(
                json.dumps(quiet | {"security": {"auth": {"selectedType": "gemini-api-key"}}})
            )
        environment = {
            "GEMINI_API_KEY": _KEY,
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        return ["-m", "gemini-2.5-flash", "--yolo", *options, "-p", prompt], environment

    def write(self, name, content):
        return "write_file", {"file_path": name, "content": content}

    def edit(self, name, old, new):
        return "replace", {
            "file_path": name,
            "old_string": old,
            "new_string": new,
            "instruction": "Change it",
        }

    def read(self, name):
        return "read_file", {"file_path": name}

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def mcp(self, tool, **given):
        return f"mcp_cogniz-hooks_{tool}", given


class Kilo(OpenCode):
    name = "kilo"

    def launch(self, url, prompt, options):
        return super().launch(url, prompt, ["--auto", *options])

    def command(self, *arguments, **environment):
        quiet = {"KILO_TELEMETRY_LEVEL": "off", "KILO_DISABLE_SESSION_INGEST": "1", "KILO_NO_DAEMON": "1"}
        return super().command(*arguments, **quiet | environment)


class Copilot(Agent):
    name = "copilot"

    def launch(self, url, prompt, options):
        return ["-p", prompt, *options], {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "m",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # Exactly this value also trusts the folder.
        }

    def write(self, name, content):
        return "create", {"path": self.path(name), "file_text": content}

    def edit(self, name, old, new):
        return "edit", {"path": self.path(name), "old_str": old, "new_str": new}

    def read(self, name):
        return "view", {"path": self.path(name)}

    def shell(self, command):
        # A command that outlasts the first wait goes on in the background.
        return "bash", {"command": command, "description": "Run it", "initial_wait": 300}

    def mcp(self, tool, **given):
        return f"cogniz-hooks-{tool}", given


class Qwen(Agent):
    name = "qwen"

    def launch(self, url, prompt, options):
        settings = self.project.machine.home / ".qwen" / "settings.json"
        if not settings.exists():
            quiet = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
            # Its own memory would ask the model for more after the turn.
            quiet["memory"] = {"enableManagedAutoMemory": False, "enableManagedAutoDream": False}
            settings.parent.mkdir(exist_ok=True)
            settings.write_text(json.dumps(quiet))
        model = {"OPENAI_API_KEY": _KEY, "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "m"}
        return ["--auth-type", "openai", "--yolo", *options, "-p", prompt], model

    def write(self, name, content):
        return "write_file", {"file_path": self.path(name), "content": content}

    def edit(self, name, old, new):
        return "edit", {"file_path": self.path(name), "old_string": old, "new_string": new}

    def read(self, name):
        return "read_file", {"file_path": self.path(name)}

    def shell(self, command):
        return "run_shell_command", {"command": command, "is_background": False}

    def mcp(self, tool, **given):
        return f"mcp__cogniz-hooks__{tool}", given


ALL = (Claude, Codex, OpenCode, Kimi, Gemini)
