import pytest
from support.browser import LocalPage
from support.machine import code


@pytest.mark.slow
def test_a_share_is_shown_as_uploaded_only_once_the_team_has_it(project, server):
    project.connect(server).session().turn("A private thought", "Done.", {"cart.py": code("cart_total")})
    project.cli("sync")
    with LocalPage(project) as page:
        (turn,) = page.items("timeline")
        assert (turn["audience"], turn["upload"]) == ("me", "uploaded")

        project.machine.settle()
        server.stop()
        page.post("share", id=turn["id"])
        project.machine.settle()
        (turn,) = page.items("timeline")
        assert (turn["audience"], turn["upload"]) == ("team", "waiting")
        assert turn["has_copy"]

        server.start()
        project.cli("sync")
        (turn,) = page.items("timeline")
        assert (turn["audience"], turn["upload"]) == ("team", "uploaded")


def test_a_team_note_from_before_the_connection_is_shown_as_unsent_and_can_be_shared(project, server):
    project.remember("Totals are cents")
    project.machine.settle()
    with LocalPage(project.connect(server)) as page:
        (note,) = page.items("timeline")
        assert note["upload"] == "unsent"
        assert note["cannot_share"] == ""
