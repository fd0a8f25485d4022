import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.shell_syntax import on_one_line

COMMIT = 'git commit -m "$(cat <<\'EOF\'\nDon\'t "fix" it (yet\n\npytest\nEOF\n)"'
SPLITS = {
    "a && b || c; d | e & f": ["a", "b", "c", "d", "e", "f"],
    "echo 'a; b' \"c && d\" e\\;f ';'": ["echo,a; b,c && d,e;f,;"],
    "cat > run.sh <<'EOF'\npytest\nEOF\nchmod +x run.sh": ["cat", "chmod,+x,run.sh"],
    "cat <<-A <<B | wc\n\tone\n\tA\ntwo\nB\nls": ["cat", "wc", "ls"],
    "cat <<EOF\npytest": ["cat"],
    "grep a <<< 'b c'\nls": ["grep,a", "ls"],
    'echo "$(echo "a;b" | tr a b)" `a; b` <(c; d); ls': ['echo,$(echo "a;b" | tr a b),`a; b`,<(c; d)', "ls"],
    "echo $((1 << 2))\nls": ["echo,$((1 << 2))", "ls"],
    "make 2>&1 >log <in -j 2 &>/dev/null": ["make,-j,2"],
    "# don't\nls a#b \\\n  c # and; more": ["ls,a#b,c"],
    "(cd api && make); { ls; }": ["cd,api", "make", "ls"],
    "if make; then ls; fi": ["make", "ls"],
    "A='b c' sudo -u web timeout 60 uv run --extra dev python3.12 -m pytest -q": ["pytest,-q"],
    "./node_modules/.bin/jest; npx -y tsc": ["jest", "tsc"],
    "bash -lc 'cd api && pytest'": ["cd,api", "pytest"],
    "echo 'never closed": ["echo,never,closed"],
}


@pytest.mark.parametrize("line", SPLITS)
def test_a_line_is_split_as_a_shell_would(line):
    assert [",".join(words) for words in shell.stages(line)] == SPLITS[line]


@pytest.mark.parametrize("line", SPLITS)
def test_a_line_has_the_same_commands_on_one_line(line):
    assert shell.stages(on_one_line(line)) == shell.stages(line)


def test_a_commit_message_stays_one_word():
    assert (
        on_one_line(f"{COMMIT} &&\n  git push")
        == """git commit -m 'Don"t "fix" it (yet pytest' && git push"""
    )


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"'\"`\\()<>|&;#\n =", "$(", "<<", "EOF", "sudo", "sh -c", "make"])))
def test_any_text_is_read_and_fits_one_line(pieces):
    line = "".join(pieces)
    assert all(shell.stages(line))
    assert "\n" not in on_one_line(line)


def test_deep_nesting_is_read():
    assert len(shell.stages("echo " + '"$(' * 5000)) == 1


CHECKS = """pytest|npm test|pnpm --filter web run test:unit|go vet ./...|cargo clippy|make|make -C api check
    |./gradlew assembleDebug|mvn -q verify|dotnet build|bundle exec rspec|python manage.py test|mix test
    |sh scripts/run_tests.sh|docker compose exec web pytest|npx tsc --noEmit|just lint|swift build
    |node --test cart.test.js"""
OTHERS = """npm install jest|pip install pytest|rm -rf build|git checkout test|gh pr checks 7|grep -r test .
    |pytest --version|pnpm --filter e2e dev|node build/index.js|python report.py test|echo pytest|cd tests
    |node /tmp/test-idea.js|make deploy|test -f a|docker exec test-db psql|npm ci|docker compose up --build"""


@pytest.mark.parametrize("line", CHECKS.split("|"))
def test_a_check_is_known(line):
    assert shell.is_check(line)


@pytest.mark.parametrize("line", [*OTHERS.split("|"), COMMIT])
def test_other_commands_are_no_checks(line):
    assert not shell.is_check(line)


def test_a_commit_is_known():
    commits = [COMMIT, "git add . && git -C api -c a=b commit -am x", "wrap git commit --amend"]
    others = ["echo git commit", "git log --grep commit", "git commit --dry-run", "cat <<E\ngit commit\nE"]
    assert [line for line in commits + others if shell.makes_commit(line)] == commits


def test_what_hides_a_status():
    hiding = ["make | tail", "make; echo done", "make || true", "make &"]
    showing = [
        "make",
        "cd a; make",
        "make && ls",
        "pytest -k 'a|b'",
        "set -o pipefail; make | tail",
        "ls | wc",
    ]
    assert [line for line in hiding + showing if shell.hides_its_status(line)] == hiding
