"""Feed generated secrets through every way in, and look for them in every file and request."""

import hashlib
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

from support.machine import DATA
from support.mcp_client import Client
from support.secret_samples import generated_secrets

CHUNK = 8  # So that no length limit cuts a secret out before the redactor has to find it.


def through_the_hooks(project, number, text):
    session = project.session()
    session.prompt(f"Remember the settings of batch {number}?\n{text}")
    session.write(f"settings{number}.txt", text)
    session.fail("make deploy", f"error: cannot deploy\n{text}")
    for line in text.split("\n")[:2]:
        session.fail(f"run {line}", "error: no")
    session.tool("WebFetch", {"url": "https://docs.example"}, {"result": text})
    session.event("TaskCreated", task_id="1", task_subject=text)
    session.stop(text)
    session.event("PostCompact", compact_summary=f"Summary\n{text}")
    patch = "\n".join(
        ["*** Begin Patch", f"*** Add File: p{number}.txt", *(f"+{line}" for line in text.split("\n"))]
    )
    payload = json.loads((DATA / "codex/post-tool-use-apply-patch-add.json").read_text())
    payload |= {"cwd": str(project.root), "turn_id": str(number), "tool_input": {"command": patch}}
    project.hook("auto-save", json.dumps(payload), "--agent", "codex")


def through_the_past(project, texts):
    folder = project.machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    (folder / "memory").mkdir(parents=True)
    rows = []
    for number, text in enumerate(texts):
        project.git("commit", "-q", "--allow-empty", "-m", f"Change {number}\n\n{text}")
        (folder / f"memory/{number}.md").write_text(f"# Note {number}\n{text}")
        rows += [{"type": "user", "promptId": str(number), "message": {"content": f"Look\n{text}"}}]
        rows += [{"type": "assistant", "message": {"content": text, "stop_reason": "end_turn"}}]
    (folder / "past.jsonl").write_text(
        "".join(json.dumps(row | {"cwd": str(project.root)}) + "\n" for row in rows)
    )
    project.cli("import")
    assert len(project.memories("commit")) == len(texts)


def through_commands(project, server, texts):
    project.load(*({"text": text, "author": text, "branch": text} for text in texts))
    project.cli(
        "import", project.put("notes.md", "".join(f"# Part {at}\n{text}\n" for at, text in enumerate(texts)))
    )
    project.cli("remember", "-", stdin="\n".join(texts)[:44_000].rpartition("\n")[0])
    with Client(project) as client:
        for text in texts:
            client.call("remember", text=f"Kept\n{text}")
            server.add("shop", f"From another client\n{text}")
        client.call("recall", query=f"zeppelin {texts[0]}")


def feed_secrets(project, server, count):
    secrets = [*generated_secrets(count - 1), (f"my key is {server.key}", server.key)]
    texts = ["\n".join(text for text, _ in secrets[at : at + CHUNK]) for at in range(0, count, CHUNK)]
    project.connect(server, upload="turns", remote_wait=0.5).env["COGNIZ_DEBUG"] = "1"
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda pair: through_the_hooks(project, *pair), enumerate(texts)))
    through_the_past(project, texts)
    through_commands(project, server, texts)
    project.cli("sync", "--all")
    project.cli("export", "--markdown", "pages", "--private")

    export = project.cli("export").stdout
    plain = "\n".join(json.loads(line)["text"] for line in export.splitlines())
    files = project.machine.stored_bytes().decode("latin-1") + "".join(
        map(_text_of, project.root.glob("pages/*"))
    )
    requests = unquote(json.dumps([[each["query"], each["body"]] for each in server.requests]))
    return {
        "secrets": len(secrets),
        "memories": len(export.splitlines()),
        "in our files": _found(secrets, files + export),
        "in requests": _found(secrets, requests),
        "detect-secrets finds in the input": len(_scan(project, "\n".join(texts))),
        "detect-secrets finds in the export": _scan(project, plain),
    }


def _text_of(path):
    return path.read_text(encoding="utf-8")


def _found(secrets, haystack):
    """The end of a secret counts too, in either case, since the index keeps words in lower case."""
    haystack = haystack.lower()
    return [secret for _, secret in secrets if secret[-16:].lower() in haystack]


def _scan(project, text):
    """The lines that it flags, other than for a secret's name beside our own placeholder."""
    project.put("scanned.env", text)
    done = project.run([sys.executable, "-m", "detect_secrets", "scan", "--no-verify", "scanned.env"])
    found = json.loads(done.stdout)["results"].get("scanned.env", [])
    placeholder = hashlib.sha1(b"[redacted]").hexdigest()
    return [
        text.split("\n")[each["line_number"] - 1] for each in found if each["hashed_secret"] != placeholder
    ]
