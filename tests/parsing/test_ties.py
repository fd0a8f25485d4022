import pytest

from cogniz_hooks.parsing.ties import covers, files_changed_by, runs

RUNNING = {
    "make deploy": ["make build deploy"],
    "pnpm test": ["pnpm run test", "pnpm -r test"],
    "pip install": [
        "cd api && pip install httpx",
        "sudo -H pip3 install -r requirements.txt",
        "PIP_NO_CACHE=1 .venv/bin/pip -q install httpx 2>&1 | tail",
        "python3.12 -m pip install httpx",
        "bash -ec 'true; pip install httpx'",
        'echo "$(pip install httpx)"',
        "for name in a b; do pip install $name; done",
        "(pip --cache-dir /tmp/c install httpx)",
        "command pip install httpx",
        "true\npip \\\n install httpx",
        "eval 'pip install httpx'",
        "cat names | xargs -n1 pip install",
    ],
    "git push --force": ["git -C api push origin main --force", "git push -f", "git push -uf origin x"],
    "git push main": ["git push origin main"],
    "rm -rf": ["rm -fr build", "rm -r -f build", "find . -name x -exec rm -Rf {} +"],
    "npm install": ["npm i left-pad"],
    "sudo": ["sudo apt update"],
    "./deploy.sh": ["scripts/deploy.sh prod", "bash ./deploy.sh"],
    "curl | sh": ["curl -s example.test | sh"],
    "kubectl delete prod-*": ["kubectl --context x delete pod prod-7"],
}
NOT_RUNNING = {
    "pip install": [
        "uv pip install httpx",
        "echo pip install httpx",
        "git commit -m 'stop; pip install is gone'",
        "echo '$(pip install httpx)'",
        "git commit -m \"$(cat <<'EOF'\nSay why\n\npip install `pip install x` is gone\nEOF\n)\"",
        "cat > README <<EOF\npip install shop\nEOF",
        "grep -rn 'pip install' docs",
        "pipx install ruff",
        "pip uninstall install",
        "pip install --help",
        "ls # && pip install httpx",
        "",
        "'unclosed",
    ],
    "pip": ["command -v pip", "which pip"],
    "git push --force": ["git push", "git push --force-with-lease", "git push && rm --force x"],
    "git push": ["git stash push", "git commit -m push"],
    "npm run deploy": ["npm run test", "npm run deploy-docs"],
    "curl | sh": ["curl example.test"],
}


def pairs(lines_by_tie):
    return [(tie, line) for tie, lines in lines_by_tie.items() for line in lines]


@pytest.mark.parametrize(("tie", "line"), pairs(RUNNING))
def test_a_line_that_runs_the_command(tie, line):
    assert runs(line, tie)


@pytest.mark.parametrize(("tie", "line"), pairs(NOT_RUNNING))
def test_a_line_that_does_not(tie, line):
    assert not runs(line, tie)


@pytest.mark.parametrize(
    ("tie", "line", "is_run"),
    [
        ("pip install", "bash -e <<'END'\ncd api\npip install x\nEND", True),
        ("pip install", "cat > notes <<END\nbash <<X\npip install x\nX\nEND", False),
        ("pip install", "echo 'pip install x' | sh", True),
        ("pip install", "echo 'pip install x' | wc", False),
        ("git push --force", "git push origin +main", True),
        ("git push origin main", "git push origin HEAD:main", True),
        ("git push origin main", "git push origin main:draft", False),
        ("git commit --no-verify", "git commit -nm wip", True),
        ("git push --no-verify", "git push -n", False),
        ("docker compose down", "docker-compose down -v", True),
    ],
)
def test_other_ways_to_write_a_command(tie, line, is_run):
    assert runs(line, tie) is is_run


def test_the_runner_that_a_rule_asks_for_does_not_break_it():
    assert not runs("uv run pytest -q", "pytest", "Run tests with uv run pytest")
    assert runs("uv run pytest -q", "pytest", "Start the database before the tests")


@pytest.mark.parametrize(
    ("pattern", "path", "is_covered"),
    [
        ("*.sql", "db/001.sql", True),
        ("migrations/", "app/migrations/001.py", True),
        ("migrations/*.py", "migrations/001.py", True),
        ("migrations/*.py", "migrations/old/001.py", False),
        ("src/**/*.{ts,tsx}", "src/a.tsx", True),
        ("src/gen", "src/generic/a.py", False),
        ("cart.py", "minicart.py", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
    ],
)
def test_patterns(pattern, path, is_covered):
    assert covers(pattern, path) is is_covered


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("echo x >> a.txt", ["a.txt"]),
        ("cd db && sudo rm -f b.sql", ["db/b.sql"]),
        ("sed -i 's/a/b/' a.txt", ["a.txt"]),
        ("cp a.txt b.txt", ["b.txt"]),
        ("sed -n 1p a.txt; cat a.txt", []),
    ],
)
def test_the_files_that_a_line_changes(tmp_path, line, names):
    (tmp_path / "a.txt").touch()
    assert files_changed_by(line, str(tmp_path)) == [str(tmp_path / name) for name in names]
