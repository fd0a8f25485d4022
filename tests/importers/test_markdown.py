def pages(project, folder="notes"):
    return {path.name: path.read_text() for path in (project.root / folder).iterdir()}


def test_an_export_leaves_out_private_text_unless_asked(project):
    project.remember("Money is kept in cents <script>", "--kind", "decision")
    project.remember("Ship vouchers first", "--kind", "plan")
    project.remember("The staging box is slow")
    project.remember("private-local", "--kind", "decision", "--audience", "local")
    project.cli("handoff", "private-handoff")
    project.session().turn("private-prompt", "An answer of some length.")
    project.cli("export", "--markdown", "notes")
    found = pages(project)
    assert "> Money is kept in cents &lt;script>" in found["DECISIONS.md"]
    assert "Ship vouchers" in found["STATUS.md"] and "staging box" in found["MEMORY.md"]
    assert "private-" not in str(found)
    project.cli("export", "--markdown", "notes", "--private")
    assert str(pages(project)).count("private-") == 3
    assert "would double" in project.cli("import", "notes/MEMORY.md", status=1).stderr


def test_a_file_that_we_did_not_write_or_that_was_edited_is_never_overwritten(project):
    project.put("theirs/MEMORY.md", "Mine")
    project.cli("export", "--markdown", "theirs", status=1)
    assert pages(project, "theirs") == {"MEMORY.md": "Mine"}
    project.cli("export", "--markdown", "notes")
    page = project.root / "notes/STATUS.md"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    project.cli("export", "--markdown", "notes")
    page.write_text(page.read_text() + "My addition")
    project.cli("export", "--markdown", "notes", status=1)
    assert page.read_text().endswith("My addition")


def test_a_setting_keeps_the_pages_current(project, server):
    project.connect(server).configure(export={"markdown": "notes"})
    memory_id = project.remember("Zanzibar is the codename", "--kind", "decision")
    assert "Zanzibar" in pages(project)["DECISIONS.md"]
    project.cli("forget", memory_id)
    project.machine.settle()
    assert "Zanzibar" not in str(pages(project))
    project.configure(export={"markdown": "../outside"})
    assert "inside the project" in project.cli("status", status=1).stderr


def test_notes_come_in_a_memory_a_heading_and_follow_later_edits(project):
    notes = "\ufeff# Decisions\n\n## Queue\nWe use SQS.\n\n## Release ##\n```sh\n# not a heading\n```\n"
    project.put("docs/notes.md", f"{notes}Cache\n-----\nRedis.\n".replace("\n", "\r\n"))
    for _ in range(2):
        project.cli("import", "docs/notes.md")
    assert sorted(project.texts("decision")) == [
        "Cache\nRedis.",
        "Queue\nWe use SQS.",
        "Release\n```sh\n# not a heading\n```",
    ]

    project.put("docs/notes.md", "# Decisions\n## Queue\nWe use Kafka.\n## Pitfall: floats\nThey drift.\n")
    project.session().start()
    project.machine.settle()
    assert {each["text"]: each["kind"] for each in project.memories()} == {
        "Queue\nWe use Kafka.": "decision",
        "Pitfall: floats\nThey drift.": "anti_pattern",
    }


def test_a_decision_record_is_one_decision_and_a_renamed_file_is_the_same_file(project):
    record = "# Use PostgreSQL\n\n## Status\nAccepted\n\n## Context\nWe need locks.\n\n## Decision\nUse it.\n"
    notes = project.put("NOTES.md", "# Deploys\nOn Tuesdays.\n# Backups\nOn Fridays.\n")
    project.cli("import", project.put("adr/0001.md", record), notes)
    (decision,) = project.texts("decision")
    assert decision.startswith("Use PostgreSQL") and "We need locks." in decision
    project.cli("import", notes.rename(notes.with_name("HABITS.md")))
    assert len(project.texts()) == 3
