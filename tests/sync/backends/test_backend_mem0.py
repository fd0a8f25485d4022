import time

import pytest
from support.fake_mem0 import FakeMem0
from support.fake_targets import client_of, outgoing

from cogniz_hooks.sync.backends.base import BadKey, Blocked, Question, Refused, RemoteFault, UnclearFault


@pytest.fixture
def fake():
    with FakeMem0() as made:
        yield made


@pytest.fixture
def mem0(fake):
    with client_of("mem0", fake.url, fake.key) as made:
        yield made


def test_our_id_is_in_metadata_under_a_name_that_mem0_keeps(fake, mem0):
    mem0.store(outgoing("Retries cap at 60s", "k3f9"))
    (row,) = fake.rows
    assert (row["metadata"]["uid"], row["agent_id"], fake.model_calls) == ("k3f9", "shop", 0)
    assert not {"id", "created_at"} & fake.calls("POST /memories")[0].body["metadata"].keys()


@pytest.mark.parametrize("obstacle", ["a full listing", "an index that misses"])
def test_a_copy_is_found_by_its_id(fake, mem0, obstacle):
    fake.index_misses = obstacle == "an index that misses"
    for number in range(5 if fake.index_misses else 1100):
        fake.add(f"Fact {number}", agent_id="shop")
    remote_id = mem0.store(outgoing("Retries cap at 60s " + "and so on " * 200, "k3f9"))
    assert [record.remote_id for record in mem0.find("k3f9")] == [remote_id]
    assert mem0.find("k3f") == []


def test_a_pull_reaches_past_the_listing_and_later_asks_only_for_recent_uploads(fake, mem0):
    long_ago = int(time.time()) - 1_000_000
    for number in range(1200):
        fake.add(f"Another tool's cogniz hooks {number}", agent_id="shop")
    for number in range(4500):
        fake.add(f"Ours {number}", {"seq": long_ago + number // 3}, agent_id="shop")
    assert len(mem0.pull()) == 5700
    mem0.store(outgoing("Written long ago, uploaded now"))
    fake.requests.clear()
    (text,) = mem0.pull()
    assert text.startswith("Written long ago") and len(fake.requests) == 2


def test_a_user_id_brings_in_that_users_rows_but_not_those_of_other_agents(fake):
    fake.add("Refunds of the user", user_id="dana")
    fake.add("Refunds of the project", user_id="dana", agent_id="shop")
    fake.add("Refunds of another agent", user_id="dana", agent_id="blog")
    fake.add("Refunds of another user", user_id="eve", agent_id="shop")
    expected = ["Refunds of the project", "Refunds of the user"]
    with client_of("mem0", fake.url, fake.key, user_id="dana") as mem0:
        assert sorted(mem0.pull()) == expected
        assert sorted(each.content for each in mem0.search(Question("refunds", []))) == expected
    with client_of("mem0", fake.url, fake.key, user_id="dana", agent_id="blog") as mem0:
        assert mem0.pull() == ["Refunds of another agent"]


def test_projects_that_are_set_to_one_agent_stay_apart(fake):
    with client_of("mem0", fake.url, fake.key, "blog", agent_id="mine") as blog:
        blog.store(outgoing("Refunds on the blog", "k3f9"))
    with client_of("mem0", fake.url, fake.key, "shop", agent_id="mine") as shop:
        assert shop.pull() == shop.find("k3f9") == shop.search(Question("refunds on the blog", [])) == []


def test_a_server_that_would_rewrite_gets_no_text(fake, mem0):
    fake.is_old = True
    for attempt in (mem0.check_key, lambda: mem0.store(outgoing("Retries cap at 60s"))):
        with pytest.raises(RemoteFault, match="upgrade"):
            attempt()
    assert fake.model_calls == 0


def test_the_rewrite_of_a_server_that_hides_its_schema_is_removed(fake, mem0):
    fake.is_old = True
    fake.fail_next("GET /openapi.json", (404, {"detail": "Not Found"}))
    with pytest.raises(Refused, match="upgrade"):
        mem0.store(outgoing("Retries cap at 60s"))
    assert fake.rows == []


@pytest.mark.parametrize(
    "reply, fault",
    [
        ((200, {"results": []}), UnclearFault),
        ((200, None), Blocked),
        ((200, "<html>Sign in</html>"), Blocked),
        ((401, {"detail": f"Invalid key {FakeMem0.key}"}), BadKey),
        ((422, {"detail": [{"msg": "Field required", "input": "private"}]}), Refused),
        ((502, {"detail": "Upstream error", "code": "unknown"}), UnclearFault),
        ((502, {"detail": "Upstream error", "code": "provider_unavailable"}), RemoteFault),
        ((502, "<html>Bad Gateway</html>"), RemoteFault),
    ],
)
def test_a_bad_record_is_told_from_an_outage(fake, mem0, reply, fault):
    fake.fail_next("POST /memories", reply)
    with pytest.raises(RemoteFault) as raised:
        mem0.store(outgoing("Retries cap at 60s"))
    assert raised.type is fault and fake.key not in str(raised.value) and "private" not in str(raised.value)


def test_a_text_beyond_the_embedders_limit_is_refused_for_good(mem0):
    with pytest.raises(Refused, match="does not take this text"):
        mem0.store(outgoing("A long story. " * 3000))


def test_an_embedder_that_takes_no_text_at_all_is_not_the_records_fault(fake, mem0):
    fake.longest_embedded = 0
    with pytest.raises(UnclearFault):
        mem0.store(outgoing("Retries cap at 60s"))


def test_deleting_twice_is_fine_but_an_odd_id_or_a_proxys_404_is_not(fake, mem0):
    remote_id = mem0.store(outgoing("Retries cap at 60s"))
    fake.fail_next(f"DELETE /memories/{remote_id}", (404, "Not here"))
    with pytest.raises(Blocked):
        mem0.delete(remote_id)
    mem0.delete(remote_id)
    mem0.delete(remote_id)
    fake.requests.clear()
    for odd in ("", "..", "k3f9"):
        with pytest.raises(Refused):
            mem0.delete(odd)
    assert fake.rows == fake.requests == []


def test_another_tools_edit_replaces_the_copy_here(fake, project):
    fake.add("Deploys are on Tuesdays", agent_id="shop")
    project.cli("login", "--backend", "mem0", "--url", fake.url, stdin=fake.key)
    project.cli("sync")
    fake.rows[0]["memory"] = "Deploys are on Fridays"
    project.cli("sync")
    assert project.texts() == ["Deploys are on Fridays"]
