"""`projects merge`, and what a merge or a new name does on the back end."""

import json

import pytest

from cogniz_hooks.operations import projects
from cogniz_hooks.project import handover
from cogniz_hooks.system.errors import Fault


def places_holding(server, text):
    return sorted(row["project"] for row in server.rows if text in row["content"])


def logged_in(folder, server, *arguments):
    made = folder(*arguments)
    made.cli("login", "--url", server.url, stdin=server.key)
    return made


@pytest.fixture
def pair(folder):
    old, new = folder("old"), folder("new")
    first = old.remember("Totals are floats", "--kind", "decision")
    old.remember("Totals are cents", "--kind", "decision", "--supersedes", first)
    new.remember("Of the new one")
    for each in (old, new):
        records = [{"id": f"both-{name}", "text": f"Forgotten in {name}"} for name in ("old", "new")]
        each.put("both.jsonl", "\n".join(map(json.dumps, records)))
        each.cli("import", "both.jsonl")
        each.forget(f"in {each.path.name}")
    old.cli("pause")
    return old, new


def standing(folder):
    return sorted(each["text"] for each in json.loads(folder.cli("list", "--json").stdout))


def test_a_merge_joins_memories_corrections_tombstones_pauses_and_folders(pair):
    old, new = pair
    old.cli("projects", "merge", "old", "new", "--yes")
    assert standing(old) == standing(new) == ["Of the new one", "Totals are cents"]
    assert new.status()["paused"]
    assert [each["name"] for each in json.loads(new.cli("projects", "--json").stdout)] == ["new"]


def test_a_merge_carries_feedback(pair):
    old, new = pair
    old.cli("feedback", old.memories()[1]["id"], "helpful")
    old.cli("projects", "merge", "old", "new", "--yes")
    with projects.Store(new.status()["store"], 1) as store:
        rated = store.memories.at_rows([row for (row,) in store.db.execute("SELECT row FROM feedback")])
    assert [memory.text for memory in rated.values()] == ["Totals are cents"]


@pytest.mark.parametrize(
    "module, step",
    [(projects, "merge_stores"), (handover, "inherit"), (projects, "_merge_aliases"), (projects, "_delete")],
)
def test_a_merge_that_is_cut_short_loses_nothing_and_can_be_run_again(pair, monkeypatch, module, step):
    old, new = pair
    ids = [projects.find_project(name).id for name in ("old", "new")]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(module, step, lambda *_: 1 / 0)
        old.cli("projects", "merge", *ids, "--yes")
    assert "Totals are cents" in standing(old)
    old.cli("projects", "merge", *ids, "--yes")
    assert standing(new) == ["Of the new one", "Totals are cents"]


@pytest.mark.parametrize("arguments", [("old", "new"), ("old", "old", "--yes"), ("old", "none", "--yes")])
def test_a_merge_needs_two_projects_and_consent(pair, arguments):
    with pytest.raises(Fault):
        pair[0].cli("projects", "merge", *arguments)
    assert len(projects.all_projects()) == 2


def test_a_merge_delivers_the_outbox_and_deletions_still_reach_the_former_id(folder, server):
    old, new = logged_in(folder, server, "old"), logged_in(folder, server, "new")
    old.remember("Sent before")
    old.cli("sync")
    new.cli("sync")
    old.remember("Still waiting")
    old.cli("projects", "merge", "old", "new", "--yes")
    new.cli("sync")
    assert places_holding(server, "Still waiting") == ["new"]
    assert places_holding(server, "Sent before") == ["new", "old"]
    new.forget("Sent before")
    assert places_holding(server, "Sent before") == []


def test_a_new_name_takes_along_what_was_synced_and_nothing_else(folder, server):
    shop = folder()
    shop.remember("Older than the login")
    shop.cli("login", "--url", server.url, stdin=server.key)
    shop.remember("Sent before")
    shop.remember("Forgotten before")
    shop.cli("sync")
    shop.forget("Forgotten before")
    shop.remember("Still waiting")
    shop.name("acme")
    shop.cli("sync")
    texts = ("Older than", "Forgotten before", "Sent before", "Still waiting")
    assert [places_holding(server, text) for text in texts] == [[], [], ["acme", "shop"], ["acme"]]
    shop.forget("Sent before")
    assert places_holding(server, "Sent before") == []


def test_going_back_and_forth_between_names_sends_nothing_twice(folder, server):
    shop = logged_in(folder, server)
    shop.remember("Once in each")
    for name in ("", "acme", "", "acme", ""):
        shop.name(name)
        shop.cli("sync")
    assert places_holding(server, "Once in each") == ["acme", "shop"]
    assert shop.status()["remote_project"] == "shop"


def test_a_clone_that_goes_its_own_way_does_so_on_the_back_end_too(folder, server):
    shop, fork = logged_in(folder, server, "shop", "acme/shop"), folder("fork", "acme/shop")
    shop.cli("sync")
    fork.status()
    fork.git("remote", "set-url", "origin", "git@host.example:other/fork")
    fork.remember("Of the fork")
    fork.cli("sync")
    assert places_holding(server, "Of the fork") == ["other-fork"]
