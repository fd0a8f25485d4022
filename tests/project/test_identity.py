"""Which project a folder belongs to, as its name, path and remote change."""

import json
import shutil
from pathlib import Path

import pytest
from support.machine import code

from cogniz_hooks.config.paths import in_home, in_project
from cogniz_hooks.project.locate import birth_time
from cogniz_hooks.project.registry import store_id_made_from

needs_birth_times = pytest.mark.skipif(not birth_time(__file__), reason="the file system tells no birth time")


def mapped(pattern, name):
    return json.dumps({"projects": {"mappings": [{"directory_pattern": pattern, "cogniz_project_id": name}]}})


@pytest.mark.parametrize("git", [True, False])
def test_naming_renaming_and_unnaming_keep_the_store_pause_and_login(folder, server, git):
    shop = folder(git=git)
    shop.cli("login", "--url", server.url, stdin=server.key)
    shop.cli("pause")
    store = shop.status()["store"]
    for given, shown in [("first", "first"), ("second", "second"), ("", "shop")]:
        shop.name(given)
        status = shop.status()
        assert [status[key] for key in ("project", "store", "paused", "url")] == [
            shown,
            store,
            True,
            server.url,
        ]


def test_a_mapping_of_the_whole_repository_names_it(folder):
    shop = folder()
    shop.remember("Kept")
    shop.put(".claude/project-config.json", mapped("**/shop/**", "web-shop"))
    assert (shop.status()["project"], shop.below("src").texts()) == ("web-shop", ["Kept"])


def test_a_name_that_was_given_up_leads_nobody_to_the_project(folder):
    shop, blog = folder(), folder("blog")
    shop.name("main")
    shop.remember("Of the shop")
    shop.name("shop-2")
    shop.status()
    blog.name("main")
    assert blog.texts() == []


def test_joining_a_project_brings_the_pause_and_tombstones_and_one_notice(folder):
    shop, blog = folder(), folder("blog")
    shop.name("acme")
    shop.remember("Of the shop")
    blog.past_session("Check the heron login on the bastion")
    blog.imported()
    blog.forget("heron")
    blog.cli("pause")
    blog.name("acme")
    notices = [blog.cli("list").stderr.count("projects merge") for _ in range(2)]
    assert notices == [1, 0]
    assert blog.status()["paused"]
    blog.cli("resume")
    assert blog.imported() == "Of the shop"


def test_a_guest_goes_back_to_its_own_project_with_what_it_forgot_meanwhile(folder):
    shop, blog = folder(), folder("blog")
    shop.remember("Of the shop")
    blog.remember("Of the blog")
    blog.name("shop")
    blog.past_session("Check the heron login on the bastion")
    blog.imported()
    blog.forget("heron")
    blog.name("")
    assert blog.imported() == "Of the blog"
    assert shop.texts() == ["Of the shop"]


def test_the_first_of_two_with_one_name_leaves_with_a_copy(folder):
    shop, blog = folder(), folder("blog")
    for each in (shop, blog):
        each.name("acme")
        each.remember(f"Of {each.path.name}")
    shop.name("alone")
    shop.remember("Later")
    assert shop.texts() == ["Later", "Of blog", "Of shop"]
    assert (blog.status()["project"], blog.texts()) == ("acme", ["Of blog", "Of shop"])


def test_clones_take_a_new_name_one_after_the_other(folder):
    first, second = folder("a", "acme/shop"), folder("b", "acme/shop")
    for name in ("old", "new"):
        for clone in (first, second):
            clone.name(name)
            clone.remember(f"{name} {clone.path.name}")
    assert len(first.texts()) == 4
    assert first.status()["store"] == second.status()["store"]


def test_a_name_that_awaits_approval_again_stays(folder):
    shop = folder()
    shop.name("acme")
    shop.status()
    shop.git("add", "-f", ".claude/.env")
    assert shop.moved("moved").status()["project"] == "acme"


def test_what_a_subfolder_forgot_stays_forgotten_as_its_mapping_comes_and_goes(folder):
    shop = folder()
    admin = shop.below("admin")
    admin.past_session("Check the heron login on the bastion")
    shop.imported()
    shop.forget("heron")
    shop.put(".claude/project-config.json", mapped("admin", "office"))
    admin.past_session("Check the egret login on the gateway")
    assert "heron" not in admin.imported()
    admin.forget("egret")
    shop.put(".claude/project-config.json", "{}")
    assert shop.imported() == ""


@pytest.mark.parametrize("is_seen_between", [True, False])
def test_a_remote_leads_to_a_project_only_while_a_repository_has_it(folder, is_seen_between):
    shop = folder(remote="acme/template")
    shop.remember("Of the shop")
    shop.git("remote", "set-url", "origin", "https://host.example/acme/shop")
    if is_seen_between:
        shop.status()
    assert folder("next", "acme/template", clone_of=shop).texts() == []
    assert folder("clone", "acme/shop").texts() == ["Of the shop"]
    assert shop.texts() == ["Of the shop"]


@pytest.mark.parametrize("is_related, expected", [(True, ["Of the shop"]), (False, [])])
def test_a_deleted_repository_is_known_again_by_its_remote_and_commits(folder, is_related, expected):
    upstream = folder("upstream")
    shop = folder("shop", "acme/shop", clone_of=upstream)
    shop.commit("unpushed.py")
    shop.remember("Of the shop")
    shutil.rmtree(shop.path)
    assert folder("shop", "acme/shop", clone_of=upstream if is_related else None).texts() == expected


def test_a_clone_that_changes_its_remote_goes_its_own_way_with_a_copy(folder):
    shop, fork = folder("shop", "acme/shop"), folder("fork", "acme/shop")
    fork.remember("Before")
    shop.status()
    fork.git("remote", "set-url", "origin", "git@host.example:other/fork")
    fork.remember("Of the fork")
    shop.remember("Of the shop")
    assert (shop.texts(), fork.texts()) == (["Before", "Of the shop"], ["Before", "Of the fork"])


def test_a_remote_that_git_cannot_tell_has_not_changed(folder, monkeypatch):
    shop, other = folder("shop", "acme/shop"), folder("other", "acme/shop")
    store = other.status()["store"]
    shop.status()
    shutil.rmtree(in_home("snapshots"))
    monkeypatch.setenv("PATH", "")
    assert shop.status()["store"] == store


@needs_birth_times
def test_a_renamed_folder_keeps_its_memories_and_a_new_one_at_its_path_gets_none(folder):
    notes = folder("notes", git=False)
    notes.remember("Of the notes")
    renamed = notes.moved("renamed")
    assert folder("notes", git=False).texts() == []
    assert (renamed.status()["project"], renamed.texts()) == ("renamed", ["Of the notes"])


@needs_birth_times
@pytest.mark.parametrize("git", [True, False])
def test_a_folder_made_anew_at_a_path_is_another_project(folder, git):
    notes = folder("notes", git=False)
    notes.remember("Of the notes")
    shutil.rmtree(notes.path)
    assert folder("notes", git=git).texts() == []


def test_the_projects_of_version_0_1_open_whole(folder):
    shop, notes, named = folder(remote="acme/shop"), folder("notes", git=False), folder("named")
    ids = {shop: "acme-shop-0123456789ab", notes: "notes-0123456789ab", named: store_id_made_from("acme")}
    for each, store_id in ids.items():
        each.remember(store_id)
        Path(each.status()["store"]).parent.rename(in_project(store_id))
    Path(in_home("identities.json")).unlink()
    shutil.rmtree(in_home("snapshots"))
    shop.put(".git/cogniz-hooks-id", "abc\n")
    entries = {
        ids[shop]: (["mark:abc", "remote:host.example/acme/shop"], shop.path / ".git", "acme-shop"),
        ids[notes]: ([f"folder:{notes.path}"], notes.path, "notes"),
    }
    older = {
        store_id: {"aliases": aliases, "remote_ids": [], "seen_at": {aliases[0]: str(path)}, "name": name}
        for store_id, (aliases, path, name) in entries.items()
    }
    Path(in_home("projects.json")).write_text(json.dumps(older))
    named.name("acme")
    assert folder("clone", "acme/shop").texts() == [ids[shop]]
    assert [each.texts() for each in ids] == [[store_id] for store_id in ids.values()]
    named.name("renamed")
    assert named.texts() == [ids[named]]
    latecomer = folder("latecomer")
    latecomer.name("acme")
    assert latecomer.texts() == [ids[named]]


@pytest.mark.slow
def test_a_hook_tells_of_a_change_of_projects_once_and_stays_paused(machine):
    shop, blog = machine.project(), machine.project("blog")
    shop.remember("Of the shop")
    blog.remember("Of the blog")
    blog.cli("pause")
    blog.put(".claude/.env", "COGNIZ_PROJECT_ID=shop")
    session = blog.session()
    assert "projects merge" in session.start().notice
    assert "projects merge" not in session.prompt("Draft the merger memo").notice
    session.write("memo.py", code("merger"))
    assert b"merger" not in machine.stored_bytes()
