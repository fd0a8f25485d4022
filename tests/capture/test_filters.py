import pytest
from support.inside import workspace_of
from support.machine import code

from cogniz_hooks.capture.filters import kept_path, names_sensitive_file

SOURCE = [
    "internal/build/cache.go",
    "lib/target/x86/Lowering.cpp",
    "vendor/patched/README.md",
    "credentials/tls.go",
    "app/secrets/views.py",
    "pkg/kubeconfig/load.go",
]
SECRETS = [
    "internal/build/.env",
    "credentials/server.key",
    "credentials/prod.json",
    "credentials/export.sh",
    "app/secrets/db_password",
    "app/secrets/values.yaml",
    "config/credentials",
    ".secrets/prod.py",
]


def kept(project, paths):
    with workspace_of(project) as workspace:
        return [path for path in paths if kept_path(workspace, str(project.root / path))]


def test_tracked_source_is_kept_wherever_it_lies_but_secret_files_are_not(project):
    project.commit("Start", dict.fromkeys(SOURCE + SECRETS, "x"))
    assert kept(project, SOURCE + SECRETS) == SOURCE


def test_a_new_file_is_kept_among_tracked_ones_only(project):
    project.commit("Start", dict.fromkeys([*SOURCE, "secrets/.gitkeep"], "x"))
    wanted = ["internal/build/plan/new.go", "credentials/new.go"]
    unwanted = ["build/out.go", "vendor/patched/node_modules/a/i.js", "secrets/prod.py", ".git/config"]
    assert kept(project, wanted + unwanted) == wanted


@pytest.mark.parametrize(
    "patterns, expected",
    [
        (["!build/"], ["src/build/a.go"]),
        (["!src/build/**"], ["src/build/a.go"]),
        (["*", "!src/**"], ["src/build/a.go"]),
        (["!build/", "*.go"], []),
        (["!.env.example"], [".env.example"]),
        (["!secrets/"], ["src/secrets/a.yaml"]),
        (["!*.key"], ["src/talk.key"]),
        (["!*.json"], []),
    ],
)
def test_a_negated_pattern_lets_in_what_it_names(project, patterns, expected):
    project.configure(hooks={"auto_save": {"exclude_patterns": patterns}})
    project.put(".gitignore", "ignored.go\n")
    paths = ["src/build/a.go", "src/build/ignored.go", "src/build/.env", ".env.example", "src/talk.key"]
    paths += ["src/secrets/a.yaml", "src/secrets/.env", "src/secrets.json"]
    assert kept(project, paths) == expected


def test_a_command_on_tracked_source_is_kept_but_not_one_on_secrets(project):
    project.commit("Start", dict.fromkeys([*SOURCE, "app/secrets/values.yaml"], "x"))
    harmless = ["go test ./credentials/...", "pytest app/secrets/views.py::test_one"]
    others = ["cat app/secrets/*", "grep -r a app/secrets/values.yaml", "cat ~/.aws/credentials", "cat .env"]
    with workspace_of(project) as workspace:
        dropped = [
            each for each in harmless + others if names_sensitive_file(workspace, each, workspace.root)
        ]
    assert dropped == others


@pytest.mark.parametrize("kind", ["plain", "jj", "below the top of jj"])
def test_ignore_files_hold_without_a_git_repository(machine, kind):
    project = machine.project(git=False)
    project.put(".gitignore", "\ufeff# Mine\r\n\r\n*.local.py\r\ndrafts/\r\n!keep.local.py\r\n")
    project.put("src/deep/.gitignore", "/notes.py")
    if kind != "plain":
        project.git("init", "-q", "--bare", ".jj/repo/store/git")
    wanted = ["a.py", "keep.local.py", "notes.py"]
    paths = [*wanted, "a.local.py", "drafts/a.py", "deep/notes.py"]
    if kind == "below the top of jj":
        assert kept(project.at(project.root / "src"), paths) == wanted
    else:
        assert kept(project, [f"src/{path}" for path in paths]) == [f"src/{path}" for path in wanted]


def test_a_nested_repository_has_its_own_rules_and_those_around_it(project):
    project.put(".gitignore", "hidden/\n")
    for name in ("hidden", "shown"):
        project.git("init", "-q", name)
        project.put(f"{name}/.gitignore", "b.py\n")
    assert kept(project, ["hidden/a.py", "shown/a.py", "shown/b.py"]) == ["shown/a.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "environment, cause",
    [
        ({"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, "dubious ownership"),
        ({"PATH": "/nowhere"}, "not installed"),
    ],
)
def test_where_git_cannot_tell_nothing_of_an_edit_is_kept_and_the_user_hears_once(
    project, environment, cause
):
    project.commit("Start", {".gitignore": "zanzibar.py\n"})
    project.env |= environment
    session = project.session()
    session.prompt("Add the total")
    assert cause in session.write("zanzibar.py", code("zanzibar")).notice
    assert session.write("zanzibar.py", code("zanzibar_again")).notice == ""
    session.stop("The total is added.")
    assert b"zanzibar" not in project.machine.stored_bytes()
    assert cause in project.cli("import").stderr
    assert cause in project.cli("doctor", status=1).stdout


def test_a_folder_of_repositories_keeps_their_tracked_source(machine):
    folder, shop = machine.project("work", git=False), machine.project("work/shop")
    shop.commit("Start", {"build/plan.py": "x = 1\n"})
    folder.session().turn("Cache the plan", files={"shop/build/plan.py": code("plan")})
    assert shop.memories("turn")[0]["files"] == ["build/plan.py"]
