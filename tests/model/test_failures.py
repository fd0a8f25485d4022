"""The rules for "still failing" and for fixes, on parts as capture makes them."""

import pytest

from cogniz_hooks.model import turn
from cogniz_hooks.model.failures import is_edited_since, still_failing
from cogniz_hooks.model.fixes import fix_in, settles
from cogniz_hooks.parsing.error_lines import error_lines

KEY_ERROR = "FAILED tests/test_feed.py::test_dates - KeyError: 'published'\n1 failed in 0.1s"
ANSWER = turn.Part(turn.ANSWERED, "Done.")


def failed(command, output=KEY_ERROR):
    return turn.failure(command, error_lines(output), output)


def ran(command):
    return turn.Part(turn.RAN, command)


def changed(text):
    return turn.Part(turn.CHANGED, text)


@pytest.mark.parametrize(
    "later",
    [
        [],
        [ANSWER],
        [changed("feed.py")],
        [changed("other/test_feed.py")],
        [ran("pytest tests/test_cart.py")],
        [ran("ruff check .")],
        [ran("cat > run.sh <<'EOF'")],
        [failed("pytest --fast", "error: unrecognized arguments: --fast\nusage: pytest [options]")],
    ],
)
def test_a_failed_check_stands(later):
    assert still_failing([failed("pytest | tail"), *later]) == [failed("pytest | tail")]


@pytest.mark.parametrize(
    "later",
    [
        [ran("cd api && uv run python -m pytest -q 2>&1 | grep -c FAILED")],
        [ran("make test")],
        [ran("pytest tests/test_feed.py")],
        [ran("pytest -k test_dates")],
        [ran("tox")],
        [changed("tests/test_feed.py")],
        [ran("sed -i s/a/b/ tests/test_feed.py")],
        [ran("pip install feedparser")],
        [ran("git commit -am Dates")],
        [ran("pytest tests/test_cart.py"), ANSWER],
        [failed("pytest && git push", "3 passed in 1s\nerror: failed to push some refs")],
    ],
)
def test_a_failed_check_is_overtaken(later):
    assert still_failing([failed("pytest"), *later]) == []


@pytest.mark.parametrize(
    "command, output",
    [
        ("bun test | tail", "error: queue is full\n 90 pass\n 0 fail"),
        ("gh api repos/acme/shop", "EOF"),
        ("python report.py", "KeyError: 'total'"),
        ("pytest", "Exit code 143\nCommand timed out after 2m 0s"),
        ("pytest", "Permission to use Bash with command pytest has been denied."),
        ("pytest", "bash: pytest: command not found"),
        ("npm run tests", 'npm error Missing script: "tests"'),
        ("pytest tests/tset_a.py", "ERROR: file or directory not found: tests/tset_a.py"),
        ("cd apj && pytest", "bash: cd: apj: No such file or directory"),
        ("make && ls dist", "Exit code 2\nls: cannot access 'dist'"),
        ("git stash && pytest; git stash pop", KEY_ERROR),
    ],
)
def test_what_is_no_failed_check(command, output):
    assert still_failing([failed(command, output)]) == []


def test_an_edit_to_the_file_of_a_failed_test_overtakes_it():
    failure = failed("bun test", "(fail) cart > adds up [2.00ms]\n 1 fail")
    assert still_failing([failure]) == [failure]
    assert still_failing([failure, changed("src/cart.test.ts")]) == []


def test_only_an_edit_after_the_failure_is_an_edit_since():
    assert is_edited_since([failed("pytest"), changed("feed.py")], failed("pytest"))
    assert not is_edited_since([failed("pytest"), changed("feed.py"), failed("pytest")], failed("pytest"))


def test_only_the_last_run_of_a_kind_stands():
    parts = [failed("pytest"), failed("ruff check", "Found 1 error."), failed("pytest -x")]
    assert still_failing(parts) == parts[1:]


@pytest.mark.parametrize(
    "passed, command, is_settled",
    [
        ("cd api && python3 -m pytest -x 2>&1 | tail -5", ".venv/bin/pytest -q", True),
        ("pytest tests/", "timeout 60 pytest tests/test_a.py::test_a --lf", True),
        ("pytest tests/test_a.py --no-header -n 2", "PYTHONPATH=. pytest tests/test_a.py", True),
        ("npm test", "npm run test -- cart", True),
        ("go test ./...", "go test ./cart/", True),
        ("cargo test", "cargo test -p cart", True),
        ("pytest tests/test_b.py", "pytest", False),
        ("npm run build", "npm run test", False),
        ("git push", "git push --force", False),
        ("pytest -k cart", "pytest", False),
        ("pytest --collect-only", "pytest", False),
        ("pytest tests/unit", "pytest tests/unit_slow", False),
        ("pytest | grep cart", "pytest", False),
        ("cd web && npm test", "cd api && npm test", False),
    ],
)
def test_which_pass_proves_a_failure_cured(passed, command, is_settled):
    assert settles(passed, failed(command)) == is_settled


def test_only_the_edits_that_touch_the_error_are_the_fix():
    fix = changed("feed.py\n+ entry.get('published')")
    assert fix_in(failed("pytest"), [changed("site.css\n+ a {}"), fix, ran("mkdir out")], "pytest") == [fix]


@pytest.mark.parametrize(
    "command, output, cure",
    [
        ("git push", "error: failed to push some refs to 'origin'", "git pull --rebase"),
        ("pytest", "ConnectionRefusedError: [Errno 111] Connection refused", "docker compose up -d db"),
        ("npm run lint", "× Formatter would have printed the following content:", "npm run lint:fix"),
        ("npm test", "Error: Cannot find module 'left-pad'", "npm install"),
    ],
)
def test_a_command_can_be_the_fix(command, output, cure):
    assert fix_in(failed(command, output), [ran(cure)], command) == [ran(cure)]


@pytest.mark.parametrize(
    "failure, work, passed",
    [
        (failed("pytest"), [], "pytest"),
        (failed("pytest"), [changed("site.css\n+ a {}")], "pytest"),
        (failed("pytest"), [ran("rm -rf out")], "pytest"),
        (failed("pytest"), [], "sed -i s/a/b/ feed.py; pytest"),
        (failed("git commit -m a", "error: hook said no"), [], "HUSKY=0 git commit -m a"),
        (failed("git commit -m a", "error: queue is full"), [ran("npm run lint:fix")], "git commit -m a"),
    ],
)
def test_what_is_not_tied_to_the_error_is_no_fix(failure, work, passed):
    assert fix_in(failure, work, passed) is None
