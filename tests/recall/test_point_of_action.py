import json
import re

import pytest
from support.machine import DATA, code


def test_a_note_is_shown_once_when_its_file_is_read_or_edited(project):
    project.remember("Totals stay in cents", "--kind", "decision", "--file", "shop/cart.py")
    project.remember("Never import the ORM in `tax.py`.", "--kind", "anti_pattern")
    project.remember("Everything here is generated", "--file", "api")
    project.remember("Some day, rewrite cart.py", "--kind", "plan")
    session = project.session()
    assert session.read("other/cart.py").context == "" and session.read("shop/syntax.py").context == ""
    context = session.read("shop/cart.py").context
    assert "stay in cents" in context and "Some day" not in context and len(context) <= 800
    assert session.write("shop/cart.py", code("total")).context == ""
    assert "Never import the ORM" in session.write("shop/tax.py", code("tax")).context
    assert "generated" in session.read("api/v1/client.py").context
    assert "stay in cents" in project.session().succeed("sed -n 1,9p shop/cart.py").context


@pytest.mark.slow
@pytest.mark.parametrize(
    "note, named, unnamed",
    [
        ("Never run `git push --force` on main", "git push origin main --force", "git push origin main"),
        ("Don't use npm install, we use pnpm", "cd web && npm install left-pad", "npm test"),
        ("npm run deploy goes straight to production", "npm run deploy", "npm run test"),
        ("`terraform` needs the VPN", "terraform plan | tail", "cat terraform"),
        ("Back up before manage.py migrate.", "python3 manage.py migrate", "python3 manage.py shell"),
    ],
)
def test_a_note_is_shown_for_the_command_that_it_names(project, note, named, unnamed):
    project.remember(note, "--kind", "anti_pattern")
    session = project.session()
    assert session.succeed(unnamed).context == ""
    assert note in session.succeed(named).context


def test_of_a_long_note_only_what_concerns_the_file_or_command_is_shown(project):
    filler = "\n".join(f"- Host {number} is reached through the git remote helper" for number in range(20))
    project.remember(f"Staging\n{filler}\n- A tag starts `deploy.yml`\n- Run `make seed` after a reset")
    assert "> Staging\n> - A tag starts `deploy.yml`\n<" in project.session().read("ci/deploy.yml").context
    assert "> Staging\n> - Run `make seed` after a reset\n<" in project.session().succeed("make seed").context
    assert project.session().succeed("git remote -v").context == ""


def test_a_superseded_note_is_not_shown(project):
    project.remember("cart.py now uses cents", "--supersedes", project.remember("cart.py uses floats"))
    context = project.session().read("cart.py").context
    assert "cents" in context and "floats" not in context


def test_findings_are_kept_with_the_turn(project):
    session = project.session()
    session.prompt("Look into rate limits")
    results = [
        {"content": [{"title": "Limits", "url": "https://docs.example/limits"}]},
        "The gateway allows 40 a second.",
    ]
    session.tool("WebSearch", {"query": "gateway rate limit"}, {"results": results})
    for name in ("subagent-stop", "post-tool-use-agent", "subagent-stop-compaction"):
        payload = json.loads((DATA / f"claude/{name}.json").read_text())
        session.event(
            payload["hook_event_name"],
            **{key: payload[key] for key in payload if re.match("tool_|agent_type|last_", key)},
        )
    (text,) = project.texts()
    assert "40 a second" in text and "https://docs.example/limits" in text
    assert text.count("There is cart.py and src.") == 1 and "Scripted summary" not in text


def test_a_note_that_the_agent_writes_for_itself_is_taken_in_once(project):
    folder = project.machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    project.session().write(str(folder / "memory/queue.md"), "---\ndescription: The queue\n---\nWe use SQS.")
    assert project.texts() == ["The queue\nWe use SQS."]
    project.cli("import")
    assert project.texts() == ["The queue\nWe use SQS."]


@pytest.mark.slow
@pytest.mark.parametrize("echo", ["{context}", "From memory:\n{inside}", "As noted before: {rule}."])
def test_ten_rounds_of_inject_answer_and_capture_multiply_nothing(project, echo):
    rule = "Invoice numbers are allocated per tenant from a gapless sequence"
    project.remember(rule, "--kind", "decision")
    for _ in range(10):
        session = project.session()
        context = session.start().context + session.prompt("What did we decide on invoice numbers?").context
        assert context.count(rule) == 1
        inside = "\n".join(context.splitlines()[1:-1])
        session.stop(echo.format(context=context, inside=inside, rule=rule))
    assert project.cli("export").stdout.count(rule) == 1
    assert len(project.json("search", "invoice numbers")) == 1


def test_a_fix_that_cannot_show_its_edit_is_not_offered(project):
    text = "Failed: pytest\n  ! KeyError: 'voucher'\nChanged: shop.py\nPassed: pytest"
    project.load({"id": "bare", "kind": "solution", "text": text})
    assert project.session().fail("pytest", "shop.py:3: in pay\nKeyError: 'voucher'").context == ""
