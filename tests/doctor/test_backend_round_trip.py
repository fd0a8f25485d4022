"""What the round trip finds out about a Cogniz-style server, and what it says when a step fails."""

import pytest
from support.fake_cogniz import LOSE_REPLY
from support.fake_targets import client_of

from cogniz_hooks.doctor.findings import FAULT
from cogniz_hooks.doctor.round_trip import RoundTrip
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Incoming


def steps_on(server):
    with client_of("cogniz", server.url, server.key) as cogniz:
        return {finding.detail.partition(": ")[0]: finding for finding in RoundTrip(cogniz).findings()}


def failures(steps):
    return [name for name, step in steps.items() if step.level == FAULT]


@pytest.mark.parametrize(
    "manners, answers",
    [
        ({}, ("newest first", "honoured", "DELETE /memory/{id}")),
        (
            {"is_newest_first": False, "honours_offset": False, "delete_route": "delete"},
            ("not newest first", "ignored", "DELETE /delete/{id}"),
        ),
    ],
)
def test_the_open_questions_are_settled_by_trying(server, manners, answers):
    vars(server).update(manners)
    for number in range(120):
        server.add("shop", f"Fact {number}")

    def counts_stores(method, path, body):
        return path == "/user-stats" and (200, {"api_calls_month": len(server.calls("/store"))})

    server.fault = counts_stores
    steps = steps_on(server)
    said = {name: step.detail.partition(": ")[2] for name, step in steps.items()}
    assert (said["list order"], said["offset"], said["delete route"]) == answers
    assert (said["a repeated store"], said["metadata"]) == ("makes a second copy", "does not come back")
    assert said["search"] == "finds part of a word, and misses words in another order"
    assert said["long text"].endswith("intact") and "gave 100 rows" in said["largest limit"]
    assert said["timestamps"].startswith("like '2023-11-14 ") and said["quota"].startswith("2 of the last")
    assert failures(steps) == [] and len(server.rows) == 120 and len(server.requests) <= 22


def test_changed_text_fails_the_comparison_and_is_still_deleted(server):
    server.mangles_text = True
    steps = steps_on(server)
    assert failures(steps) == ["compare"] and "came back as" in steps["compare"].detail and server.rows == []


def test_a_write_whose_answer_is_lost_is_cleaned_up(server):
    server.fail_next_store(LOSE_REPLY)
    assert failures(steps_on(server)) == ["write"] and server.rows == []


def test_a_probe_that_is_not_found_is_deleted_by_its_id(server):
    server.fault = lambda method, path, body: path == "/search" and (200, {"results": []})
    assert failures(steps_on(server)) == ["find"] and server.rows == []


def test_a_deletion_is_not_taken_on_trust(server):
    server.fault = lambda method, path, body: method == "DELETE" and (200, {"success": True})
    assert failures(steps_on(server)) == ["delete"]


def test_a_probe_that_lost_its_footer_is_still_no_memory():
    assert wire.received(Incoming("7", wire.probe("Some text").content[:50])).memory is None


def test_without_a_back_end_there_is_nothing_to_try(project):
    *_, last = project.json("doctor", "--round-trip", status=1)
    assert (last["check"], last["level"], last["detail"]) == ("round trip", "fault", "no back end is in use")
