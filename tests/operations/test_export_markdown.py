"""The Markdown export, alone and as a file that a team commits."""

import shutil

import pytest
from support.team_server import TeamServer


def pages(project, folder="notes"):
    return {path.name: path.read_text() for path in (project.root / folder).iterdir()}


@pytest.mark.slow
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


def decide(project, text, *options):
    memory_id = project.remember(text, "--kind", "decision", *options)
    project.cli("export", "--markdown", "notes")
    return memory_id


def hand_over(giver, taker):
    shutil.copytree(giver.root / "notes", taker.root / "notes", dirs_exist_ok=True)
    taker.cli("export", "--markdown", "notes")
    return pages(taker)["DECISIONS.md"]


@pytest.mark.slow
def test_members_add_to_one_file_and_take_out_only_their_own(new_machine):
    ann, bob = new_machine("ann").project(), new_machine("bob").project("fork")
    cents, tabs = decide(ann, "Money is in cents"), decide(ann, "Indent with tabs")
    decide(bob, "Queues are SQS")
    assert hand_over(ann, bob).count("###") == 3
    assert hand_over(bob, ann) == pages(bob)["DECISIONS.md"]
    ann.cli("forget", tabs)
    decide(ann, "Money is Decimal", "--supersedes", cents)
    quoted = [line for line in hand_over(ann, bob).split("\n") if line.startswith(">")]
    assert quoted == ["> Money is Decimal", "> Queues are SQS"]


def test_a_page_that_git_merged_keeps_both_sides(project):
    decide(project, "Money is in cents")
    page = project.root / "notes/DECISIONS.md"
    page.write_text(page.read_text() + "\n### 2020-01-02 · 0a1b2c3d · bob\n\n> Queues are SQS\n")
    project.cli("export", "--markdown", "notes")
    assert "## Decision (2)" in page.read_text()
    page.write_text(page.read_text().replace("cents", "pence"))
    project.cli("export", "--markdown", "notes", status=1)


def test_private_entries_are_not_carried_into_a_shared_page(project, new_machine):
    project.remember("private-local", "--kind", "decision", "--audience", "local")
    project.cli("export", "--markdown", "notes", "--private")
    assert "private-" not in hand_over(project, new_machine("bob").project())


@pytest.mark.slow
def test_a_teammates_entry_leaves_when_they_forget_it_and_not_when_i_do(new_machine, tmp_path):
    with TeamServer(tmp_path / "server") as team:
        ann, bob = (new_machine(name).project(remote="git@host.example:a/b.git") for name in ("ann", "bob"))
        for name, member in (("ann", ann), ("bob", bob)):
            member.cli("login", "--url", team.site, stdin=team.create_key(name))
        cents, tabs = decide(ann, "Money is in cents"), decide(ann, "Indent with tabs")
        ann.cli("sync")
        bob.cli("sync")
        hand_over(ann, bob)
        bob.cli("forget", cents)
        ann.cli("forget", tabs)
        ann.cli("sync")
        bob.cli("sync")
        bob.cli("export", "--markdown", "notes")
    assert "cents" in pages(bob)["DECISIONS.md"]
    assert "tabs" not in pages(bob)["DECISIONS.md"]
