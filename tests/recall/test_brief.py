import sqlite3
from contextlib import closing

import pytest
from support.machine import code


@pytest.mark.slow
def test_the_brief_opens_with_where_a_killed_session_stopped(project):
    project.commit("Start")
    project.remember("Money is kept in cents", "--kind", "decision")
    project.session().turn("Rename the footer links", "They are renamed.")
    session = project.session()
    session.turn("Add vouchers to the checkout page", "Here is a plan.")
    session.turn("No, never stack two vouchers. The rest is fine.", "Understood.", {"cart.py": code("apply")})
    session.prompt("Now wire the vouchers into the cart")
    for number, subject in enumerate(["Add the field", "Write the migration", "Update the docs"]):
        session.event("TaskCreated", task_id=str(number), task_subject=subject)
    session.event("TaskCompleted", task_id="0", task_subject="Add the field")
    session.tool("TaskUpdate", {"taskId": "2", "status": "deleted"})
    session.write("cart.py", code("total"))
    session.fail("ruff check", "error: unused import")
    session.fail("pytest -q", "E   KeyError: 'voucher'")
    session.succeed("ruff check")
    project.commit("Fix the footer")

    brief = project.session().start().context
    expected = [
        "Where work stopped on main:",
        "not finished",
        "Asked: Add vouchers to the checkout page",
        "The user also said: No, never stack two vouchers.",
        "Last asked: Now wire the vouchers into the cart",
        "Changed: cart.py",
        "Still failing: pytest -q\n>   KeyError: 'voucher'",
        "Open tasks: Write the migration\n",
        "Money is kept in cents",
        "Fix the footer",
    ]
    positions = [brief.index(each) for each in expected]
    assert positions == sorted(positions)
    assert len(brief) <= 1100
    for noise in ("Still failing: ruff", "Add the field", "Update the docs", "> Start", "footer links"):
        assert noise not in brief
    assert project.cli("brief").stdout == brief + "\n"


def test_a_request_with_no_work_yet_is_handed_over(project):
    project.session().prompt("Migrate the invoices table to UUID keys")
    assert "Migrate the invoices table" in project.session().start().context


def test_a_written_handoff_leads_on_its_branch_only(project):
    project.commit("Start")
    project.session().turn("Add vouchers to the checkout", "Half done.")
    project.cli("handoff", "Next: the voucher migration")
    brief = project.cli("brief").stdout
    assert brief.index("Next: the voucher migration") < brief.index("Half done.")
    project.git("switch", "-qc", "other")
    assert "voucher migration" not in project.cli("brief").stdout


def test_after_compaction_a_session_gets_its_own_state_and_its_summary_is_kept(project):
    ours, beside = project.session(), project.session()
    ours.prompt("Add vouchers to the checkout")
    ours.write("vouchers.py", code("apply"))
    beside.turn("Translate the footer into Welsh", "It is translated.", {"footer.py": code("footer")})
    brief = ours.start("compact").context
    assert "Add vouchers" in brief and "Welsh" not in brief
    for summary in ("First summary.", "Vouchers are half wired in."):
        ours.event("PostCompact", compact_summary=f"<analysis>notes</analysis>\n<summary>{summary}</summary>")
    assert project.texts("handoff") == ["Vouchers are half wired in."]


def test_a_resumed_session_is_not_told_its_own_work(project):
    session = project.session()
    session.turn("Add vouchers to the checkout", "They are added.")
    assert session.start("resume").context == ""


@pytest.mark.slow
def test_four_worktrees_share_lessons_and_keep_their_task_state_apart(project):
    project.commit("Start")
    trees = {}
    for name, how in [
        ("alpha", "-balpha"),
        ("bravo", "-bbravo"),
        ("gamma", "--detach"),
        ("delta", "--detach"),
    ]:
        project.git("worktree", "add", "-q", how, f"../{name}")
        trees[name] = project.at(project.root.with_name(name))
        session = trees[name].session()
        session.turn(f"Begin on task-{name} today", f"Begun task-{name}.")
        session.prompt(f"Finish task-{name} as well")
        session.write(f"task-{name}.py", code(name))
    trees["alpha"].remember("Money is kept in cents", "--kind", "decision")
    for name, tree in trees.items():
        brief = tree.session().start().context
        assert "kept in cents" in brief and [other for other in trees if f"task-{other}" in brief] == [name]


@pytest.mark.slow
def test_a_folder_of_repositories_files_each_edit_under_its_own(machine):
    folder = machine.project("work", git=False)
    api, web = machine.project("work/api"), machine.project("work/web")
    session = folder.session()
    session.prompt("Rename the endpoint everywhere")
    for name in ("api/routes.py", "web/client.py", "api/tests.py", "notes.md"):
        session.write(name, code("renamed"))
    session.stop("Renamed in both.")
    for project, files in ((api, ["routes.py", "tests.py"]), (web, ["client.py"]), (folder, ["notes.md"])):
        (memory,) = project.memories()
        assert memory["files"] == files
        assert memory["text"].startswith("Asked: Rename the") and memory["text"].endswith("Renamed in both.")


@pytest.mark.slow
def test_a_passing_question_does_not_take_the_place_of_work_left_half_done(project):
    killed = project.session()
    killed.prompt("Migrate the orders table to UUID keys.")
    killed.fail("pytest migrations", "ValueError: duplicate key in orders")
    project.session().turn("What is the git command to list tags?", "It is `git tag`, with no argument.")
    told = project.session().start().context
    assert "Still failing: pytest" in told
    assert "git tag" not in told

    project.cli("handoff", "Orders are next.")
    for _ in range(2):
        project.session().turn("What is the capital of Peru?", "The capital of Peru is Lima.")
    told = project.session().start().context
    assert told.index("Orders are next.") < told.index("Migrate the orders")


@pytest.mark.slow
def test_rules_come_before_older_turns_and_the_brief_says_when_there_are_more(project):
    rules = [
        {"text": f"Rule {number} stands", "kind": "decision", "created_at": 10**9 + number}
        for number in range(4)
    ]
    project.load(*rules, rules[-1] | {"id": "twin"})
    for name in ("footer", "header"):
        project.session().turn(f"Add the {name} now", files={f"{name}.py": code(name)})
    told = project.session().start().context
    assert told.count(" stands") == 4
    assert "--kind rules" not in told
    project.remember("Never migrate production", "--kind", "anti-pattern")
    assert "cogniz-hooks list --kind rules" in project.session().start().context
    assert len(project.json("list", "--kind", "rules")) == 6


def next_brief(project):
    return project.session().start().context


def test_finished_and_committed_work_takes_two_lines(project):
    project.commit("Start")
    session = project.session()
    session.turn(
        "Add a cart total", "The total is in cents.\n\n" + "More detail. " * 80, {"cart.py": code("total")}
    )
    session.prompt("commit this")
    project.commit("Sum the cart in cents")
    session.stop("Committed as 1a2b3c4.")
    brief = next_brief(project)
    assert "· committed\n> Asked: Add a cart total\n> Committed: Sum the cart in cents\n" in brief
    assert "ommit this" not in brief
    assert "1a2b3c4" not in brief
    assert len(brief) <= 400


@pytest.mark.slow
def test_filler_sign_offs_and_pasted_logs_leave_the_task_and_its_next_step_in_place(project):
    project.commit("Start")
    session = project.session()
    session.turn("Fix the typo in the footer", "Fixed.", {"footer.py": code("footer")})
    session.turn("Migrate billing to payment intents", "Started.", {"billing.py": code("pay")})
    answer = "Charges are gone.\n\n## Next steps\n\n- Move refunds to intents"
    session.turn("looks good, carry on", answer, {"refunds.py": code("refund")})
    session.turn("gotta go, see you tomorrow", "Have a good evening, and enjoy the rest of the week!")
    brief = next_brief(project)
    assert "> Asked: Migrate billing to payment intents\n> Answer: Charges are gone.\n" in brief
    assert "> Uncommitted: refunds.py, billing.py, footer.py\n> Next: Move refunds to intents\n" in brief
    for noise in ("carry on", "evening", "typo"):
        assert noise not in brief

    session.turn(
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'id'", "A key is missing."
    )
    assert "> Asked: Migrate billing" in next_brief(project)


@pytest.mark.slow
def test_the_work_is_followed_to_a_new_or_renamed_branch_and_other_branches_get_a_line(project):
    project.commit("Start")
    project.git("switch", "-qc", "vouchers")
    project.session().turn("Add vouchers to the checkout", "Half done.", {"vouchers.py": code("apply")})
    project.commit("Add vouchers")
    project.git("switch", "-q", "main")
    project.session().turn("Migrate billing to payment intents", "Started.", {"billing.py": code("pay")})
    project.git("switch", "-qc", "billing")
    project.session().turn("Move the refunds as well", "Moved.", {"billing.py": code("refund")})
    project.cli("handoff", "Webhooks are next.")
    project.git("branch", "-m", "intents")
    here, _, elsewhere = next_brief(project).partition("Open on other branches:\n")
    assert "Where work stopped on intents:" in here
    assert here.index("Webhooks are next.") < here.index("Asked: Move the refunds")
    assert "on vouchers > Asked: Add vouchers to the checkout\n" in elsewhere

    project.commit("Use intents")
    project.git("merge", "-q", "--squash", "vouchers")
    assert "Open on other branches" not in next_brief(project)


@pytest.mark.slow
def test_scripted_runs_do_not_displace_a_persons_work(project):
    project.session().turn("Migrate billing to payment intents", "Started.", {"billing.py": code("pay")})
    for number in range(2):
        project.session().turn(
            "Regenerate the API client", "Regenerated.", {"client.py": code(f"client_{number}")}
        )
    brief = next_brief(project)
    assert "Migrate billing" in brief
    assert "Regenerate" not in brief


@pytest.mark.slow
@pytest.mark.parametrize("skew", [400 * 86400, -400 * 86400])
def test_a_wrong_clock_does_not_decide_which_work_was_last(project, skew):
    requests = ["Translate the footer into Welsh", "Migrate billing to payment intents"]
    for number, request in enumerate(requests):
        project.session().turn(request, "Started.", {f"part{number}.py": code(f"part_{number}")})
    project.machine.settle()
    # The first was saved under a clock that ran ahead, or the second under one that ran behind.
    with closing(sqlite3.connect(project.store_path())) as db, db:
        shift = (
            "UPDATE memories SET created_at = created_at + ?1, updated_at = updated_at + ?1 WHERE row = ?2"
        )
        db.execute(shift, (skew, 1 if skew > 0 else 2))
    brief = next_brief(project)
    assert "Migrate billing" in brief
    assert "Welsh" not in brief


def test_after_several_commits_old_loose_ends_are_not_claimed(project):
    project.commit("Start")
    killed = project.session()
    killed.prompt("Migrate the orders table to UUID keys.")
    killed.write("orders.py", code("keys"))
    killed.fail("pytest", "E   ValueError: duplicate key\n1 failed")
    for subject in ("Use UUID keys", "Remove duplicate orders", "Index the orders"):
        project.commit(subject)
    brief = next_brief(project)
    assert "Still failing" not in brief
    assert "Index the orders" in brief


@pytest.mark.slow
def test_uncommitted_files_include_those_of_the_session_that_the_task_took_over_from(project):
    project.commit("Start")
    project.session().turn("Add the tax report", files={"report.py": code("report")})
    project.session().turn("Add the VAT rate that the report needs", files={"rates.py": code("rate")})
    assert "Uncommitted: rates.py, report.py" in project.session().start().context

    project.git("add", "rates.py")
    project.git("commit", "-qm", "Add the rate")
    assert "Uncommitted" not in project.session().start().context


def test_a_request_that_begins_with_a_terminal_is_known_by_its_sentence(project):
    terminal = "$ make deploy\nUsername for 'https://git.example': ann\nexit status 1\n\n"
    request = "can we print the server's reason when a deploy fails?"
    project.session().turn(terminal + request, "Printed.", {"deploy.py": code("reason")})
    assert f"> Asked: {request}\n" in next_brief(project)


def test_a_recent_note_is_not_crowded_out_by_captured_turns(project):
    project.remember("The staging database is reset on Mondays")
    project.load(*({"kind": "turn", "text": f"Asked: Step {number}\nAnswer: Done"} for number in range(30)))
    assert "reset on Mondays" in next_brief(project)
