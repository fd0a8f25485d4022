import json

import pytest
from support.machine import DATA, code

MISSING = json.loads((DATA / "errors.json").read_text(encoding="utf-8"))["pytest import"]


def solve(session):
    session.prompt("Get the suite running")
    session.fail("pytest -q", MISSING["first"])
    session.succeed("cat requirements.txt")
    session.write("requirements.txt", "yamlx==2\n")
    session.succeed("pip install -r requirements.txt", "secret-free output")
    session.succeed("pytest -q", "3 passed")
    session.stop()


def test_a_fix_is_kept_and_comes_back_on_the_very_failure(project):
    solve(project.session())
    (text,) = project.texts("solution")
    assert text == (
        "Failed: pytest -q\n  ! ModuleNotFoundError: No module named 'yamlx'\n"
        "Changed: requirements.txt\n  + yamlx==2\nRan: pip install -r requirements.txt\nPassed: pytest -q"
    )
    session = project.session()
    session.start()
    assert session.fail("pytest tests/other", MISSING["other"]).context == ""
    context = session.fail("python app.py", MISSING["again"]).context
    assert "+ yamlx==2" in context and "Ran: pip install" in context and len(context) <= 800
    assert session.fail("python app.py", MISSING["again"]).context == ""


@pytest.mark.slow
def test_the_same_fix_made_again_is_one_memory_and_survives_an_export(machine, project):
    for _ in range(2):
        solve(project.session())
        (project.root / "requirements.txt").unlink()
    assert len(project.memories("solution")) == 1
    other = machine.project("other")
    other.cli("import", "-", stdin=project.cli("export").stdout)
    assert "yamlx==2" in other.session().fail("pytest", MISSING["again"]).context


@pytest.mark.parametrize(
    "output, between", [(MISSING["first"], "git status && ls"), ("", "pip install yamlx")]
)
def test_a_pass_with_nothing_changed_or_no_error_to_know_makes_nothing(project, output, between):
    session = project.session()
    session.prompt("Get the suite running")
    session.fail("pytest", output)
    session.succeed(between)
    session.succeed("pytest")
    session.stop()
    assert project.memories("solution") == [] and "Still failing" not in project.cli("brief").stdout


def test_a_fix_may_span_turns_and_a_pipe_hides_no_failure(project):
    session = project.session()
    session.prompt("Run the tests")
    session.succeed("pytest 2>&1 | tail -20", MISSING["first"])
    session.write("useless.py", code("useless"))
    session.succeed("pytest 2>&1 | tail -20", MISSING["first"])
    session.stop("It still fails.")
    assert project.memories("solution") == []
    session.prompt("Install it, then")
    session.succeed("pip install yamlx && pytest | tail", "3 passed")
    (text,) = project.texts("solution")
    assert text.endswith("Passed: pip install yamlx && pytest | tail") and "useless" not in text


def test_a_written_solution_that_quotes_the_error_is_found_too(project):
    project.remember(
        "ModuleNotFoundError: No module named 'yamlx'\nActivate the venv first.", "--kind", "solution"
    )
    assert "Activate the venv" in project.session().fail("pytest", MISSING["first"]).context


def test_a_solution_is_uploaded_only_with_whole_turns(project, server):
    solve(project.connect(server).session())
    project.cli("sync", "--all")
    assert server.contents("pytest") == []


def test_a_variable_can_be_the_fix_and_a_readme_cannot(project):
    session = project.session()
    session.prompt("Get it running")
    session.fail("curl localhost:3000/health", "curl: (7) Failed to connect to localhost: Connection refused")
    session.write("README.md", "# Shop\n")
    session.succeed("curl localhost:3000/health")
    session.fail("pytest", "ModuleNotFoundError: No module named 'shop'")
    session.succeed("PYTHONPATH=. pytest")
    (solution,) = project.texts("solution")
    assert solution.endswith("Passed: PYTHONPATH=. pytest")


def test_a_commonplace_error_calls_up_only_a_fix_to_a_file_that_it_names(project):
    error = "TypeError: Cannot read properties of undefined (reading 'length')\n    at size ({}:3:9)"
    session = project.session()
    session.fail("npm test", error.format("cart.js"))
    session.write("cart.js", "const items = []\n")
    session.succeed("npm test")
    assert project.session().fail("npm test", error.format("invoice.js")).context == ""
    assert "const items" in project.session().fail("npm test", error.format("cart.js")).context


def test_a_log_that_a_piped_program_prints_is_not_its_own_failure(project):
    session = project.session()
    session.prompt("Look through last night's logs")
    session.succeed("python3 parse_logs.py | head", "error: disk full (3 times)")
    session.succeed("cargo build 2>&1 | tail", "error: linker `cc` not found")
    (text,) = project.texts()
    assert "disk full" not in text and "Failed: cargo build" in text


def test_a_corrected_command_is_the_fix_and_shows_its_error(project):
    error = "error: unrecognized subcommand 'npm'"
    session = project.session()
    session.fail("wrap npm test", error)
    session.write("header.css", code("header"))
    session.succeed("npm test")
    assert session.fail("wrap npm test", error).context == ""
    context = project.session().fail("wrap npm test | tail", error).context
    assert f"> Failed: wrap npm test\n>   ! {error}\n> Passed: npm test\n" in context


def test_a_long_fix_still_shows_its_error_within_the_budget(project):
    error = "error TS2304: Cannot find name 'checkout'."
    output = "\n".join(f"{name}.ts(1,1): {error}" for name in "abcd")
    session = project.session()
    session.fail("tsc", output)
    for name in "abcd":
        session.write(f"{name}.ts", "import { checkout } from './checkout'\n" + "let a\n" * 80)
    session.succeed("tsc")
    context = project.session().fail("tsc", output).context
    assert error in context
    assert len(context) <= 800
    assert project.session().fail("tsc", f"other.ts(1,1): {error}").context == ""


def test_a_stored_solution_that_is_not_tied_to_its_error_is_not_offered(project):
    for error, line in (("currency", "color: red"), ("voucher", "row.get('voucher')")):
        text = f"Failed: pytest\n  ! KeyError: '{error}'\nChanged: shop.py\n  + {line}\nPassed: pytest"
        project.cli("import", "-", stdin=json.dumps({"id": error, "kind": "solution", "text": text}))
    assert project.session().fail("pytest", "KeyError: 'currency'").context == ""
    assert "color" in project.session().fail("pytest", "shop.py:3: in pay\nKeyError: 'currency'").context
    assert "row.get" in project.session().fail("pytest", "KeyError: 'voucher'").context
