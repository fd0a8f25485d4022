"""What every back end must do, through real commands and hooks."""

import secrets

import pytest
from support import fake_targets
from support.cognee_account import real_server
from support.machine import code
from support.team_server import TeamServer

AWKWARD = 'Totals are in cents: <b>a && b</b> in "C:\\new"\n\n    déjà 店 🙂'


@pytest.fixture(scope="module")
def team_server(tmp_path_factory):
    with TeamServer(tmp_path_factory.mktemp("team")) as server:
        yield server


@pytest.fixture(scope="module")
def cognee_server(tmp_path_factory):
    with real_server(tmp_path_factory.mktemp("cognee")) as server:
        yield server


@pytest.fixture
def name():
    return f"shop-{secrets.token_hex(3)}"


@pytest.fixture(params=["team", "cogniz", "mem0", "mem0_platform", "mnemo", "cognee", "git", "personal_git"])
def target(request, name, tmp_path):
    servers = (
        [request.getfixturevalue(f"{request.param}_server")] if request.param in ("team", "cognee") else []
    )
    if request.param.endswith("git"):
        servers = [tmp_path / "host"]
    with getattr(fake_targets, request.param)(name, *servers) as made:
        yield made


@pytest.fixture
def checkout(new_machine, target, name):
    """Makes a machine that is set up for the target."""

    def make(folder=name, machine=None):
        project = (machine or new_machine()).project(folder)
        if target.backend == "git":  # Only a login sets it up.
            project.configure(cogniz={"remote_wait": 8})
            target.log_in(project)
            return project
        project.configure(cogniz={"backend": target.backend, "api_url": target.front.url, "remote_wait": 8})
        project.env["COGNIZ_API_KEY"] = target.key
        return project

    return make


def found(project, query):
    return [memory["text"] for memory in project.json("search", query)]


@pytest.mark.slow
def test_saves_arrive_once_through_an_outage_and_a_lost_reply_and_call_no_model(machine, target, name):
    project = machine.project(name)
    target.log_in(project)
    machine.settle()
    target.front.stop()
    project.session().turn("my-prompt", files={"a.py": code("offline") + f"# {target.key}\n"})
    machine.settle()
    if target.git_options and "--personal" not in target.git_options:
        project.remember(code("offline"))  # A team's remote takes no turn.
        machine.settle()
    target.front.start()
    target.lose_next_reply()
    assert ("git: " if target.git_options else "broke") in project.cli("sync", status=1).stderr
    assert target.model_calls() == 0
    project.cli("sync", "--all")
    (content,) = target.contents()
    assert "def offline" in content and "my-prompt" not in content
    if not target.key:
        return
    assert target.key not in content
    holders = [
        path
        for path in machine.data.rglob("*")
        if path.is_file() and target.key.encode() in path.read_bytes()
    ]
    assert [(path.name, path.stat().st_mode & 0o777) for path in holders] == [("logins.json", 0o600)]


@pytest.mark.slow
def test_a_memory_reaches_another_machine_intact_and_forgetting_does_what_it_says(checkout, target):
    first, second = checkout(), checkout()
    memory_id = first.remember(AWKWARD, "--kind", "decision", "--file", "my cart.py")
    first.cli("sync")
    second.session().start()
    second.machine.settle()
    (theirs,) = second.json("search", "totals in cents")
    assert [theirs[name] for name in ("id", "text", "kind", "files")] == [
        memory_id,
        AWKWARD,
        "decision",
        ["my cart.py"],
    ]

    said = first.cli("forget", memory_id).stdout
    second.cli("sync", "--all")
    assert target.contents("Totals") == []
    if target.backend == "mnemo":
        assert "cannot delete" in said and "Deleted" not in said and second.texts() == [AWKWARD]
    else:
        assert "Deleted at" in said and second.texts() == []
    assert ("history" in said) == (target.backend in ("mem0", "git"))
    assert ("index files" in said) == (target.backend == "cognee")


@pytest.mark.slow
def test_an_explicit_ask_finds_what_another_tool_wrote_and_no_other_project_does(checkout, target):
    project = checkout()
    session = project.session()
    session.start()
    project.machine.settle()
    target.add("Refunds need an approver")
    target.add("Parcels leave the warehouse daily")
    calls = target.model_calls()
    by_meaning = target.backend not in ("cogniz", "git")
    question = "reimbursements authoriser" if by_meaning else "refunds approver"
    assert session.prompt(f"Rename the {question} module").context == ""
    context = session.prompt(f"Remember the {question}?").context
    assert "Refunds need an approver" in context and "Parcels" not in context
    assert target.model_calls() == calls
    assert found(checkout("other", project.machine), "refunds approver") == []


def test_the_round_trip_passes_and_leaves_nothing(checkout, target):
    findings = checkout().json("doctor", "--round-trip", status=1)  # No hooks are registered.
    steps = {
        each["detail"].partition(":")[0]: each["level"] for each in findings if each["check"] == "round trip"
    }
    assert [steps[name] for name in ("write", "find", "compare")] == ["ok"] * 3
    assert (
        steps["delete"] == ("note" if target.backend == "mnemo" else "ok") and "fault" not in steps.values()
    )
    assert target.contents() == []


@pytest.mark.slow
def test_a_probe_that_cannot_be_deleted_never_becomes_a_memory(checkout, target):
    def refuses(method, body):
        if target.backend == "git":  # A push is packed, so only its turn tells what it is.
            return method == "POST" and "report-status" in body and target.contents() and (403, "Not allowed")
        is_withdrawal = method == "DELETE" or "supersedes" in body or "forgotten" in body
        return is_withdrawal and (403, {"detail": "Not allowed"})

    def either(*seen):
        return (
            refuses(seen[0], str(seen[2])) if len(seen) == 3 else refuses(seen[0].method, str(seen[0].data))
        )

    target.front.fault = either
    project = checkout()
    assert "may be left there" in project.cli("doctor", "--round-trip", status=1).stdout
    (probe, *_) = target.contents("safe to delete")
    project.cli("sync")
    assert found(project, probe) == [] and project.memories() == []
