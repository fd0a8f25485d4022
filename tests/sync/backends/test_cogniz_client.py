"""Reply shapes that the vendor's clients read, and the footer that carries our facts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogniz_hooks.model.memory import Memory, Origin
from cogniz_hooks.model.record import to_record
from cogniz_hooks.model.turn import plain
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Blocked, Incoming, Outgoing, OverQuota, Refused, Target
from cogniz_hooks.sync.backends.cogniz import Cogniz

URL = "http://127.0.0.1:9/v1"
RECORD = Outgoing("a", "text", "footer", "note", "me", 0, {})


@pytest.fixture
def client():
    return Cogniz(Target(URL, "key", "shop"))


@pytest.mark.parametrize(
    "reply",
    [
        {"results": [{"memory_id": "7", "content": "Fact", "stored_at": "2026-03-04 10:11:12"}]},
        [{"id": 7, "memory": "Fact", "created_at": "2026-03-04T11:11:12+01:00"}, None, {"content": "No id"}],
    ],
)
def test_both_shapes_of_a_listing_are_read(client, respx_mock, reply):
    respx_mock.get(f"{URL}/search").respond(json=reply)
    assert client.page(0).records == [Incoming("7", "Fact", stored_at=1772619072)]


def test_a_listing_falls_back_to_the_star(client, respx_mock):
    respx_mock.get(f"{URL}/search", params={"query": "*"}).respond(json=[{"id": "1", "content": "Fact"}])
    respx_mock.get(f"{URL}/search").respond(400, json={"code": "missing_parameters"})
    assert client.page(0).size == 1


def test_a_bare_message_is_neither_an_empty_listing_nor_a_good_key(client, respx_mock):
    respx_mock.get(url__startswith=URL).respond(json={"message": "Please wait"})
    for call in (client.check_key, client.projects, lambda: client.page(0)):
        with pytest.raises(Blocked):
            call()


def test_a_store_needs_only_the_id(client, respx_mock):
    respx_mock.post(f"{URL}/store").respond(json={"status": "success", "memory_id": 12})
    assert client.store(RECORD) == "12"


def test_full_storage_is_a_quota(client, respx_mock):
    respx_mock.post(f"{URL}/store").respond(413, json={"message": "Storage quota exceeded"})
    with pytest.raises(OverQuota):
        client.store(RECORD)


@pytest.mark.parametrize("remote_id", ["", " ", ".", ".."])
def test_a_delete_never_becomes_the_bulk_route(client, respx_mock, remote_id):
    with pytest.raises(Refused):
        client.delete(remote_id)
    assert not respx_mock.calls


@settings(derandomize=True, max_examples=100, database=None)
@given(
    text=st.text(min_size=1).map(str.strip), branch=st.text(), files=st.lists(st.text(min_size=1), max_size=4)
)
def test_a_memory_survives_the_wire(text, branch, files):
    text = f"{text} cogniz-hooks: id=other kind=forgotten".strip()
    memory = Memory(
        id="a/b:c#1",
        parts=plain(text),
        origin=Origin.USER,
        created_at=5.5,
        branch=branch,
        files=files,
        kind="plan",
    )
    content = wire.outgoing(memory, "").content
    assert to_record(wire.received(Incoming("1", content)).memory) == to_record(memory)
    assert wire.search_term(memory.id) in content
