"""The user's own back end, beside each project's."""

import pytest
from support.git_host import Hub
from support.machine import code

pytestmark = pytest.mark.slow

TEAM_LOGIN = ("login", "--backend", "git", "--yes")
REMOTE = "git@host.example:acme/shop.git"


@pytest.fixture
def private(tmp_path):
    return Hub(tmp_path / "host" / "memory.git")


@pytest.fixture
def hub(tmp_path):
    return Hub(tmp_path / "host" / "shop.git")


@pytest.fixture(params=["git", "team server", "cogniz"])
def log_in(request):
    if request.param == "git":
        options, key = ("--backend", "git", "--url", request.getfixturevalue("private").url), ""
    elif request.param == "team server":
        server = request.getfixturevalue("team")
        options, key = ("--url", server.site), server.create_key("ann")
    else:
        server = request.getfixturevalue("server")
        options, key = ("--url", server.url), server.key
    return lambda project: project.cli("login", "--personal", "--yes", *options, stdin=key)


def log_in_to(private, project, **expected):
    return project.cli(*TEAM_LOGIN, "--personal", "--url", private.url, **expected)


def test_the_whole_handoff_reaches_the_other_machine_and_none_of_it_the_team(new_machine, hub, log_in):
    laptop, desktop = (new_machine("ann").project(remote=hub.url) for _ in range(2))
    for project in (laptop, desktop):
        log_in(project.machine.project("elsewhere"))
        project.cli(*TEAM_LOGIN)
        project.configure(cogniz={"remote_wait": 8})
    session = laptop.session()
    session.prompt("Make the refund endpoint idempotent")
    session.write("refund.py", code("refund"))
    session.fail("pytest tests/test_refund.py", "FAILED test_twice - AssertionError: refunded twice")
    session.stop("The test still fails. Next step: add a unique index on the refund key.")
    laptop.cli("sync")
    desktop.cli("sync")
    brief = desktop.session().start().context
    for part in ("refund endpoint idempotent", "pytest tests/test_refund.py", "unique index"):
        assert part in brief
    assert "refund" not in hub.reachable_text()


def test_rules_keep_their_force_and_notes_their_owner(new_machine, hub, log_in):
    laptop, desktop = (new_machine("ann").project(remote=hub.url) for _ in range(2))
    laptop.remember("Answer in British English", "--kind", "rule", "--everywhere")
    log_in(laptop)
    laptop.cli(*TEAM_LOGIN)
    rule_id = laptop.remember("Never force-push", "--kind", "rule", "--command", "git push -f", "--block")
    laptop.cli("sync")
    desktop.cli(*TEAM_LOGIN)  # The team's copy is here first.
    log_in(desktop)
    desktop.cli("sync")
    (rule,) = desktop.memories("rule")
    assert (rule["teammate"], rule["audience"], rule["rule"]["blocks"]) == (None, "team", True)
    assert "British English" in desktop.machine.project("other").session().start().context
    assert hub.texts() == ["Never force-push"]
    desktop.cli("forget", rule_id)
    laptop.cli("sync")
    assert laptop.memories("rule") == []
    assert hub.texts() == []


def test_a_server_then_gets_only_what_is_the_teams_but_what_was_waiting_is_delivered(
    machine, server, private
):
    project = machine.project(remote=REMOTE).connect(server)
    server.stop()
    project.remember("Queued before", "--audience", "me")
    machine.settle()
    log_in_to(private, project)
    server.start()
    project.remember("Mine alone", "--audience", "me")
    project.remember("For everyone")
    project.cli("sync")
    assert sorted(text.partition("\n")[0] for text in server.contents()) == ["For everyone", "Queued before"]
    assert sorted(private.texts()) == ["For everyone", "Mine alone"]
    facts = project.json("status")
    assert (facts["upload"], facts["personal"]["upload"]) == ("team", "turns")


def test_other_users_of_a_personal_server_see_nothing(new_machine, team, join):
    ann = new_machine("ann").project(remote=REMOTE)
    ann.cli("login", "--personal", "--url", team.site, stdin=team.create_key("ann"))
    ann.remember("For a team that is elsewhere")
    ann.cli("sync")
    bob = join("bob")
    bob.cli("sync")
    assert bob.texts() == []


def test_projects_stay_apart_there_and_one_can_stay_out(machine, new_machine, private):
    shop, secret = machine.project(remote=REMOTE), machine.project("secret")
    secret.configure(cogniz={"backend": "none"})
    log_in_to(private, shop)
    for project in (shop, secret):
        project.remember(f"Of {project.root.name}")
        project.cli("sync")
    other = new_machine().project(remote="git@host.example:acme/till.git")
    log_in_to(private, other)
    other.cli("sync")
    assert private.texts() == ["Of shop"]
    assert other.texts() == []


def test_a_projects_remote_cannot_be_the_personal_one(machine, hub, private):
    project = machine.project(remote=hub.url)
    assert "only `team`" in log_in_to(hub, project, status=1).stderr
    log_in_to(private, project)
    assert "personal memories" in project.cli(*TEAM_LOGIN, "--url", private.url, status=1).stderr


def test_logging_out_ends_it_in_every_project_and_leaves_no_clone(machine, private):
    project = machine.project(remote=REMOTE)
    log_in_to(private, project)
    project.cli("sync")
    machine.settle()
    project.cli("logout", "--personal")
    assert project.json("status")["personal"] is None
    assert list(machine.data.glob("projects/*/git/*/HEAD")) == []


def test_login_and_status_say_that_changes_alone_carry_no_request(machine, server):
    project = machine.project()
    said = project.cli("login", "--url", server.url, stdin=server.key).stdout
    assert "--upload turns" in said
    assert "without its request, failing command or next step" in project.cli("status").stdout


def test_no_project_can_take_the_personal_stores_place(machine, private):
    project = machine.project(remote="git@host.example:cogniz-hooks/personal.git")
    project.remember("I prefer tabs", "--everywhere")
    log_in_to(private, project)
    assert "personal store's name" in project.cli("sync", status=1).stderr
    assert project.json("status")["memories"] == 0
