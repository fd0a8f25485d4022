"""One record for export, import and every back end."""

import json

import pytest
from support.machine import code

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory, Origin, Route
from cogniz_hooks.model.record import from_record, to_record
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Incoming

FROM_THE_FUTURE = {
    "id": "r1",
    "version": 3,
    "kind": "lesson",
    "origin": "committee",
    "text": "Asked: Why?\n  Really\nFound: a paper",
    "parts": ["steered", "cited"],
    "audience": "team",
    "expires": {"after": 30},
}


def exported(project):
    return {each["id"]: each for each in map(json.loads, project.cli("export").stdout.splitlines())}


def test_what_a_later_version_wrote_survives_import_sync_and_export(new_machine, server):
    first, second = (new_machine().project(remote="git@host.example:a/b.git").connect(server) for _ in "12")
    first.load(FROM_THE_FUTURE)
    for project in (first, second):
        project.cli("sync")
        record = exported(project)["r1"]
        assert {name: record[name] for name in FROM_THE_FUTURE} == FROM_THE_FUTURE | {"version": 2}


def test_an_unknown_field_is_dropped_if_it_holds_a_secret_or_the_line_names_no_version(project):
    secret = {"id": "a", "text": "One", "version": 3, "login": {"password": "Tr0ub4dor-x9"}, "size": 1}
    project.load(secret, {"id": "b", "text": "Two", "salary": 5})
    records = exported(project)
    assert "login" not in records["a"]
    assert records["a"]["size"] == 1
    assert "salary" not in records["b"]


@pytest.mark.slow
def test_origin_tasks_and_evidence_travel_through_the_team_server(join):
    ann, laptop = join("ann"), join("ann")
    session = ann.session()
    session.turn("Add a cart total", files={"cart.py": code("total")})
    session.turn("ok, commit that", files={"log.py": code("log")})
    ann.cli("sync")
    laptop.cli("sync")
    request, follow_up = exported(laptop).values()
    assert follow_up["task"] == request["id"]
    assert request["origin"] == "capture"
    evidence = exported(ann)[request["id"]]["evidence"]
    del evidence["cart.py"]["traces"]  # They are for `why`, and too long for a server's metadata.
    assert request["evidence"] == evidence


@pytest.mark.parametrize(
    ("fields", "origin"),
    [
        ({"kind": "turn", "origin": "user"}, Origin.CAPTURE),
        ({"kind": "commit", "origin": "user"}, Origin.GIT),
        ({"kind": "handoff", "session": "s", "agent": "claude", "author": "ann"}, Origin.CAPTURE),
        ({"kind": "solution", "session": "s"}, Origin.CAPTURE),
        ({"kind": "note", "agent": "claude"}, Origin.CAPTURE),
        ({"kind": "note", "agent": "claude", "author": "ann"}, Origin.AGENT),
        ({"kind": "handoff"}, Origin.USER),
        ({"kind": "note", "origin": "capture"}, Origin.CAPTURE),
        ({"kind": "note", "origin": "unheard of"}, Origin.CAPTURE),
    ],
)
def test_in_doubt_a_record_counts_as_captured(fields, origin):
    assert from_record({"id": "1", "text": "Words"} | fields, Route.FILE).origin is origin


def test_part_kinds_that_no_longer_fit_an_edited_text_are_passed_over():
    record = {"id": "1", "kind": "turn", "text": "Asked: Private\nAnswer: Yes"}
    for kinds in (["changed", "changed"], ["changed"]):
        parts = from_record(record | {"parts": kinds}, Route.FILE).parts
        assert [part.kind for part in parts] == ["asked", "answered"]


@pytest.mark.parametrize("junk", [None, 5, "x", [[]], {"a.py": {"added": [[1, 2]], "seam": "no"}}])
def test_malformed_fields_get_their_defaults(junk):
    names = ["evidence", "parts", "derives_from", "earlier", "task", "origin", "created_at", "files"]
    memory = from_record({"id": "1", "text": "Words"} | dict.fromkeys(names, junk), Route.REMOTE)
    assert to_record(memory)["text"] == "Words"


def test_the_longest_record_still_fits_a_back_end_and_keeps_its_origin():
    memory = Memory(
        id="a" * 128,
        parts=turn.plain("x" * 45_000),
        created_at=1,
        origin=Origin.CAPTURE,
        files=[f"folder/file-{number}.py" for number in range(100)],
        extra={"later": "y" * 3900},
    )
    content = wire.outgoing(memory, "").content
    assert len(content) <= 50_000
    assert wire.received(Incoming("1", content)).memory.origin is Origin.CAPTURE
