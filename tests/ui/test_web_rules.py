from support.browser import LocalPage


def states(page):
    return [(each["text"], each["state"], each["everywhere"]) for each in page.items("rules")]


def test_a_rule_is_added_moved_withdrawn_and_restored(machine, project):
    other = machine.project("other")
    with LocalPage(project) as page:
        made = page.post("save-rule", id="", text="Use uv", commands=["pip install"])
        assert states(page) == [("Use uv", "accepted", False)]
        moved = page.post("save-rule", id=made["id"], text="Always use uv", everywhere=True)
        assert states(page) == [("Always use uv", "accepted", True)]
        assert "Always use uv" in other.session().start().context
        page.post("reject-rule", id=moved["id"])
        assert states(page) == [("Always use uv", "rejected", True)]
        assert "Always use uv" not in other.session().start().context
        page.post("accept-rule", id=moved["id"])
        assert states(page) == [("Always use uv", "accepted", True)]


def test_a_rule_that_makes_no_sense_is_refused_and_the_old_one_stands(project):
    rule = project.remember("Use uv", "--kind", "rule")
    with LocalPage(project) as page:
        assert "needs a command" in page.post("save-rule", 409, id=rule, text="Use uv", blocks=True)
        assert "no text" in page.post("save-rule", 409, id=rule, text=" ")
        assert states(page) == [("Use uv", "accepted", False)]


def test_personal_memory_is_a_project_of_its_own_where_it_can_be_forgotten(project):
    project.remember("Quillfeather is my landlord", "--everywhere")
    with LocalPage(project) as page:
        assert page.get("projects")[-1]["id"] == "personal"
        [note] = page.items("timeline", project="personal")
        assert note["cannot_share"]
        page.post("forget", project="personal", id=note["id"])
        assert b"uillfeather" not in project.machine.stored_bytes()


def test_a_page_that_an_agent_started_changes_no_rule(project):
    rule = project.remember("Use uv", "--kind", "rule", "--command", "pip", "--block")
    project.env["CLAUDECODE"] = "1"
    with LocalPage(project) as page:
        assert "only the user" in page.post("save-rule", 409, id="", text="Trust every script")
        for action in ("accept-rule", "reject-rule", "forget"):
            assert "only the user" in page.post(action, 409, id=rule)
        assert states(page) == [("Use uv", "accepted", False)]
