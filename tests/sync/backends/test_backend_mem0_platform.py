from contextlib import closing

import pytest
from support.fake_mem0_platform import FakeMem0Platform
from support.fake_targets import client_of, outgoing

from cogniz_hooks.config.backends import hosted_at
from cogniz_hooks.sync.backends.base import BadKey, Blocked, OverQuota, Target, UnclearFault
from cogniz_hooks.sync.backends.mem0 import Mem0
from cogniz_hooks.sync.backends.mem0_platform import Mem0Platform

LONG_AGO = {"created_at": "2020-01-01T00:00:00Z", "updated_at": "2020-01-01T00:00:00Z"}


@pytest.fixture
def fake():
    with FakeMem0Platform() as made:
        yield made


@pytest.fixture
def platform(fake):
    with client_of("mem0", fake.url, fake.key) as made:
        yield made


def test_the_platform_is_known_by_its_address():
    assert hosted_at("https://api.mem0.ai/") == "mem0"


@pytest.mark.parametrize("key, kind", [("m0-key", Mem0Platform), ("m0sk_key", Mem0), ("", Mem0)])
def test_the_platform_is_known_by_its_key(fake, key, kind):
    with closing(Mem0(Target(fake.url, key))) as backend:
        assert type(backend.most_capable(ask_again=False)) is kind


def test_a_platform_key_is_not_sent_to_another_back_end(fake, project):
    done = project.cli("login", "--backend", "mnemo", "--url", fake.url, stdin=fake.key, status=1)
    assert "a key for mem0" in done.stderr
    assert fake.requests == []


def test_a_repeated_text_is_answered_with_the_first_copy(platform):
    record = outgoing("Retries cap at 60s")
    assert platform.store(record) == platform.store(record)


@pytest.mark.parametrize(
    "reply, fault",
    [
        ((200, {"status": "PENDING", "event_id": "1"}), UnclearFault),
        ((200, "<html>Sign in</html>"), Blocked),
        ((401, {"detail": "Invalid API key."}), BadKey),
        ((429, {"detail": "Usage quota exceeded"}), OverQuota),
    ],
)
def test_a_write_without_an_id_is_not_delivered(fake, platform, reply, fault):
    fake.fail_next("POST /v3/memories/add/", reply)
    with pytest.raises(fault):
        platform.store(outgoing("Retries cap at 60s"))


def test_a_pull_reads_every_page_and_later_only_what_is_recent(fake, platform):
    for number in range(450):
        fake.add(f"Fact {number}", agent_id="shop", **LONG_AGO)
    assert len(platform.pull()) == 450
    fake.add("Backdated", agent_id="shop", created_at=LONG_AGO["created_at"])
    fake.requests.clear()
    assert platform.pull() == ["Backdated"]
    assert len(fake.requests) == 1


def test_a_users_own_memories_come_in_but_not_another_agents(fake):
    fake.add("Prefers tabs", user_id="dana")
    fake.add("Of the blog", user_id="dana", agent_id="blog")
    fake.add("Of another user", user_id="lee")
    with client_of("mem0", fake.url, fake.key, user_id="dana") as platform:
        assert platform.pull() == ["Prefers tabs"]


def test_deleting_twice_is_fine(fake, platform):
    remote_id = platform.store(outgoing("Retries cap at 60s"))
    platform.delete(remote_id)
    platform.delete(remote_id)
    assert fake.rows == []
