"""Which git remote gets what, also when it moves, is left, or is given by mistake."""

import json
import shutil

import pytest
from support.git_host import TEAM_REF, Hub
from support.machine import code

from cogniz_hooks.sync.backends.base import Unreachable
from cogniz_hooks.sync.backends.git_clone import _fault_of
from cogniz_hooks.system.process import Result

LOGIN = ("login", "--backend", "git", "--yes")
PERSONAL = (*LOGIN, "--personal", "--url")
TEAM_FILE = ".claude/cogniz-team.json"


@pytest.fixture
def hub(tmp_path):
    return Hub(tmp_path / "host" / "shop.git")


@pytest.fixture
def other(tmp_path):
    return Hub(tmp_path / "host" / "memory.git")


@pytest.fixture
def ann(new_machine, hub):
    return new_machine("ann").project(remote=hub.url)


def saved(project, text, *options):
    memory_id = project.remember(text, *options)
    project.cli("sync")
    project.machine.settle()
    return memory_id


def move(hub, name):
    hub.path = hub.path.rename(hub.path.with_name(name))
    hub.url = str(hub.path)


def reach_by_host_name(project, hub):
    """Makes `https://host.example/NAME` lead to the repositories beside the hub."""
    project.git("config", "--global", f"url.{hub.path.parent}/.insteadOf", "https://host.example/")


def test_a_projects_repository_is_refused_as_the_personal_one_by_any_address(ann, hub, new_machine, tmp_path):
    ann.commit("Start")
    ann.git("push", "-q", "origin", "main")
    reach_by_host_name(ann, hub)
    for url in (".", "https://host.example/shop.git"):
        assert "a project's repository" in ann.cli(*PERSONAL, url, status=1).stderr
    stranger = new_machine().project("elsewhere")
    ann.cli(*LOGIN)
    assert "a project's repository" in stranger.cli(*PERSONAL, hub.url, status=1).stderr


def test_the_remote_of_another_project_here_is_refused_as_the_personal_one(machine):
    machine.project(remote="git@host.example:acme/shop.git").remember("A note")
    done = machine.project("elsewhere").cli(*PERSONAL, "https://host.example/acme/shop", status=1)
    assert "a project's repository" in done.stderr


def test_no_turn_goes_to_a_personal_remote_that_proves_to_be_the_projects(machine, hub):
    machine.project("elsewhere").cli(*PERSONAL, hub.url)
    project = machine.project(remote=hub.url)
    project.session().turn("Hide the walrus", files={"cart.py": code("total")})
    assert "nothing personal is pushed there" in project.cli("sync", status=1).stderr
    assert "walrus" not in hub.reachable_text()


@pytest.mark.parametrize("earlier", [[], ["Sent before"]])
def test_after_a_move_one_login_sends_what_was_waiting(ann, hub, earlier):
    ann.cli(*LOGIN)
    for text in earlier:
        saved(ann, text)
    move(hub, "store.git")
    ann.remember("Written meanwhile")
    ann.machine.settle()
    ann.git("remote", "set-url", "origin", hub.url)
    ann.cli(*LOGIN)
    assert sorted(hub.texts()) == [*earlier, "Written meanwhile"]
    assert ann.json("status", "--check")["waiting_elsewhere"] == {}


@pytest.mark.slow
def test_every_project_follows_a_personal_remote_that_has_moved(ann, other):
    ann.cli(*PERSONAL, other.url)
    memory_id = saved(ann, "Sent before", "--audience", "me")
    move(other, "renamed.git")
    ann.remember("Written meanwhile", "--audience", "me")
    ann.machine.settle()
    ann.machine.project("elsewhere").cli(*PERSONAL, other.url)
    ann.cli("sync")
    assert "A copy survives" not in ann.cli("forget", memory_id).stdout
    assert other.texts() == ["Written meanwhile"]


@pytest.mark.slow
def test_another_repository_gets_nothing_older_unasked_and_the_former_only_deletions(ann, hub, other):
    ann.cli(*LOGIN)
    memory_id = saved(ann, "The walrus is ours")
    ann.git("remote", "set-url", "origin", other.url)
    ann.remember("Written meanwhile")
    ann.machine.settle()
    assert "your 2 older memories" in ann.cli(*LOGIN).stdout
    assert other.texts() == []
    assert f"Deleted at {hub.url}" in ann.cli("forget", memory_id).stdout
    assert "walrus" not in hub.reachable_text()
    assert hub.texts() == []


@pytest.mark.slow
def test_forgetting_does_not_make_the_ref_of_a_former_remote_again(ann, hub, server):
    ann.cli(*LOGIN)
    memory_id = saved(ann, "The walrus is ours")
    ann.cli("login", "--url", server.url, stdin=server.key)
    hub.git("update-ref", "-d", TEAM_REF)
    assert "A copy survives" not in ann.cli("forget", memory_id).stdout
    assert hub.refs() == []


@pytest.mark.slow
def test_a_former_remote_that_is_gone_fails_no_sync(ann, hub, other):
    ann.cli(*LOGIN)
    memory_id = saved(ann, "The walrus is ours")
    ann.cli(*LOGIN, "--url", other.url)
    shutil.rmtree(hub.path)
    assert f"A copy survives at {hub.url}" in ann.cli("forget", memory_id).stdout
    assert ann.json("status", "--check")["faults"] == []


def test_a_ref_that_points_at_no_commit_is_made_anew(ann, hub):
    ann.cli(*LOGIN)
    saved(ann, "Retries cap at sixty seconds")
    hub.git("update-ref", TEAM_REF, hub.git("hash-object", "-w", "--stdin", stdin="garbage"))
    ann.cli("sync")
    assert hub.texts() == ["Retries cap at sixty seconds"]


@pytest.mark.slow
def test_a_second_machine_is_told_why_its_notes_are_a_teammates_and_the_first_once_of_a_forget(
    ann, hub, new_machine
):
    ann.cli(*LOGIN)
    memory_id = saved(ann, "Retries cap at sixty seconds")
    desktop = new_machine("ann").project(remote=hub.url)
    assert "Your name is on 1 memory" in desktop.cli(*LOGIN).stdout
    desktop.cli("forget", memory_id)
    assert "was taken out" in ann.cli("sync").stderr
    hub.git("update-ref", "-d", TEAM_REF)
    assert "was taken out" not in ann.cli("sync").stderr


@pytest.mark.slow
def test_a_remote_that_only_holds_memories_is_one_place_by_name_or_address(ann, other, new_machine, hub):
    bob = new_machine("bob").project(remote=hub.url)
    for project in (ann, bob):
        reach_by_host_name(project, other)
    ann.git("remote", "add", "memory", "https://host.example/memory.git")
    ann.cli(*LOGIN, "--url", "memory")
    saved(ann, "Retries cap at sixty seconds")
    ann.cli("install", "--shared", "--yes")
    url = json.loads((ann.root / TEAM_FILE).read_text())["url"]
    bob.cli(*LOGIN, "--url", url)
    assert bob.texts() == ["Retries cap at sixty seconds"]


def test_a_plain_login_starts_no_second_memory_beside_the_committed_one(ann, hub):
    ann.put(TEAM_FILE, '{"backend": "git", "url": "git@host.example:acme/memory.git"}')
    assert "--url git@host.example:acme/memory.git" in ann.cli(*LOGIN, status=1).stderr
    assert hub.refs() == []
    ann.cli(*LOGIN, "--url", "origin")
    assert "You sync with another place" in ann.cli("install", "--yes").stderr


def test_a_team_file_that_is_right_is_left_as_it_was_saved(ann):
    as_saved = b'\xef\xbb\xbf{"backend": "git"}\r\n'
    file = ann.put(TEAM_FILE, as_saved)
    ann.cli(*LOGIN)
    assert "another place" not in ann.cli("install", "--shared", "--yes").stderr
    assert file.read_bytes() == as_saved


def test_a_partial_clone_fetches_nothing_for_a_login(ann, hub, new_machine):
    hub.git("config", "uploadpack.allowFilter", "true")
    hub.git("config", "uploadpack.allowAnySHA1InWant", "true")
    ann.commit("Start")
    ann.git("push", "-q", "origin", "main")
    bob = new_machine("bob").project(git=False)
    bob.git("clone", "-q", "--filter=blob:none", f"file://{hub.url}", ".")
    ann.commit("Later")
    ann.git("push", "-q", "origin", "main:later")
    reach_by_host_name(bob, hub)
    objects = sorted((bob.root / ".git" / "objects").rglob("*"))
    bob.cli(*LOGIN, "--url", "https://host.example/shop.git")
    assert bob.json("status")["ref"] == TEAM_REF
    assert sorted((bob.root / ".git" / "objects").rglob("*")) == objects


@pytest.mark.slow
def test_a_new_clone_after_a_rename_finds_its_own_memories_on_the_personal_remote(new_machine, other):
    laptop = new_machine("ann").project(remote="git@host.example:acme/shop.git")
    laptop.commit("Start")
    laptop.cli(*PERSONAL, other.url)
    saved(laptop, "My walrus note", "--audience", "me")
    desktop = new_machine("ann").project(remote="git@host.example:acme/store.git")
    desktop.git("pull", "-q", laptop.root, "main")
    desktop.cli(*PERSONAL, other.url)
    assert "your other machines' memories" in desktop.cli("sync", status=1).stderr
    assert "if it is spelt right" in desktop.cli("projects", "join", "acme-shpo", status=1).stderr
    desktop.cli("projects", "join", "acme-shop")
    assert desktop.texts("note") == ["My walrus note"]


@pytest.mark.parametrize(
    ("said", "meaning"),
    [
        ("Host key verification failed.", "ssh does not trust the host yet"),
        ("git@host.example: Permission denied (publickey).", "git has no access without asking"),
        ("ERROR: Permission to acme/shop.git denied to eli.", "your account is denied access"),
    ],
)
def test_a_refusal_of_access_is_told_by_its_cause(said, meaning):
    error = f"{said}\r\nfatal: Could not read from remote repository.\n\nPlease make sure you have access\n"
    message = str(_fault_of(Result(128, "", error), otherwise=Unreachable))
    assert message.startswith(meaning)
    assert message.endswith(f"({said.rstrip('.')})")
