"""Against the fake, or under `scripts/test-cognee` against the real server."""

import time

import pytest
from support.cognee_account import PASSWORD, CogneeAccount, real_server
from support.fake_targets import client_of, outgoing

from cogniz_hooks.sync.backends import cognee as cognee_module
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, Blocked, Question, Refused, RemoteFault, UnclearFault
from cogniz_hooks.system.clock import HOUR

ADD, BUILD, LOG_IN = (f"POST /api/v1/{route}" for route in ("add", "cognify", "auth/login"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cognee")


@pytest.fixture(scope="module")
def real(folder):
    with real_server(folder, TZ="Asia/Tokyo") as server:
        yield server


@pytest.fixture
def account(real):
    with CogneeAccount(real) as made:
        yield made


@pytest.fixture
def cognee(account):
    with connected(account) as made:
        yield made


def connected(account, project="shop", key=None, **options):
    return client_of("cognee", f"{account.front.url}/api/v1", key or account.key, project, **options)


def ask(cognee, text):
    return [wire.received(each).memory.text for each in cognee.search(Question(text, []))]


@pytest.mark.slow
def test_a_password_works_as_a_key_does_and_the_graph_is_built_between_sessions(account, project):
    login = ("login", "--backend", "cognee", "--url", account.front.url, "--username", account.username)
    assert "was refused" in project.cli(*login, stdin="a-wrong-password", status=1).stderr
    assert f"as {account.username}" in project.cli(*login, stdin=f"{PASSWORD}\n").stdout
    session = project.session()
    session.start()
    project.remember(f"First, with {PASSWORD} in it")
    project.remember("Second")
    project.machine.settle()
    builds = len(account.front.calls(BUILD))
    project.remember("Third")
    project.machine.settle()
    assert account.contents("First, with [redacted] in it") and len(account.front.calls(BUILD)) == builds
    for _ in range(2):
        session.event("SessionEnd", reason="other")
        project.machine.settle()
        account.wait_for_builds()
    assert len(account.front.calls(BUILD)) == builds + 1
    assert account.model_calls in (6, 7)  # Two a memory, and one with which a new server tests its LLM.

    tokens = {each.headers["Authorization"].split()[1] for each in account.front.calls(ADD)}
    assert tokens and not any(token.encode() in project.machine.stored_bytes() for token in tokens)
    files = [path for path in project.machine.data.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"quoted" in path.read_bytes()] == ["logins.json"]


def test_an_expired_token_is_renewed_and_never_shown(account):
    with connected(account, key=PASSWORD, username=account.username) as cognee:
        account.front.fail_next(ADD, (401, {"detail": "Unauthorized"}))
        cognee.store(outgoing("Retries cap at 60s"))
        assert len(account.front.calls(LOG_IN)) == 2 and len(account.contents()) == 1
        account.front.fault = lambda request: (
            500,
            {"detail": f"{request.headers['Authorization']} {PASSWORD}"},
        )
        with pytest.raises(UnclearFault, match=r"Bearer \[redacted\] \[redacted\]\)"):
            cognee.store(outgoing("Another"))
        account.front.fault = lambda request: None


def test_a_wrong_key_is_refused(account):
    with connected(account, key="a-wrong-key") as cognee, pytest.raises(BadKey):
        cognee.check_key()


def test_a_retry_is_the_same_item_and_a_shared_memory_a_new_one(account, cognee):
    first, again = (cognee.store(outgoing("Retries cap at 60s", "a/1")) for _ in range(2))
    shared = cognee.store(outgoing("Retries cap at 60s", "a/1", audience="team"))
    assert first == again != shared and account.model_calls == 0
    assert {each.remote_id for each in cognee.find("a/1")} == {first, shared}
    cognee.delete(first)
    cognee.delete(first)
    (left,) = cognee.find("a/1")
    assert left.remote_id == shared and left.stored_at == pytest.approx(time.time(), abs=HOUR)


def test_a_path_or_url_is_stored_as_text_under_any_project_name(account):
    with connected(account, "My shop v2.0") as cognee:
        for text in ("notes/readme.txt", f"{account.front.url}/page"):
            cognee.store(outgoing(text))
            assert [each.partition("\n")[0] for each in cognee.pull()] == [text]
    assert not account.front.calls("GET /page") and b"raw_data" not in account.front.calls(ADD)[0].data


def test_searching_finds_nothing_before_a_build_and_then_only_what_is_near(account, cognee):
    assert ask(cognee, "refunds") == cognee.pull() == []
    account.add("shop", "Parcels leave daily", "Refunds take days, weeks", "Refunds need approver")
    assert ask(cognee, "refunds") == []
    account.build("shop")
    calls = account.model_calls
    assert ask(cognee, "reimbursements authoriser") == ["Refunds need approver", "Refunds take days, weeks"]
    assert account.model_calls == calls


def test_a_pull_reads_each_text_once_and_resumes_after_a_break(account, cognee, monkeypatch):
    monkeypatch.setattr(cognee_module, "_PAGE_SIZE", 2)
    account.add("shop", *(f"Fact {number}" for number in range(5)))
    account.front.fault = lambda request: request.query.get("offset") == "2" and (503, "")
    with pytest.raises(RemoteFault):
        cognee.pull()
    account.front.fault = lambda request: None
    assert len(cognee.pull()) == 3
    account.add("shop", "Newest")
    account.front.requests.clear()
    assert cognee.pull() == ["Newest"] and len(account.front.requests) == 2


def test_a_named_dataset_gives_other_tools_notes_but_not_documents_or_other_projects(account):
    account.add("main", "Refunds need an approver", "A long document. " * 20_000)
    with connected(account, "blog", dataset="main") as blog:
        blog.store(outgoing("Refunds on the blog", "k3f9"))
    with connected(account, dataset="main") as shop:
        assert shop.pull() == ["Refunds need an approver"] and shop.find("k3f9") == []


def test_another_users_dataset_is_written_to_only_when_it_is_named(account, cognee):
    account.add("shared", "Theirs")
    namesake = {"id": account.datasets()["shared"], "name": "shop", "createdAt": "2020-01-01T00:00:00"}
    account.front.fail_next("GET /api/v1/datasets", (200, [namesake]))
    cognee.store(outgoing("Private"))
    account.front.fail_next("GET /api/v1/datasets", (200, [namesake]))
    with connected(account, dataset="shop") as named:
        named.store(outgoing("For all"))
        assert sorted(text.partition("\n")[0] for text in named.pull()) == ["For all", "Theirs"]


def test_a_build_that_failed_is_started_again_and_a_tombstone_starts_none(account, cognee):
    cognee.store(wire.tombstone("k3f9", "me"))
    cognee.build_index()
    assert account.front.calls(BUILD) == []
    cognee.store(outgoing("Retries cap at 60s"))
    cognee.build_index()
    account.wait_for_builds()
    failed = {account.datasets()["shop"]: "DATASET_PROCESSING_ERRORED"}
    account.front.fail_next("GET /api/v1/datasets/status", (200, failed))
    for _ in range(3):
        cognee.build_index()
        account.wait_for_builds()
    assert len(account.front.calls(BUILD)) == 2


@pytest.mark.parametrize(
    "reply, fault",
    [
        ((200, {"status": "PipelineRunCompleted", "data_ingestion_info": []}), UnclearFault),
        ((200, {"data_ingestion_info": [{"run_info": {"status": "PipelineRunErrored"}}]}), UnclearFault),
        ((400, {"detail": [{"msg": "Field required"}], "body": "private"}), Refused),
        ((500, {"error": "Pipeline run errored", "detail": "No loader"}), UnclearFault),
        ((404, {"detail": "Not Found"}), Blocked),
    ],
)
def test_only_a_completed_run_with_an_id_is_stored(account, cognee, reply, fault):
    account.front.fail_next(ADD, reply)
    with pytest.raises(fault) as raised:
        cognee.store(outgoing("Retries cap at 60s"))
    assert "private" not in str(raised.value)


def test_an_odd_id_never_reaches_the_route_that_empties_a_dataset(account, cognee):
    with pytest.raises(Refused):
        cognee.delete("")
    assert account.front.requests == []


def test_without_access_control_no_key_is_needed_and_datasets_still_stay_apart(tmp_path):
    with (
        real_server(tmp_path, ENABLE_BACKEND_ACCESS_CONTROL="false") as real,
        CogneeAccount(real, controls_access=False) as account,
        connected(account) as cognee,
    ):
        for dataset in ("shop", "blog"):
            account.add(dataset, f"Refunds in the {dataset}")
            account.build(dataset)
        assert "dataset shop" in cognee.check_key() and ask(cognee, "refunds") == ["Refunds in the shop"]
