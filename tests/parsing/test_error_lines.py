"""tests/data/errors.json is real output: an error, the same one elsewhere, and a different one."""

import json

import pytest
from support.machine import DATA

from cogniz_hooks.parsing.error_lines import error_key, error_lines, reports_failure, telling_part

ERRORS = json.loads((DATA / "errors.json").read_text(encoding="utf-8"))
LOGS = "error: queue is full\nERROR app: 3 failed, retrying\nTraceback (most recent call last):\n"
PASSES = [
    " 90 pass\n 0 fail\nRan 90 tests across 9 files.",
    "===== 3 passed, 1 xfailed in 0.10s =====",
    "Tests:       4 passed, 4 total",
    "ok  \texample.com/shop\t0.3s",
    "test result: ok. 12 passed; 0 failed; 0 ignored",
    "Ran 3 tests in 0.1s\n\nOK",
    "12 examples, 0 failures",
    "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0",
    "Passed!  - Failed:     0, Passed:     7, Skipped:     0",
]
FAILURES = [
    " 89 pass\n 1 fail",
    "\x1b[31m1 failed\x1b[0m, 2 passed in 0.10s",
    "Tests:       1 failed, 3 passed, 4 total",
    "  1 failed\n  13 passed (43.1s)",
    "FAIL\texample.com/cart\t0.3s\nok  \texample.com/shop\t0.3s",
    "test result: FAILED. 11 passed; 1 failed; 0 ignored",
    "FAILED (failures=1)",
    "12 examples, 2 failures",
    "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0",
    "cart.go:12:3: undefined: total",
    "✖ 3 problems (2 errors, 1 warning)",
    "make: *** [all] Error 2",
    "[lint:go] 0 issues.\n[lint:mod] ERROR task failed",
    "1 file would be reformatted",
]


def keys(output):
    return set(map(error_key, error_lines(f"Exit code 1\n{output}")))


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_is_known_again(name):
    assert keys(ERRORS[name]["first"]) == keys(ERRORS[name]["again"]) != set()


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_is_known_from_every_other(name):
    others = [ERRORS[name]["other"], *(each["first"] for tool, each in ERRORS.items() if tool != name)]
    assert not any(keys(ERRORS[name]["first"]) & keys(output) for output in others)


@pytest.mark.parametrize(
    "output", ["", "Error", "AssertionError", "3 failed, 9 passed in 2s", "make: *** [all] Error 2"]
)
def test_output_that_names_no_cause_has_no_key(output):
    assert keys(output) == set()


@pytest.mark.parametrize("verdict", PASSES)
def test_a_verdict_outweighs_logged_errors(verdict):
    assert not reports_failure("make test | tail", LOGS + verdict)


@pytest.mark.parametrize("output", FAILURES)
def test_a_failure_is_read_from_the_output(output):
    assert reports_failure("make test | tail", output)


def test_a_long_output_keeps_its_files_and_its_verdict():
    noise = "working\n" * 200
    output = f"{noise}cart.go:12:3: undefined: total\n{noise}FAIL\n{noise}"
    assert telling_part(output, 300) == "cart.go:12:3: undefined: total\nFAIL"
