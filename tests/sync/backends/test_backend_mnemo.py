import time

import pytest
from support.fake_cogniz import LOSE_REPLY
from support.fake_mnemo import FakeMnemo
from support.fake_targets import client_of, outgoing

from cogniz_hooks.model.memory import TURN, WRITTEN_KINDS
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, Question, Refused, RemoteFault, UnclearFault
from cogniz_hooks.system.clock import DAY


@pytest.fixture
def fake():
    with FakeMnemo() as made:
        yield made


@pytest.fixture
def mnemo(fake):
    with client_of("mnemo", fake.url, fake.key) as made:
        yield made


def ask(mnemo, text):
    return mnemo.search(Question(text, []))


@pytest.mark.parametrize("ids_follow_text", [False, True])
def test_a_retry_lands_on_its_own_row_and_a_near_duplicate_on_another(fake, mnemo, ids_follow_text):
    fake.ids_follow_text = ids_follow_text
    ids = [mnemo.store(outgoing("Retries cap at 60s", each)) for each in ("a/1", "a/1", "a/2")]
    assert ids[0] == ids[1] != ids[2] and len(fake.rows) == 2


def test_no_kind_and_no_search_calls_the_llm_or_makes_a_second_copy(fake, mnemo):
    for kind in (TURN, *WRITTEN_KINDS):
        mnemo.store(outgoing(f"About {kind}", kind=kind))
    assert len(fake.contents()) == len(WRITTEN_KINDS) + 1 and ask(mnemo, "about")
    assert fake.model_calls == 0 and not any(row.get("projects_referenced") for row in fake.rows.values())


def test_projects_that_are_set_to_one_agent_neither_overwrite_nor_see_each_other(fake):
    for project in ("blog", "shop"):
        with client_of("mnemo", fake.url, fake.key, project, agent_id="mine") as mnemo:
            mnemo.store(outgoing(f"Refunds in the {project}", "k3f9"))
            assert [wire.received(each).memory.text for each in ask(mnemo, "refunds")] == [
                f"Refunds in the {project}"
            ]
    assert len(fake.rows) == 2


@pytest.mark.parametrize("state", [{"is_paused": True}, {"has_embedder": False}])
def test_a_write_that_would_be_dropped_or_unsearchable_is_an_outage_whatever_its_health_says(
    fake, mnemo, state
):
    vars(fake).update(state)
    with pytest.raises(RemoteFault) as raised:
        mnemo.store(outgoing("Changed a.py", kind=TURN))
    assert raised.type is RemoteFault


def test_a_working_fallback_embedder_takes_uploads(fake, mnemo):
    fake.says_healthy = False
    assert mnemo.store(outgoing("Retries cap at 60s"))


def test_a_row_that_was_not_indexed_is_neither_stored_nor_found(fake, mnemo):
    fake.longest_embedded = 10
    with pytest.raises(UnclearFault, match="does not find it"):
        mnemo.store(outgoing("Retries cap at 60s", "k3f9"))
    assert ask(mnemo, fake.calls("POST /writeback")[0].body["summary"]) == []


def test_a_long_text_keeps_its_id_and_its_project_wherever_it_is_cut(fake, mnemo):
    text = "Refunds need an approver. " * 30
    remote_id = mnemo.store(outgoing(text, "k3f9", files=["cart.py"]))
    row = fake.rows["shop", remote_id]
    assert wire.received(ask(mnemo, "refunds")[0]).memory.text == text.strip()
    with client_of("mnemo", fake.url, fake.key, "blog", agent_id="shop") as blog:
        for cut in range(500, len(row["summary"]), 23):
            row["is_indexed"] = False
            fake.backfill(cut)
            memory = wire.received(ask(mnemo, "refunds")[0]).memory
            assert (memory.id, memory.created_at) == ("k3f9", 1_772_619_072)
            assert ask(blog, "refunds") == []


@pytest.mark.parametrize("others", [0, 1, 12])
@pytest.mark.parametrize("unrelated_cosine", [0, 0.55])
def test_what_is_near_is_judged_against_the_embedders_own_noise(fake, mnemo, unrelated_cosine, others):
    fake.unrelated_cosine = unrelated_cosine
    for number in range(others):
        fake.add(f"Parcels leave dock{number} daily", "shop", category="doctrine")
    right = fake.add("Refunds above five hundred euros always need someone senior", "shop", age_days=90)
    assert [each.remote_id for each in ask(mnemo, "reimbursements") if each.is_near] == [right]
    assert not any(each.is_near for each in ask(mnemo, "zanzibar"))


@pytest.mark.parametrize(
    "reply, fault, cause",
    [
        ((200, {"status": "held", "memory_id": ""}), UnclearFault, "held"),
        ((200, {"status": "archived", "memory_id": ""}), UnclearFault, "did not store"),
        ((401, "Unauthorized"), BadKey, "Unauthorized"),
        ((413, "Request body too large"), Refused, "too large"),
        ((500, "Internal Server Error"), UnclearFault, "Internal Server Error"),
    ],
)
def test_only_archived_with_an_id_is_stored(fake, mnemo, reply, fault, cause):
    fake.fail_next("POST /writeback", reply)
    with pytest.raises(fault, match=cause):
        mnemo.store(outgoing("Retries cap at 60s"))


def test_a_scoped_token_is_checked_against_its_agent(fake, mnemo):
    fake.token_agent = "shop"
    assert mnemo.check_key() == "version 4.15.0, agent_id shop"
    fake.token_agent = "rocky"
    with pytest.raises(BadKey, match="scoped to agent 'rocky'"):
        mnemo.check_key()


def test_results_have_one_identity_and_our_own_time(fake, mnemo):
    fake.add(
        "Refunds need an approver", "shop", key_facts=["Above 500"], projects_referenced=["shop"], age_days=2
    )
    fake.add("Refunds were discussed", "shop", category="session_log")
    mnemo.store(outgoing("Parcels leave daily", "k3f9"))
    theirs, ours = ask(mnemo, "refunds approver")
    assert (theirs.is_near, ours.is_near) == (True, False)
    assert wire.received(ours).memory.created_at == 1_772_619_072
    assert wire.received(theirs).memory.created_at == pytest.approx(time.time() - 2 * DAY, abs=DAY / 2)
    fake.is_cached = True
    ids = [wire.received(each).memory_id for each in ask(mnemo, "refunds approver")]
    assert ids == [wire.received(theirs).memory_id, "k3f9"]


def test_the_servers_redaction_makes_no_second_memory(mnemo):
    mnemo.store(outgoing("Refunds use mnemo-secret-1", "k3f9", branch="mnemo-secret-2"))
    mnemo.store(outgoing("Refunds again", "mnemo-secret-3"))
    assert [wire.received(each).memory_id for each in ask(mnemo, "refunds")] == ["k3f9"]


@pytest.mark.slow
def test_a_forgotten_row_is_hidden_even_unconfirmed_and_again_when_a_backfill_revives_it(fake, project):
    said = project.cli("login", "--backend", "mnemo", "--url", fake.url, stdin=fake.key).stdout
    assert "cannot list" in said and "cannot delete" in said
    project.configure(cogniz={"remote_wait": 8})
    fake.fail_next("POST /writeback", LOSE_REPLY)
    memory_id = project.remember("Zanzibar is the codename")
    project.machine.settle()
    assert fake.contents("Zanzibar") and "stays on its disk" in project.cli("forget", memory_id).stdout
    project.cli("sync")
    assert fake.contents() == []
    fake.backfill()
    assert project.json("search", "Zanzibar codename") == []
    project.machine.settle()
    assert fake.contents() == [] and len(fake.rows) == 2


@pytest.mark.slow
@pytest.mark.parametrize("has_header", [True, False], ids=["written now", "written by 0.1"])
def test_a_long_row_that_a_backfill_cuts_is_no_second_memory_and_stays_forgotten(fake, project, has_header):
    project.cli("login", "--backend", "mnemo", "--url", fake.url, stdin=fake.key)
    project.configure(cogniz={"remote_wait": 8})
    memory_id = project.remember("Refunds need an approver. " * 200)
    project.cli("sync")
    (row,) = fake.rows.values()
    if not has_header:
        row["summary"] = wire.without_header(row["summary"])
    row["is_indexed"] = False
    fake.backfill()
    project.cli("search", "reimbursements")
    project.machine.settle()
    assert len(project.memories()) == 1
    project.cli("forget", memory_id)
    project.cli("sync")
    fake.backfill()
    project.cli("search", "reimbursements")
    project.machine.settle()
    assert project.memories() == []
    assert fake.contents() == []
