"""Which past sessions at a path are this project's."""

import shutil

import pytest

from cogniz_hooks.project.locate import birth_time

pytestmark = pytest.mark.skipif(not birth_time(__file__), reason="the file system tells no birth time")


@pytest.fixture
def successor(folder):
    """A new repository where another had three sessions and a note, and forgot one session."""
    first = folder("app", "client-a/payroll")
    first.past_session("Fix the rounding of the Zurich escrow")
    first.past_session("Check the heron login on the bastion")
    first.imported()
    first.forget("heron")
    first.past_session("Mend the Geneva payout that no hook saw")
    first.below(first.agent_folder() / "memory").put("escrow.md", "The Basel account is frozen.")
    first.moved("app-old")
    return folder("app", "client-b/webshop")


def test_a_former_tenants_sessions_and_notes_are_left_out_and_the_user_is_told(successor):
    successor.past_session("Add a wish list to the webshop")
    assert "left out 3 past sessions" in successor.cli("import").stderr
    (kept,) = successor.texts()
    assert "wish list" in kept


def test_claiming_takes_all_but_what_was_forgotten(successor):
    successor.imported()
    claimed = successor.imported("--claim")
    assert [word in claimed for word in ("Zurich", "Geneva", "Basel", "heron")] == [True, True, True, False]


def test_a_repository_that_moves_in_takes_no_session_from_before_it_came(folder):
    first = folder("app")
    first.status()
    newcomer = folder("newcomer")
    newcomer.status()
    first.past_session("Fix the rounding of the Zurich escrow")
    shutil.rmtree(first.path)
    assert newcomer.moved("app").imported() == ""


@pytest.mark.parametrize(
    "has_older_commits, session, is_taken",
    [
        (False, {}, False),
        (True, {}, True),
        (False, {"reads": ["start.py"]}, True),
        (False, {"reads": ["deleted.py"]}, True),
        (False, {"branch": "wish-list"}, True),
        (False, {"reads": ["README.md"]}, False),
        (True, {"reads": ["payroll/escrow.py"]}, False),
    ],
)
def test_a_session_older_than_the_folder_needs_evidence(
    folder, monkeypatch, has_older_commits, session, is_taken
):
    if has_older_commits:
        monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    shop = folder()
    shop.put("README.md")
    shop.commit("deleted.py")
    (shop.path / "deleted.py").unlink()
    shop.git("branch", "wish-list")
    shop.past_session("Fix the rounding of the Zurich escrow", days_ago=30, **session)
    assert ("Zurich" in shop.imported()) == is_taken


def test_a_repository_started_from_nothing_takes_no_older_work_on_files(folder):
    app = folder("app", git=False)
    app.git("init", "-q")
    app.past_session("Fix the rounding of the Zurich escrow", days_ago=30, reads=["escrow.py"])
    assert app.imported() == ""


def test_a_subfolder_that_becomes_a_repository_revives_nothing(folder):
    shop = folder()
    library = shop.below("library")
    library.past_session("Check the heron login on the bastion")
    shop.imported()
    shop.forget("heron")
    library.git("init", "-q")
    assert library.imported() == ""


def test_removing_a_project_revives_nothing(folder):
    shop = folder()
    shop.past_session("Check the heron login on the bastion")
    shop.imported()
    shop.forget("heron")
    shop.cli("projects", "remove", "shop", "--yes")
    assert shop.imported() == ""


@pytest.mark.parametrize("keeps_the_folder", [False, True])
def test_an_empty_repository_takes_no_session_of_a_tenant_that_was_never_seen(folder, keeps_the_folder):
    app = folder("app")
    app.past_session("Fix the rounding of the Zurich escrow", days_ago=1)
    if keeps_the_folder:
        shutil.rmtree(app.path / ".git")
        (app.path / "start.py").unlink()
    else:
        shutil.rmtree(app.path)
        app.path.mkdir()
    app.git("init", "-q")
    app.git("commit", "-q", "--allow-empty", "-m", "Start")
    assert app.imported() == ""


@pytest.mark.parametrize("author, is_taken", [("dev", True), ("stranger", False)])
def test_a_new_clone_takes_older_talk_only_if_the_user_worked_on_it(folder, monkeypatch, author, is_taken):
    monkeypatch.setenv("GIT_AUTHOR_NAME", author)
    upstream, former = folder("upstream"), folder("app")
    former.past_session("Fix the rounding of the Zurich escrow")
    shutil.rmtree(former.path)
    app = folder("app", clone_of=upstream)
    app.git("config", "user.name", "dev")
    assert ("Zurich" in app.imported()) == is_taken
