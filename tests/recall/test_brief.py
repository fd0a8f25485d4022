from support.machine import code


def test_the_brief_opens_with_where_a_killed_session_stopped(project):
    project.commit("Start")
    project.remember("Money is kept in cents", "--kind", "decision")
    project.session().turn("Rename the footer links", "They are renamed.")
    session = project.session()
    session.turn("Add vouchers to the checkout page", "Here is a plan.")
    session.turn(
        "No, never stack two vouchers. The rest is fine.", "Understood.", {"vouchers.py": code("apply")}
    )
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
        "Add vouchers to the checkout page",
        "Now wire the vouchers into the cart",
        "The user also said: No, never stack two vouchers.",
        "Files touched: cart.py, vouchers.py",
        "Still failing: pytest -q\n>   KeyError: 'voucher'",
        "Open tasks: Write the migration\n",
        "Money is kept in cents",
        "Fix the footer",
        "Rename the footer links",
    ]
    positions = [brief.index(each) for each in expected]
    assert positions == sorted(positions) and len(brief) <= 3000
    assert not any(
        each in brief for each in ("Still failing: ruff", "Add the field", "Update the docs", "> Start")
    )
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
    ours.stop("Wired.")
    assert "Vouchers are half wired in." in project.session().start().context


def test_a_resumed_session_is_not_told_its_own_work(project):
    session = project.session()
    session.turn("Add vouchers to the checkout", "They are added.")
    assert session.start("resume").context == ""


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


def test_a_passing_question_does_not_take_the_place_of_work_left_half_done(project):
    killed = project.session()
    killed.prompt("Migrate the orders table to UUID keys.")
    killed.fail("pytest migrations", "ValueError: duplicate key in orders")
    project.session().turn("What is the git command to list tags?", "It is `git tag`, with no argument.")
    told = project.session().start().context
    assert told.index("Still failing: pytest") < told.index("Recent work") < told.index("git tag")

    project.cli("handoff", "Orders are next.")
    for _ in range(2):
        project.session().turn("What is the capital of Peru?", "The capital of Peru is Lima.")
    told = project.session().start().context
    assert told.index("Orders are next.") < told.index("Migrate the orders")


def test_rules_come_before_older_turns_and_the_brief_says_when_there_are_more(project):
    rules = [
        {"text": f"Rule {number} stands", "kind": "decision", "created_at": 10**9 + number}
        for number in range(4)
    ]
    project.load(*rules, rules[-1] | {"id": "twin"})
    for name in ("footer", "header"):
        project.session().turn(f"Add the {name} now", files={f"{name}.py": code(name)})
    told = project.session().start().context
    assert told.count(" stands") == 4 and "--kind rules" not in told
    project.remember("Never migrate production", "--kind", "anti-pattern")
    assert "cogniz-hooks list --kind rules" in project.session().start().context
    assert len(project.json("list", "--kind", "rules")) == 6


def test_recent_work_is_told_without_its_tracebacks_and_probes(project):
    session = project.session()
    session.prompt("Fix the import")
    session.fail("ls tests/", "ls: cannot access 'tests/': No such file or directory")
    session.fail("pytest", "Traceback (most recent call last):\n  ^^^^^\nImportError: no rates")
    session.stop("The module was missing.")
    project.session().turn("Add the footer", files={"footer.py": code("footer")})
    told = project.session().start().context.partition("Recent work")[2]
    assert "ImportError: no rates" in told and "^^^" not in told and "ls tests" not in told
