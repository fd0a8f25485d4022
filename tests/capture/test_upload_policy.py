import pytest
from support.inside import opened

from cogniz_hooks.capture.upload_policy import queue_everything, queue_upload, uploadable
from cogniz_hooks.model.memory import Memory, Origin, Route
from cogniz_hooks.model.turn import Part, plain
from cogniz_hooks.store.copies import Copy


def note(name, **fields):
    return Memory(id=name, parts=plain(f"The {name} note"), created_at=0, origin=Origin.USER, **fields)


def queued(store, url):
    return [entry.memory_id for entry in store.outbox.oldest(url, 10)]


@pytest.mark.parametrize(
    ("fields", "uploads_turns", "sent"),
    [
        ({}, False, ["changed"]),
        ({}, True, ["asked", "changed", "later"]),
        ({"audience": "team"}, False, ["asked", "changed", "later"]),
        ({"audience": "local"}, True, None),
        ({"sealed": False}, True, None),
        ({"kind": "solution"}, False, None),
        ({"parts": [Part("asked", "Why?")]}, False, None),
        ({"kind": "note", "origin": Origin.USER}, False, ["asked", "changed", "later"]),
        ({"kind": "commit", "origin": Origin.GIT, "audience": "team"}, True, None),
        ({"owner": "bob", "route": Route.REMOTE, "audience": "team"}, True, None),
    ],
)
def test_origin_and_audience_decide_what_is_uploaded(fields, uploads_turns, sent):
    parts = [Part("asked", "Why?"), Part("changed", "a.py"), Part("later", "Mood: private")]
    usual = {"id": "1", "kind": "turn", "parts": parts, "created_at": 0, "origin": Origin.CAPTURE}
    going = uploadable(Memory(**usual | fields, extra={"aside": "talk"}), uploads_turns=uploads_turns)
    assert (going and [part.kind for part in going.parts]) == sent
    if going:
        assert bool(going.extra) == (sent != ["changed"])


def test_only_what_happened_since_the_back_end_was_connected_is_queued(project, server):
    with opened(project.connect(server)) as (workspace, store):
        store.remotes.connect(server.url, 100)
        queue_upload(workspace, store, note("earlier"), happened_at=99)
        queue_upload(workspace, store, note("later"), happened_at=101)
        assert queued(store, server.url) == ["later"]


def test_queueing_everything_leaves_out_what_its_audience_already_has(project, server):
    with opened(project.connect(server)) as (workspace, store):
        for name in ("unsent", "sent", "shared-since"):
            store.memories.add(note(name, audience="team"))
        store.memories.add(note("local", audience="local"))
        store.copies.note(Copy(server.url, "1", "sent", "team"))
        store.copies.note(Copy(server.url, "2", "shared-since", "me"))
        queue_everything(store, workspace.connection)
        assert sorted(queued(store, server.url)) == ["shared-since", "unsent"]
