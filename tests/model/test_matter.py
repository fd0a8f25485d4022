import pytest

from cogniz_hooks.model.matter import are_on_one_matter, say_the_same


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Use uv, never pip", "Always use uv instead of pip."),
        ("Use uv, never pip", "Use pip, not uv"),
        ("Use uv, never pip", "Use poetry for dependencies"),
        ("Use uv, never pip", "In this project use pip, because the image has no uv"),
        ("Use npm to install packages", "Install packages with pnpm"),
        ("Indent with tabs", "Indent with 4 spaces"),
        ("Lines are at most 100 characters", "Lines are at most 120 characters"),
        ("Never add a co-author line to commits", "Always add a co-author line to commits"),
        ("Use structlog for logging", "Use loguru, not structlog"),
        ("Use structlog, never print", "Use loguru, never print"),
        ("Use Postgres for the database", "Use MySQL for the database"),
        ("Keep lines under 80 chars", "Keep lines under 120 chars"),
        ("Use 2 spaces for indentation", "Use 4 spaces for indentation"),
        ("Never force push", "You can force push"),
        ("You shouldn't use mocks", "Use mocks"),
        ("Use black (it is the default)", "Use ruff"),
        ("Use requests for HTTP calls", "Use httpx for HTTP calls"),
        ("Write commit messages in English", "Write commit messages in German"),
        ("Use single quotes", "Use double quotes for strings"),
        ("Testing: use pytest", "Testing: use unittest"),
    ],
)
def test_rules_on_one_matter(older, newer):
    assert are_on_one_matter(older, newer)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Use uv, never pip", "Use pnpm, never npm"),
        ("Run the tests before every commit", "Run the linter before every commit"),
        ("Never push to main", "Push after each commit"),
        ("Never push to main", "Never push to release"),
        ("Indent with spaces", "Use tabs in Makefiles"),
        ("Use npm in the frontend", "Use pnpm in the backend, never npm"),
        ("Write commit messages in English", "Answer me in German"),
        ("Never commit without tests", "Never commit tests"),
        ("Use structlog, never print", "Print a summary at the end"),
        ("Use fixtures in tests", "Use fakes in tests"),
        ("Use uv, never pip", "Never use sudo with pip"),
        ("Never use port 8080", "Never use port 3000"),
        ("Service 1 logs in JSON", "Service 2 logs in JSON"),
        ("Rule 1: keep totals in cents", "Rule 2: dates are in UTC"),
        ("Convention number 1 applies to every module", "Convention number 2 applies to every module"),
        ("Frontend: use npm", "Backend: use pnpm"),
        ("Use ruff", "Use mypy"),
        ("Use pnpm, not npm. Run the tests before each commit.", "Use yarn, not pnpm"),
        ("Use pytest and never mock the database", "Use unittest, not pytest"),
        ("Use const, not var", "Use let, not var"),
        ("Use the staging database, never production", "Use the staging bucket, never production"),
        ("Use type hints", "Don't use type: ignore"),
        ("Use absolute imports", "Use relative paths, not absolute paths"),
        ("Never use any in TypeScript", "Use TypeScript"),
        ("Never use Python 2", "Use Python 3"),
        ("Do not use Node 18", "Do not use Node 16"),
        ("Support Python 3.10", "Support Python 3.12"),
        ("Use uv (in the backend)", "Use poetry (in the legacy code)"),
        ("Use git - never force push", "Use git - sign commits"),
        ("Use == for comparisons", "Use === for comparisons"),
        ("Use make for builds", "Use just for builds"),
        ("Only commit when asked", "Commit when asked"),
        ("Never run git commit", "Never run git commit -a"),
        ("Never run git branch -d", "Never run git branch -D"),
        ("Never run `git add`", "Never run `git add .`"),
        ("Benutze nie pip", "Benutze nie conda"),
        ("不要用 pip", "不要用 conda"),
        ("总是使用 uv", "提交前运行测试"),
    ],
)
def test_rules_on_different_matters(older, newer):
    assert not are_on_one_matter(older, newer)


def test_a_reversed_rule_does_not_say_the_same():
    assert not say_the_same("Use uv, never pip", "Use pip, never uv")
