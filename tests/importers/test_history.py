import json
import re
import uuid

import pytest
from support.machine import DATA, code


def agent_folder(project):
    folder = project.machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def transcript_of(project, session, *turns):
    """Each turn is its id, a prompt and an answer."""
    common = {"sessionId": session, "cwd": str(project.root), "timestamp": "2025-05-01T10:00:00.000Z"}
    lines = []
    for turn_id, prompt, answer in turns:
        said = {"content": [{"type": "text", "text": answer}], "stop_reason": "end_turn"}
        lines.append(common | {"type": "user", "promptId": turn_id, "message": {"content": prompt}})
        lines.append(common | {"type": "assistant", "message": said})
    path = agent_folder(project) / f"{session}.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def test_commits_come_with_bodies_and_files_through_the_filters(project):
    message = "Cap retries\n\nThe gateway bans us otherwise.\n\nSigned-off-by: dev <dev@example.com>"
    first = project.commit(message, {"pay/é x.py": "1", ".env": "1"}, GIT_AUTHOR_DATE="2024-01-02T03:04:05Z")
    project.commit("Rotate the production password", {".env": "2"})
    project.commit("Mark the release")
    assert project.json("import") == {"commit": 2, "turn": 0, "note": 0}
    memory = project.json("show", first[:8])
    assert memory["text"] == "Cap retries\n\nThe gateway bans us otherwise."
    assert (memory["files"], memory["created_at"]) == (["pay/é x.py"], "2024-01-02T03:04:05Z")
    assert project.json("import")["commit"] == 0


def test_only_the_newest_commits_are_read_until_more_are_asked_for(project):
    project.configure(history={"commits": 2})
    for number in range(4):
        project.commit(f"Step {number}", {"a": str(number)})
    project.cli("import")
    assert sorted(project.texts()) == ["Step 2", "Step 3"]
    assert project.json("import", "--commits", "9")["commit"] == 2


def test_rewritten_commits_are_neither_doubled_nor_revived(project):
    project.commit("Start", {"a": "1"})
    project.git("switch", "-qc", "feature")
    forgotten = project.commit("Mention Zanzibar", {"b": "1"})
    project.commit("Add the totl", {"c": "1"})
    project.cli("import")
    project.cli("forget", forgotten)
    project.git("commit", "-q", "--amend", "-m", "Add the total")
    project.git("switch", "-q", "main")
    project.commit("Move on", {"d": "1"})
    project.git("rebase", "-q", "main", "feature")
    project.cli("import")
    assert sorted(project.texts()) == ["Add the total", "Move on", "Start"]


def test_a_captured_transcript_is_imported_without_what_hooks_injected(project):
    text = (DATA / "claude/transcript.jsonl").read_text().replace("/home/dev/shop", str(project.root))
    (agent_folder(project) / "session.jsonl").write_text(text)
    project.put("cart.py", code("total"))
    project.cli("import")
    (memory,) = project.memories()
    assert memory["files"] == ["cart.py"] and memory["session"].startswith("51555009")
    assert "AssertionError: empty cart" in memory["text"] and "still fails" in memory["text"]
    assert "prices are floats" not in memory["text"]


def test_a_half_written_line_is_read_once_it_is_whole(project):
    path = transcript_of(
        project, "s", ("1", "Which queue?", "We use SQS."), ("2", "Which cache?", "We use Redis.")
    )
    whole = path.read_bytes()
    path.write_bytes(b'not json "user"\n' + whole[:-30])
    project.cli("import")
    assert project.texts() == ["Asked: Which queue?\nAnswer: We use SQS."]
    path.write_bytes(b'not json "user"\n' + whole)
    project.cli("import")
    assert project.texts()[0] == "Asked: Which cache?\nAnswer: We use Redis." and len(project.texts()) == 2


def test_import_neither_doubles_what_was_captured_nor_revives_what_was_forgotten(project):
    session, turns = project.session(), []
    for prompt, answer in [("Which queue?", "We use SQS."), ("Which codename?", "It is Zanzibar.")]:
        session.turn(prompt, answer)
        turns.append((session.turn_id, prompt, answer))
    project.cli("forget", project.memories()[0]["id"])
    transcript_of(project, session.id, *turns)
    transcript_of(project, "a-fork", *turns)
    project.cli("import")
    assert project.texts() == ["Asked: Which queue?\nAnswer: We use SQS."]


def test_the_worker_brings_in_what_the_hooks_missed(project):
    session = project.session()
    session.prompt("Add the total")
    session.write("a.py", code("total"))
    transcript_of(
        project,
        session.id,
        (session.turn_id, "Add the total", "It rounds."),
        ("2", "Which queue?", "SQS, in order."),
    )
    project.commit("Add the total", GIT_COMMITTER_DATE="2025-01-01T00:00:00Z")
    project.session().start()
    project.machine.settle()
    texts = sorted(project.texts())
    assert [text.split("\n")[-1] for text in texts] == [
        "Add the total",
        "Answer: It rounds.",
        "Answer: SQS, in order.",
    ]
    assert "def total" in texts[1]


def test_a_turn_made_while_switched_off_is_never_imported(project):
    project.remember("In use")
    session = project.at(project.root).session()
    session.project.env = {"COGNIZ_DISABLE": "1"}
    session.turn("A private matter", "Dealt with in private.")
    transcript_of(project, session.id, (session.turn_id, "A private matter", "Dealt with in private."))
    project.cli("import")
    assert project.texts() == ["In use"]


@pytest.mark.parametrize("name", ["shop-admin", "shop/vendor-copy"])
def test_other_projects_sessions_and_notes_stay_out(machine, project, name):
    transcript_of(machine.project(name), str(uuid.uuid4()), ("1", "Which queue?", "We use SQS."))
    below = project.at(project.put("src/x", "").parent)
    project.git("commit", "--allow-empty", "-m", "Start", GIT_COMMITTER_DATE="2025-01-01T00:00:00Z")
    transcript_of(below, "ours", ("2", "Which cache?", "We use Redis."))
    project.cli("import")
    assert project.texts("turn") == ["Asked: Which cache?\nAnswer: We use Redis."]


def test_old_sessions_are_not_uploaded_by_connecting(project, server):
    transcript_of(project, "s", ("1", "Which queue?", "We use SQS."))
    project.connect(server, upload="turns").cli("import")
    project.cli("sync")
    assert server.rows == [] and len(project.memories()) == 1


def test_the_agents_notes_are_followed_through_edits_and_forgetting(project, server):
    notes = project.at(agent_folder(project) / "memory")
    notes.put("MEMORY.md", "# Index\n- [Queue](queue.md) - the queue\n\n## Style\r\nUse tabs.\r\n")
    header = "\ufeff---\nname: queue\ndescription: Which queue we use\n---\n\n"
    notes.put("queue.md", header + "We use SQS.")
    project.connect(server).cli("import")
    assert sorted(project.texts()) == ["Style\nUse tabs.", "Which queue we use\nWe use SQS."]

    notes.put("queue.md", header + "We use Kafka.")
    (notes.root / "MEMORY.md").unlink()
    project.cli("import")
    assert project.texts() == ["Which queue we use\nWe use Kafka."]

    project.cli("sync", "--all")
    project.cli("forget", project.memories()[0]["id"])
    notes.put("queue.md", header + "We use Kafka, still.")
    project.cli("import")
    assert not any("Kafka" in text for text in project.texts()) and server.rows == []
