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
        assert (turn["audience"], turn["upload"]) == ("team", "failing")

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


@pytest.mark.slow
def test_no_remote_deletion_is_promised_while_logged_out(join):
    ann = join("ann")
    ann.remember("Totals are cents")
    ann.cli("sync")
    with LocalPage(ann) as page:
        (note,) = page.items("timeline")
        assert "is deleted too" in note["on_forgetting"][0]
        ann.machine.settle()
        ann.cli("logout")
        assert "stays for now: you are logged out" in page.items("timeline")[0]["on_forgetting"][0]
        page.post("correct", id=note["id"], text="Totals are integer cents")
        assert page.items("timeline")[0]["upload"] == "logged out"
        assert "only after `cogniz-hooks login`" in page.post("forget", id=note["id"])["said"][1]


@pytest.mark.slow
def test_the_advice_on_a_teammates_memory_comes_while_it_can_be_followed(join):
    ann, bob = join("ann"), join("bob")
    bob.remember("Totals are floats")
    for project in (bob, ann):
        project.cli("sync")
    with LocalPage(ann) as page:
        (note,) = page.items("timeline")
        assert "correct it instead" in note["on_forgetting"][0]
        assert "Ask bob to forget it" in page.post("forget", id=note["id"])["said"][1]


@pytest.mark.slow
def test_the_teams_and_the_personal_back_end_are_told_apart(project, server):
    bare = project.machine.folder / "team.git"
    project.git("init", "-q", "--bare", bare)
    project.git("remote", "add", "origin", bare)
    project.cli("login", "--personal", "--backend", "cogniz", "--url", server.url, stdin=server.key)
    project.remember("Totals are cents")
    project.remember("I am slow at this", "--audience", "me")
    project.cli("sync")
    with LocalPage(project) as page:
        assert [each["upload"] for each in page.items("timeline")] == ["uploaded", "unsent"]
        project.cli("login", "--backend", "git", "--yes")
        project.cli("sync", "--all")
        team, personal = page.get("sync")["destinations"]
        assert (team["url"], team["is_personal"], team["held"]) == (str(bare), False, 1)
        assert (personal["url"], personal["is_personal"], personal["held"]) == (server.url, True, 2)
        assert [each["text"] for each in page.items("held") if not each["is_personal"]] == [
            "Totals are cents"
        ]
        assert [each["upload"] for each in page.items("timeline")] == ["uploaded", "uploaded"]
