"""A project is recognised while git does not answer, and where there is no git."""

from cogniz_hooks.project import cache
from cogniz_hooks.project.workspace import open_workspace


def test_a_clone_that_git_distrusts_at_first_sight_joins_its_project(folder, monkeypatch):
    first = folder("shop", "acme/shop")
    first.remember("Totals are integer cents")
    second = folder("copy", "acme/shop", clone_of=first)
    second.git("remote", "set-url", "origin", "https://bob:token@host.example/acme/shop.git")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert second.texts() == ["Totals are integer cents"]


def test_an_author_that_was_guessed_is_not_kept(folder, monkeypatch):
    shop = folder()
    shop.git("config", "user.name", "Dana")
    with monkeypatch.context() as for_now:
        for_now.setenv("PATH", "")
        assert open_workspace(str(shop.path)).author() != "Dana"
    monkeypatch.setattr(cache, "_DOUBT_SECONDS", 0)
    assert open_workspace(str(shop.path)).author() == "Dana"


def test_a_plain_folder_is_recognised_without_a_process(folder, monkeypatch):
    path = str(folder(git=False).path)
    store_id = open_workspace(path).project.store_id
    monkeypatch.setattr(cache, "birth_time", None)
    assert open_workspace(path).project.store_id == store_id
