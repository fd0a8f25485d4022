"""Imported Markdown, followed through edits, branches, pauses and a team."""

import re

import pytest
from support.team_server import TeamServer

from cogniz_hooks.importers.markdown.files import follow_edits, import_file
from cogniz_hooks.operations import pausing
from cogniz_hooks.operations.opening import opened
from cogniz_hooks.project.workspace import open_workspace

MONEY = "# Decisions\n\n## Money\nTotals are integer cents.\n"
NAME = "DECISIONS.md"


def retries(seconds, heading="Retries"):
    return f"{MONEY}\n## {heading}\nRetries of any payment cap at {seconds} seconds.\n"


def record(choice, status):
    return (
        f"# Use {choice}\n## Status\n{status}\n## Context\nSessions last.\n## Decision\nAll go in {choice}.\n"
    )


class Follower:
    """Follows a project's Markdown inside the test's process."""

    def __init__(self, project):
        self.project = project

    def run(self, operation):
        with opened(open_workspace(str(self.project.root))) as (workspace, store):
            return operation(workspace, store)

    def take(self, name=NAME):
        self.run(lambda workspace, store: import_file(workspace, store, self.project.root / name))

    def texts(self):
        self.run(lambda workspace, store: list(follow_edits(workspace, store)))
        memories = self.run(lambda _, store: store.memories.newest(100))
        return sorted(memory.text for memory in memories if memory.kind != "commit")

    def caps(self):
        return re.findall(r"cap at (\d+)", str(self.texts()))

    def after(self, *git_arguments):
        self.project.git(*git_arguments)
        return self.caps()


@pytest.fixture
def notes(project, monkeypatch):
    """The branch `old` lacks the retries, `older-cap` has 30 seconds, and main has 60."""
    monkeypatch.setenv("HOME", str(project.machine.home))
    project.commit("Money", {NAME: MONEY})
    project.git("branch", "old")
    project.commit("Retries", {NAME: retries(30)})
    project.git("branch", "older-cap")
    project.commit("Longer retries", {NAME: retries(60)})
    follower = Follower(project)
    follower.take()
    return follower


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


def test_ids_are_those_that_earlier_versions_gave(project):
    project.cli("import", project.put(NAME, MONEY), project.put("adr/1.md", record("Redis", "Accepted")))
    assert sorted(memory["id"] for memory in project.memories()) == [
        "ba7400e0890e81dbf6f92bf6",
        "dca47f0794f9b9b92884d794",
    ]


def test_another_branch_or_an_older_commit_changes_nothing(notes):
    for place in ("old", "older-cap", "main~1", "main"):
        assert notes.after("checkout", "-q", place) == ["60"]
    assert notes.after("reset", "-q", "--hard", "older-cap") == ["60"]
    assert notes.after("reset", "-q", "--hard", "old") == ["60"]
    assert notes.run(lambda _, store: store.memories.count()) == 2


def test_an_edit_on_a_branch_is_not_rolled_back_by_leaving_it(project, notes):
    project.git("checkout", "-qb", "work")
    project.commit("Longer", {NAME: retries(90)})
    project.commit("Longer still", {NAME: retries(120)})
    assert notes.caps() == ["120"]
    assert notes.after("checkout", "-q", "work~1") == ["120"]
    assert notes.after("checkout", "-q", "main") == ["120"]
    project.put(NAME, retries(75))
    assert notes.caps() == ["75"]


def test_a_stashed_edit_stays_and_a_discarded_one_goes(project, notes):
    project.put(NAME, retries(90))
    assert notes.caps() == ["90"]
    assert notes.after("stash", "-q") == ["90"]
    assert notes.after("stash", "pop", "-q") == ["90"]
    assert notes.after("checkout", "--", NAME) == ["60"]


def test_a_draft_that_was_reworded_and_committed_unseen_is_not_undone(project, notes):
    project.git("checkout", "-qb", "work")
    project.put(NAME, retries(90) + "## Logs\nLogs cap at 5 MB.\n")
    assert notes.caps() == ["5", "90"]
    project.commit("Reword", {NAME: retries(91) + "## Logs\nLogs cap at 6 MB.\n"})
    assert notes.after("checkout", "-q", "main") == ["5", "90"]


def test_a_revert_is_an_edit(notes):
    assert notes.after("revert", "--no-edit", "HEAD") == ["30"]
    assert notes.after("checkout", "-q", "HEAD~1") == ["30"]


def test_a_removal_counts_once_it_is_on_the_main_branch_and_then_for_good(project, notes):
    project.git("checkout", "-qb", "work")
    project.commit("No retries", {NAME: MONEY})
    assert notes.caps() == ["60"]
    assert notes.after("checkout", "-qB", "main") == []
    assert notes.after("checkout", "-q", "older-cap") == []


def test_a_new_heading_or_file_name_is_not_undone_by_an_older_branch(project, notes):
    project.git("mv", NAME, "RULES.md")
    notes.take("RULES.md")
    project.commit("Rename", {"RULES.md": retries(90, "Backoff")})
    assert notes.caps() == ["90"]
    assert notes.after("checkout", "-q", "older-cap") == ["90"]
    assert notes.after("checkout", "-q", "main") == ["90"]


def test_an_emptied_file_keeps_its_memories(project, notes):
    project.put(NAME, "")
    assert notes.caps() == ["60"]


def test_shared_text_stays_shared_when_it_is_split_off_or_restored(project, notes):
    def audiences():
        notes.texts()
        memories = notes.run(lambda _, store: store.memories.newest(100))
        return {memory.text.partition("\n")[0]: memory.audience for memory in memories}

    project.put(NAME, retries(60) + "Never retry a refund.\n")
    notes.texts()
    project.cli("share", next(each["id"] for each in project.memories() if "refund" in each["text"]), "--yes")
    split = retries(60) + "## Refunds\nNever retry a refund.\n## Mine\nA thought.\n"
    project.put(NAME, split)
    expected = {"Money": "me", "Retries": "team", "Refunds": "team", "Mine": "me"}
    assert audiences() == expected
    project.put(NAME, MONEY)
    assert audiences() == {"Money": "me"}
    project.put(NAME, split)
    assert audiences() == expected


def test_a_file_with_a_merge_conflict_waits(project, notes):
    project.git("checkout", "-q", "older-cap")
    project.commit("Shorter", {NAME: retries(10)})
    project.run(["git", "merge", "main"])
    assert notes.caps() == ["60"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_lines_from_a_pause_never_come_in(project, notes, is_committed):
    before = notes.texts()
    project.put("EARLIER.md", "# Backups\nOn Fridays.\n")
    notes.run(lambda workspace, _: pausing.pause(workspace))
    hushed = retries("hushed") + "## Hushed merger\n- A hushed deal.\n"
    project.put(NAME, hushed)
    project.put("NEW.md", "# Plan\nIt is hushed.\n")
    if is_committed:
        project.commit("Notes")
    notes.run(pausing.resume)
    assert notes.texts() == before
    project.put(NAME, hushed + "Signed in May.\n")
    notes.take("NEW.md")
    notes.take("EARLIER.md")
    assert notes.texts() == sorted([*before, "Backups\nOn Fridays.", "Signed in May."])


def test_what_a_pull_brings_during_a_pause_is_taken(project, notes):
    notes.run(lambda workspace, _: pausing.pause(workspace))
    project.commit("Longer", {NAME: retries(90)}, GIT_AUTHOR_EMAIL="bob@example.com")
    notes.run(pausing.resume)
    assert notes.caps() == ["90"]


def test_a_pause_holds_for_an_agents_notes_and_without_git(machine):
    project = machine.project(git=False)
    folder = machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root)) / "memory"
    project.cli("import", project.put(NAME, MONEY))
    project.cli("pause")
    fact = "---\ndescription: A hushed deal\n---\nIt is hushed.\n"
    project.at(folder).put("deal.md", fact)
    project.put(NAME, MONEY + "Hushed too.\n")
    unfollowed = project.put("NEW.md", "# Plan\nHushed as well.\n")
    project.cli("resume")
    assert "during a pause" in project.cli("import", unfollowed, status=1).stderr
    project.at(folder).put("deal.md", fact + "Signed in May.\n")
    project.put(NAME, MONEY + "Hushed too.\nNever floats.\n")
    project.cli("import")
    assert sorted(project.texts()) == ["Money\nTotals are integer cents.\nNever floats.", "Signed in May."]


def test_an_agents_index_is_split_by_the_worker(project):
    project.configure(history={"enabled": False})
    folder = project.machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    project.session().write(str(folder / "memory/MEMORY.md"), "# Style\nUse tabs.\n# Queue\nSQS.\n")
    project.machine.settle()
    assert sorted(project.texts()) == ["Queue\nSQS.", "Style\nUse tabs."]


def test_a_folder_is_followed_and_only_its_standing_decisions_are_briefed(project):
    project.put(".gitignore", "scratch.md\n")
    project.put("docs/scratch.md", "# Scratch\nIgnored.\n")
    project.put("docs/adr/template.md", record("X", "Accepted"))
    project.put("docs/adr/1.md", record("Redis", "Accepted"))
    project.put("docs/guide.md", "# Setup\nRun make.\n")
    project.put("docs/broken.md", b"\xff\xfe\0")
    assert "broken.md" in project.cli("import", "docs").stderr
    project.put("docs/adr/1.md", record("Redis", "Superseded by ADR 2"))
    project.put("docs/adr/2.md", record("Postgres", "Accepted"))
    project.cli("import")
    assert project.texts("research") == ["Superseded, not in force: Use Redis (see docs/adr/1.md)"]
    assert len(project.texts()) == 3
    assert set(re.findall("Redis|Postgres|Run make", project.session().start().context)) == {"Postgres"}


@pytest.mark.slow
def test_an_edit_reaches_everyone_who_had_the_old_text(new_machine, tmp_path):
    with TeamServer(tmp_path / "server") as team:
        members = {}
        for name in ("ann", "bob", "cy"):
            members[name] = new_machine(name).project(remote="git@host.example:acme/shop.git")
            members[name].cli("login", "--url", team.site, stdin=team.create_key(name))
        ann, bob, cy = members.values()

        def edit(member, text):
            member.cli("import", member.put(NAME, text))

        def everyones_caps():
            for member in (bob, ann, bob, cy):
                member.cli("sync")
            return [re.findall(r"cap at (\d+)", str(member.texts())) for member in (ann, bob, cy)]

        edit(ann, retries(30))
        edit(bob, retries(30))
        ann.cli("share", next(each["id"] for each in ann.memories() if "30" in each["text"]), "--yes")
        edit(ann, retries(60))
        assert everyones_caps() == [["60"]] * 3
        edit(bob, retries(60))
        edit(bob, retries(90, "Backoff"))
        assert everyones_caps() == [["90"]] * 3
        edit(ann, retries(90, "Backoff"))
        assert everyones_caps() == [["90"]] * 3
