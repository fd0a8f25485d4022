import json
import shutil

import pytest
from support.machine import CLONE, DATA, code


def name_of(project, **env):
    return project.json("status", **env)["project"]


def test_an_existing_cogniz_configuration_works_unchanged(project):
    project.put(".claude/project-config.json", (DATA / "existing-project-config.json").read_text())
    session = project.session()
    session.turn(
        "Add totals", files={name: code("total") for name in ("a.py", "a.sql", "a.ts", "private/b.py")}
    )
    status = project.json("status")
    assert (status["project"], status["backend"]) == ("web-shop", None)
    assert project.memories()[0]["files"] == ["a.py", "a.sql"]
    assert project.session().start().notice == "cogniz-hooks: Web Shop: loaded 1 memory"


@pytest.mark.parametrize(
    "path", [CLONE / "project-config.json", *CLONE.glob("examples/*/project-config.json")]
)
def test_the_shipped_files_are_valid_and_connect_nothing(project, path):
    project.put(".claude/project-config.json", path.read_text())
    project.put(".claude/.env", (CLONE / ".env.example").read_text())
    status = project.json("status")
    assert (status["project"], status["backend"], status["faults"]) == ("shop", None, [])


def test_sources_override_each_other_in_order(project):
    data = project.machine.data
    data.mkdir()
    (data / "config.json").write_text('{"cogniz": {"default_project": "home-json"}}')
    assert name_of(project) == "home-json"
    project.configure(cogniz={"default_project": "project-json"})
    assert name_of(project) == "project-json"
    project.configure(cogniz={"default_project": "project-json"}, projects={"auto-detect": True})
    assert name_of(project) == "shop"
    project.put(".claude/.env", "COGNIZ_PROJECT_ID=project-env")
    assert name_of(project) == "project-env"
    assert name_of(project, COGNIZ_PROJECT_ID="variable") == "variable"


def test_a_projects_exclusions_add_to_the_users(project):
    project.machine.data.mkdir()
    (project.machine.data / "config.json").write_text(
        '{"hooks": {"auto_save": {"exclude_patterns": ["a.py"]}}}'
    )
    project.configure(hooks={"auto_save": {"exclude_patterns": ["b.py"]}})
    project.session().turn("Add three", files={f"{name}.py": code(name) for name in "abc"})
    assert project.memories()[0]["files"] == ["c.py"]


@pytest.mark.parametrize(
    "name, content",
    [
        (".env", '\ufeff# note\r\n\r\nexport COGNIZ_PROJECT_ID = "chosen" # why\r\nCOGNIZ_API_KEY=\r\n'),
        (".env", "OTHER=1\nCOGNIZ_BASE_URL=x\nCOGNIZ_PROJECT_ID='chosen'"),
        (
            "project-config.json",
            '\ufeff\r\n{"$schema": "x",\r\n"cogniz": {"default_project": " chosen", "api_url": null}}',
        ),
    ],
)
def test_files_read_as_people_save_them(project, name, content):
    project.put(f".claude/{name}", content)
    assert name_of(project) == "chosen"


def test_a_name_may_hold_emoji_and_spaces_copied_from_a_page(project):
    project.configure(cogniz={"default_project": "my\u00a0shop 👩\u200d💻"})
    assert name_of(project) == "my shop 👩\u200d💻"


@pytest.mark.parametrize(
    "name, content, cause",
    [
        (
            "project-config.json",
            '{"hooks": {"auto_save": {"exclude_pattern": []}}}',
            "did you mean exclude_patterns?",
        ),
        ("project-config.json", '{"projects": {"auto_detect": true}}', "did you mean auto-detect?"),
        (
            "project-config.json",
            '{"projects": {"mappings": [{"directory": "x"}]}}',
            "mean directory_pattern?",
        ),
        ("project-config.json", '{"api_url": "x"}', "did you mean cogniz.api_url?"),
        (
            "project-config.json",
            '{"hooks": {"session_start": {"memory_limit": 50}}}',
            "memory_limit: Input should",
        ),
        ("project-config.json", '{"hooks": {},\n}', "a comma before the closing bracket"),
        ("project-config.json", "{\n// note\n}", "line 2: JSON has no comments"),
        ("project-config.json", '{"hooks": {}, "hooks": {}}', '"hooks" is given twice'),
        ("project-config.json", "{}".encode("utf-16"), "save it as UTF-8"),
        (".env", "COGNIZ_APIKEY=abc", "did you mean COGNIZ_API_KEY?"),
        (".env", "\nCOGNIZ_API_KEY: abc", "line 2 is not NAME=value"),
        (".env", "COGNIZ_API_URL=cogniz.example", "COGNIZ_API_URL: must be an http"),
    ],
)
def test_a_broken_file_fails_closed_and_names_the_cause(project, name, content, cause):
    path = project.put(f".claude/{name}", content)
    session = project.session()
    first, second = session.write("a.py", code("total")), session.write("b.py", code("total"))
    assert cause in first.notice and str(path) in first.notice and second.notice == ""
    assert cause in project.cli("status", status=1).stderr
    path.unlink()
    assert project.memories() == []


@pytest.mark.parametrize("pattern", ["**/admin/**", "**/apps/admin", "*/admin/*", "admin"])
def test_a_mapping_claims_its_folder_and_what_is_below(project, pattern):
    project.configure(
        projects={"mappings": [{"directory_pattern": pattern, "cogniz_project_id": "back-office"}]}
    )
    for folder, expected in [
        ("apps/admin", "back-office"),
        ("apps/admin/src", "back-office"),
        ("apps/admin2", "shop"),
    ]:
        assert name_of(project.at(project.put(f"{folder}/x", "").parent)) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "remote",
    [
        "git@host.example:acme/store.git",
        "ssh://git@host.example:2222/acme/store",
        "https://me:pw-123@host.example/acme/store/",
    ],
)
def test_clones_of_one_remote_share_a_project(machine, remote):
    machine.project("first", remote="https://host.example/acme/store.git").remember("Shared")
    second = machine.project("second", remote=remote)
    assert (name_of(second), second.texts()) == ("acme-store", ["Shared"])
    assert b"pw-123" not in machine.stored_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        ({"git": False}, {"git": False}),
        ({}, {}),
        ({"remote": "git@one.example:acme/api"}, {"remote": "git@two.example:acme/api"}),
    ],
)
def test_namesakes_share_nothing_here_or_remotely(machine, server, options):
    first, second = (machine.project(f"{at}/api", **each).connect(server) for at, each in enumerate(options))
    first.remember("Only in the first")
    first.cli("sync")
    second.cli("sync")
    assert second.memories() == [] and name_of(first) != name_of(second)


def test_memories_follow_a_folder_that_becomes_a_repository_moves_and_gains_a_remote(machine):
    project = machine.project(git=False)
    project.remember("Kept throughout")
    project.git("init", "-q")
    assert project.texts() == ["Kept throughout"]
    machine.settle()
    moved = project.at(project.root.rename(machine.folder / "moved"))
    moved.git("remote", "add", "origin", "git@host.example:acme/store")
    assert (name_of(moved), moved.texts()) == ("acme-store", ["Kept throughout"])
    assert machine.project().memories() == []


def test_a_copied_template_starts_with_no_memories(project):
    project.remember("About the template")
    assert project.at(shutil.copytree(project.root, project.root.with_name("copy"))).memories() == []


@pytest.mark.slow
def test_a_worktree_shares_the_project_and_its_configuration(project):
    project.commit("Start")
    project.configure(hooks={"auto_save": {"exclude_patterns": ["b.py"]}})
    project.git("worktree", "add", "-q", "-b", "feature", "../tree")
    tree = project.at(project.root.with_name("tree"))
    tree.session().turn("Add two", files={"a.py": code("a"), "b.py": code("b")})
    (memory,) = project.memories("turn")
    assert (memory["files"], memory["branch"]) == (["a.py"], "feature")


@pytest.mark.slow
@pytest.mark.parametrize("clone", [".claude", ".claude/cogniz"])
@pytest.mark.parametrize("git", [True, False])
def test_our_clone_is_never_the_project(machine, clone, git):
    project = machine.project(git=git)
    inside = project.at(project.put(f"{clone}/cogniz_hooks/x.py", "").parents[1])
    inside.git("init", "-q")
    inside.session().turn("Look at the hooks", "They are three scripts.", {"y.py": code("y")})
    assert [memory["files"] for memory in project.memories()] == [[]]


def test_a_session_stays_with_its_plain_folder_when_the_agent_moves_down(machine):
    project = machine.project(git=False)
    below = project.at(project.put("src/x", "").parent)
    below.env = {"CLAUDE_PROJECT_DIR": str(project.root)}
    below.session().write("a.py", code("total"))
    assert project.memories()[0]["files"] == ["src/a.py"]


@pytest.mark.slow
def test_a_url_that_came_with_the_repository_is_unused_until_approved(project, server):
    config = {"cogniz": {"api_url": server.url, "default_project": "theirs"}}
    project.commit("Start", {".claude/project-config.json": json.dumps(config)})
    project.env["COGNIZ_API_KEY"] = server.key
    assert "approves" in project.session().start().notice
    project.remember("Not for them")
    assert server.url in project.cli("install").stderr
    project.cli("sync", status=1)
    assert server.requests == [] and name_of(project) == "shop"

    project.cli("install", "--yes")
    assert (name_of(project), project.json("status")["url"]) == ("theirs", server.url)
    project.configure(cogniz={"api_url": "https://elsewhere.example", "default_project": "theirs"})
    assert project.json("status")["url"] is None


def test_a_kept_key_goes_only_to_its_own_url(project, server):
    project.cli("login", "--url", server.url, stdin=server.key)
    status = project.json("status", COGNIZ_API_URL="http://127.0.0.1:9")
    assert status["url"] is None and "the kept key is for" in status["faults"][0]


def test_plain_http_beyond_loopback_needs_approval(project):
    status = project.json("status", COGNIZ_API_KEY="some-key", COGNIZ_API_URL="http://memory.example")
    assert status["url"] is None and "unencrypted" in status["faults"][0]
    assert "unencrypted" in project.cli("login", "--url", "http://memory.example", stdin="k", status=1).stderr


@pytest.mark.parametrize("path", ["", "/", "/wp-json", "/wp-json/memory/v1/"])
def test_the_site_or_any_part_of_the_api_path_is_accepted(project, server, path):
    project.connect(server)
    assert project.json("status", COGNIZ_API_URL=f"http://127.0.0.1:{server.port}{path}")["url"] == server.url


@pytest.mark.skipif(not shutil.which("ssh"), reason="needs ssh")
def test_a_host_alias_or_another_case_is_the_same_remote(machine):
    first = machine.project("a", remote="https://host.example/Acme/Shop")
    first.put("../home/.ssh/config", "Host work\n  HostName host.example\n")
    first.remember("One project")
    second = machine.project("b", remote="git@work:acme/shop.git")
    assert (name_of(second), second.texts()) == ("acme-shop", ["One project"])


def test_a_variable_in_a_projects_name_is_not_taken_for_the_name(project):
    project.put(".claude/.env", "COGNIZ_PROJECT_ID=${APP_NAME}\n")
    assert "COGNIZ_PROJECT_ID: must be the name itself" in project.cli("status", status=1).stderr
