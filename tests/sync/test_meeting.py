"""Teammates on one repository share memories, or are told that they do not."""

import pytest
from support.fake_cogniz import FakeCogniz
from support.fake_mem0 import FakeMem0

SHOP = "git@host.example:acme/shop.git"


@pytest.fixture
def member(new_machine, team):
    """Makes a logged-in clone. Those that are given one `history` have the same first commit."""

    def make(user, remote, history="one", upstream=None):
        project = clone(new_machine(user), remote, history, upstream)
        project.cli("login", "--url", team.site, stdin=team.create_key(user))
        return project

    return make


def clone(machine, remote, history="one", upstream=None):
    project = machine.project(remote=remote)
    same = {"NAME": "dev", "EMAIL": "dev@example.com", "DATE": "2026-01-01T00:00:00Z"}
    signature = {f"GIT_{role}_{name}": same[name] for role in ("AUTHOR", "COMMITTER") for name in same}
    project.git("commit", "--allow-empty", "-m", f"Start {history}", **signature)
    if upstream:
        project.git("remote", "add", "upstream", upstream)
    return project


def write(project, text, status=0):
    project.remember(text)
    project.machine.settle()
    return project.cli("sync", status=status)


def notes(project):
    return sorted(project.texts("note"))


@pytest.mark.parametrize(
    ("first", "second", "history", "upstream"),
    [
        ("https://git.example/scm/pay/api.git", "ssh://git@git.example:7999/pay/api.git", "other", None),
        ("https://git.example/acme/web.git", "git@git-ssh.example:acme/web.git", "one", None),
        (SHOP, "git@host.example:eli/shop.git", "other", SHOP),
    ],
    ids=["bitbucket", "another host for ssh", "fork"],
)
def test_they_meet_where_it_is_certain(member, first, second, history, upstream):
    eli = member("eli", second, history, upstream)
    write(eli, "Of Eli")
    dana = member("dana", first)
    write(dana, "Of Dana")
    eli.cli("sync")
    assert notes(dana) == notes(eli) == ["Of Dana", "Of Eli"]


@pytest.mark.slow
def test_a_newcomer_after_a_rename_is_told_and_joins_with_all_that_it_had(member):
    dana = member("dana", SHOP)
    write(dana, "Of Dana")
    eli = member("eli", "git@host.example:acme/store.git")
    eli.remember("Private of Eli", "--audience", "me")
    assert "projects join acme-shop" in write(eli, "Of Eli", status=1).stderr
    assert "projects join acme-shop" in eli.session().start().notice
    assert "projects join acme-shop" in eli.cli("status", "--check", status=1).stdout
    assert "projects join acme-shop" in eli.cli("doctor", status=1).stdout

    eli.cli("projects", "join", "acme-shop")
    for project in (eli, dana):
        project.cli("sync")
        project.cli("status", "--check")
    assert notes(eli) == ["Of Dana", "Of Eli", "Private of Eli"]
    assert notes(dana) == ["Of Dana", "Of Eli"]


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "service"), [("cogniz", FakeCogniz), ("mem0", FakeMem0)])
def test_whoever_changes_the_remote_leaves_a_signpost(new_machine, backend, service):
    server = service()
    renamed = "git@host.example:acme/store.git"
    try:
        dana = clone(new_machine(), SHOP).connect(server, backend=backend)
        eli = clone(new_machine(), renamed, "shallow").connect(server, backend=backend)
        write(dana, "Of Dana")
        write(eli, "Of Eli")
        dana.git("remote", "set-url", "origin", renamed)
        dana.cli("sync")
        assert "projects join acme-shop" in eli.cli("sync", status=1).stderr
        assert notes(eli) == ["Of Eli"]
        eli.cli("projects", "join", "acme-shop")
        dana.cli("sync")
        assert notes(dana) == notes(eli) == ["Of Dana", "Of Eli"]
    finally:
        server.stop()


@pytest.mark.slow
def test_a_namesake_is_ignored_loudly_until_the_user_decides(member):
    dana = member("dana", "git@a.example:acme/shop.git")
    eli = member("eli", "git@b.example:acme/shop.git", "other")
    write(dana, "Of Dana")
    assert "another repository" in write(eli, "Of Eli", status=1).stderr
    assert notes(eli) == ["Of Eli"]
    eli.cli("projects", "join", "acme-shop")
    assert notes(eli) == ["Of Dana", "Of Eli"]

    dana.cli("sync", status=1)
    dana.cli("projects", "stay")
    dana.cli("sync")
    assert notes(dana) == ["Of Dana"]


@pytest.mark.slow
def test_two_products_of_one_template_stay_apart(member):
    template = "git@host.example:vendor/starter.git"
    dana = member("dana", "git@host.example:pay/backend/api.git", upstream=template)
    write(dana, "Of Dana")
    eli = member("eli", "git@host.example:mail/backend/api.git", upstream=template)
    kim = member("kim", "git@host.example:acme/blog.git", upstream=template)
    for project in (eli, kim):
        project.machine.settle()
        project.cli("sync", status=1)
        assert notes(project) == []


def test_only_an_id_that_is_safe_to_show_can_be_joined(project, server):
    project.connect(server)
    assert "no id of a project" in project.cli("projects", "join", "a; rm -r ~", status=1).stderr
