"""What a prompt is told: a quotation when sure, a headline when not, and most often nothing."""

import time

import pytest

NOW = int(time.time())
DAY = 86_400
REPORT = "A customer's coupon discount is a cent off at checkout, because of the rounding"
FILLER = "The structure of the module is as one would expect, and its tests pass. "


def conversation(session, days_ago, *texts, files=()):
    start = NOW - days_ago * DAY
    return [
        {
            "id": f"{session}-{at}",
            "kind": "turn",
            "text": text,
            "session": session,
            "files": list(files),
            "created_at": start + at,
        }
        for at, text in enumerate(texts)
    ]


def told(project, prompt):
    """The lines inside the frame, for a first prompt."""
    return project.session().prompt(prompt).context.splitlines()[2:-1]


def test_a_match_that_only_a_diff_explains_gets_one_line_whose_id_can_be_opened(project):
    text = (
        "Asked: Tidy the billing folder a bit\n"
        "Changed: billing.py\n  + coupon_discount = rounding(checkout.cent)\n"
        "Answer: It is tidy."
    )
    project.load(*conversation("tidy", 30, text))
    session = project.session()
    assert session.prompt(REPORT).context.splitlines()[2:-1] == [
        "Perhaps related:",
        "[tidy-0] turn · 1 month ago · imported > Asked: Tidy the billing folder a bit",
    ]
    assert "coupon_discount" in project.cli("show", "tidy-0").stdout
    assert session.prompt(REPORT).context == ""
    assert "coupon_discount" in session.prompt("What did we do about the coupon discount?").context


def test_a_follow_ups_outcome_stands_under_its_request_and_chores_are_left_out(project):
    project.load(
        *conversation(
            "coupons",
            30,
            "Asked: Coupon discounts are a cent off at checkout\nAnswer: Shall I fix the rounding?",
            "Asked: ok\nChanged: coupons.py\n  + CENT = 0.01\nAnswer: Only the total is rounded now.",
            "Asked: commit and push\nAnswer: Pushed the coupon discount rounding as 1a2b3c4.",
        )
    )
    assert told(project, REPORT)[1:] == [
        "> Asked: Coupon discounts are a cent off at checkout",
        "> Answer: Shall I fix the rounding?",
        "> Changed: coupons.py",
        ">   + CENT = 0.01",
        "> Answer: Only the total is rounded now.",
    ]


def test_a_session_that_only_committed_is_not_recalled(project):
    project.load(*conversation("chore", 3, f"Asked: commit\nAnswer: Committed: {REPORT}."))
    assert told(project, REPORT) == []


def test_a_chore_or_a_bare_slash_command_recalls_nothing(project):
    project.load(
        {"text": "Rebase onto main and fix the conflict, then run /zanzibar-quokka for the changelog"}
    )
    for prompt in ("can you fix the conflict and rebase onto main?", "/zanzibar-quokka"):
        assert told(project, prompt) == []


def test_an_old_commit_whose_code_is_gone_is_not_quoted(project):
    long_ago = {"GIT_AUTHOR_DATE": f"@{NOW - 90 * DAY} +0000"}
    message = f"Fix the rounding of a coupon discount at checkout\n\nIt was a cent off. {FILLER * 2}"
    project.commit(message, {"coupons.py": "def discount(total):\n    return round(total, 2)\n"}, **long_ago)
    project.cli("import")
    assert "> It was a cent off." in "\n".join(told(project, REPORT))
    project.git("rm", "-q", "coupons.py")
    project.commit("Drop it all")
    project.cli("import")
    assert told(project, REPORT) == []
    asked = told(project, "How did we fix the coupon discount rounding?")
    assert [line for line in asked if line.startswith(">")] == []
    assert "Fix the rounding" in asked[1]


def test_a_prompt_that_matches_many_records_alike_gets_none(project):
    words = "coupon discount checkout rounding voucher ledger tenant invoice refund currency basket tariff"
    notes = [{"text": f"{words} part{n} " + " ".join(f"w{n}x{m}" for m in range(12))} for n in range(5)]
    project.load(notes[0])
    assert told(project, words)
    project.load(*notes[1:])
    assert told(project, words) == []


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        ("Webhook delivery gives up after 8 attempts", True),
        (
            "Webhook delivery attempts are drawn on the Grafana dashboard beside queue depth and latency",
            False,
        ),
    ],
)
def test_a_later_record_holds_only_over_one_on_the_same_subject(project, later, holds):
    project.load(
        {"text": "Webhook delivery gives up after 5 attempts", "created_at": NOW - 60 * DAY},
        {"text": later, "created_at": NOW - 30 * DAY},
    )
    lines = told(project, "How many webhook delivery attempts did we allow?")
    assert f"> {later}" in lines
    assert any("this one holds" in line for line in lines) == holds


@pytest.mark.parametrize(
    ("prompt", "is_quoted"),
    [
        ("I get StaleLockError: ledger mutex held by a dead owner", True),
        ("Give the ledger a pidfile reaper with a heartbeat and a lease", False),
    ],
)
def test_a_captured_fix_is_quoted_only_for_its_error(project, prompt, is_quoted):
    text = (
        "Failed: make serve\n  ! StaleLockError: ledger mutex held by a dead owner\n"
        "Changed: reaper.py\n  + pidfile.lease = heartbeat\n"
        "Passed: make serve"
    )
    project.load({"kind": "solution", "text": text})
    context = project.session().prompt(prompt).context
    assert "StaleLockError" in context
    assert ("> Changed: reaper.py" in context) == is_quoted


def test_a_talk_does_not_take_the_label_of_other_work_in_its_session(project):
    earlier = project.session()
    code = "def retry_delay(attempt):\n    return min(2 ** attempt, 60)  # seconds\n"
    earlier.turn("Retry failed payment calls, but never wait more than a minute.", files={"pay.py": code})
    earlier.turn("Should cart totals be floats?", "No. Keep cart totals in integer cents; floats drift.")

    told = project.session().prompt("How did we handle cart totals earlier?").context
    assert "integer cents" in told
    assert "its change is still there" not in told
