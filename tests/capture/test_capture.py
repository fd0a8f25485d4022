import json
import sqlite3
from contextlib import closing

import pytest
from support.machine import CLONE, DATA, code
from support.secret_samples import TOKEN_SAMPLES, private_key_lines


def replay(project, name):
    text = (DATA / "claude" / f"{name}.json").read_text().replace("/home/dev/shop", str(project.root))
    return project.send(json.loads(text))


@pytest.mark.slow
def test_real_payloads_make_one_turn(project):
    names = (
        "session-start-startup user-prompt-submit post-tool-use-write post-tool-use-edit post-tool-use-bash"
    )
    for name in [*names.split(), "post-tool-use-failure-bash", "post-tool-use-failure-read"]:
        replay(project, name)
    reply = replay(project, "stop")
    assert replay(project, "session-end-other") == type(reply)()

    (memory,) = project.memories("turn")
    assert reply.notice == f"cogniz-hooks: saved this turn as {memory['id'][:8]} (1 file)"
    assert (memory["files"], memory["branch"], memory["agent"]) == (["cart.py"], "main", "claude")
    assert memory["audience"] == "me"
    for expected in ("Asked: Add a cart total", "AssertionError: empty cart", "Answer: Added total()"):
        assert expected in memory["text"]


def test_events_delivered_twice_are_stored_once(project):
    for name in ("user-prompt-submit", "post-tool-use-write", "post-tool-use-failure-bash", "stop"):
        replay(project, name)
        replay(project, name)
    (text,) = project.texts("turn")
    assert [text.count(label) for label in ("Asked:", "Changed:", "Failed:", "Answer:")] == [1, 1, 1, 1]


def test_a_turn_is_searchable_before_it_ends_but_a_bare_prompt_is_not(project):
    session = project.session()
    session.prompt("Teach the basket about vouchers")
    assert project.json("search", "vouchers") == []
    session.write("cart.py", code("total"))
    assert len(project.json("search", "vouchers")) == 1


@pytest.mark.parametrize(
    "prompt, answer", [("thanks", "You're welcome!"), ("ok 👍", "Anything else?"), ("", "")]
)
def test_small_talk_is_not_kept(project, prompt, answer):
    assert project.session().turn(prompt, answer).notice == ""
    assert project.memories() == []


@pytest.mark.parametrize(
    "prompt, answer", [("yes", "The limit is 60."), ("好", "重试上限是一分钟"), ("use tabs", "OK")]
)
def test_short_turns_with_content_are_kept(project, prompt, answer):
    project.session().turn(prompt, answer)
    assert project.texts() == [f"Asked: {prompt}\nAnswer: {answer}"]


def test_a_task_notification_is_not_the_users_prompt(project):
    session = project.session()
    session.prompt("<task-notification>\n<result>internal</result>\n</task-notification>")
    session.write("a.py", code("first"))
    session.write("b.py", code("second"))
    session.stop()
    (memory,) = project.memories()
    assert memory["files"] == ["a.py", "b.py"] and "internal" not in memory["text"]


def test_a_short_edit_keeps_its_excerpt(project):
    project.put("conf.py", "retries = 5\n")
    session = project.session()
    session.prompt("Retry less")
    session.edit("conf.py", "5", "3")
    session.stop()
    assert "- retries = 5\n  + retries = 3" in project.texts()[0]


def test_an_edit_under_the_configured_length_keeps_its_file_name_but_no_excerpt(project):
    project.configure(hooks={"auto_save": {"min_content_length": 50}})
    project.session().turn("Set the flag", files={"flag.py": "tiny_marker = 1\n"})
    (memory,) = project.memories()
    assert memory["files"] == ["flag.py"] and "tiny_marker" not in memory["text"]


def test_an_excerpt_is_the_changed_lines_cut_to_the_configured_length(project):
    project.configure(hooks={"auto_save": {"max_content_length": 200}})
    project.put("big.py", "".join(f"kept_{number} = {number}\n" for number in range(300)))
    session = project.session()
    session.edit("big.py", "kept_150 = 150", "\n".join(f"fresh_{number} = 0" for number in range(100)))
    (text,) = project.texts()
    assert "- kept_150 = 150" in text and "+ fresh_0 = 0" in text
    assert "kept_149" not in text and "fresh_99" not in text and len(text) < 260


def test_sealed_turns_never_change_and_later_events_continue_them(project):
    session = project.session()
    session.prompt("Refactor the cart")
    session.write("a.py", code("first"))
    project.cli("sync")
    (sealed,) = project.memories()
    session.write("b.py", code("second"))
    session.write("c.py", code("third"))
    session.stop("Split it in three.")
    continuation, unchanged = project.memories()
    assert unchanged == sealed and continuation["files"] == ["b.py", "c.py"]


@pytest.mark.slow
def test_turns_without_ids_are_told_apart(project):
    session = project.session()
    for name in ("a", "b"):
        session.event("UserPromptSubmit", prompt="continue")
        session.write(f"{name}.py", code(name))
        session.stop()
    assert [memory["files"] for memory in project.memories()] == [["b.py"], ["a.py"]]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["next prompt", "idle", "outside a turn"])
def test_work_without_a_stop_is_sealed_and_uploaded(project, server, how):
    session = project.connect(server).session()
    if how != "outside a turn":
        session.prompt("Interrupted work")
    session.write("a.py", code("interrupted"))
    if how == "next prompt":
        session.prompt("Something else")
    elif how == "idle":
        with closing(sqlite3.connect(project.store_path())) as database, database:
            database.execute("UPDATE memories SET updated_at = updated_at - 7200")
            database.execute("UPDATE remotes SET connected_at = connected_at - 9000")
        project.session().prompt("Another session")
    project.machine.settle()
    assert len(server.contents("def interrupted")) == 1


@pytest.mark.slow
def test_excluded_files_leave_no_trace(project):
    project.configure(hooks={"auto_save": {"exclude_patterns": ["**/private/**"]}})
    project.put(".gitignore", "ignored/\n")
    outside = project.machine.folder / "outside.py"
    outside.write_text("")
    (project.root / "link.py").symlink_to(outside)
    session = project.session()
    session.prompt("Touch many files")
    hidden = [
        ".env",
        "api/.ENV.local",
        "deploy/server.pem",
        "node_modules/x/i.js",
        "src/private/a.py",
        "ignored/a.py",
    ]
    for name in [*hidden, "link.py", "../outside.py", "config/secrets.yml"]:
        session.write(name, code("must_stay_out"))
    session.write("builder/private_api.py", code("kept"))
    session.stop()
    assert project.memories()[0]["files"] == ["builder/private_api.py"]
    assert b"must_stay_out" not in project.machine.stored_bytes()


def test_patterns_see_only_the_path_below_the_root(machine):
    project = machine.project("build/private/shop")
    project.configure(hooks={"auto_save": {"exclude_patterns": ["**/private/**"]}})
    project.session().write("a.py", code("kept"))
    assert project.memories()[0]["files"] == ["a.py"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["cat .env", "source ./api/.env.local&&make", "ssh -i ~/.ssh/work host", "x --env-file=.env"]
)
def test_a_command_that_names_a_sensitive_file_is_dropped(project, command):
    session = project.session()
    session.prompt("Debug the deploy")
    session.fail(command, "leaked-output")
    session.fail("node_modules/.bin/tsc", "error TS2304")
    (text,) = project.texts()
    assert "leaked-output" not in text and command not in text and "TS2304" in text


def test_notebook_outputs_and_data_stay_out_with_the_example(project):
    project.put(
        ".claude/project-config.json", (CLONE / "examples/data-science/project-config.json").read_text()
    )
    cell = {"cell_type": "code", "source": ["frame = load_visits()\n"], "outputs": [{"text": "row-of-data"}]}
    session = project.session()
    session.prompt("Explore the visits")
    session.write("explore.ipynb", json.dumps({"cells": [cell]}))
    session.write("data/visits.md", "row-of-data\n" * 9)
    session.write("sample.csv", "row-of-data\n" * 9)
    given = {"notebook_path": str(project.root / "explore.ipynb"), "new_source": code("clean_visits")}
    session.tool(
        "NotebookEdit", given, {"old_source": "pass", "original_file": json.dumps({"cells": [cell]})}
    )
    (text,) = project.texts()
    assert "load_visits" in text and "clean_visits" in text and "row-of-data" not in text


def test_secrets_reach_no_file_and_no_request_by_any_way_in(project, server):
    project.connect(server, upload="turns").env["COGNIZ_DEBUG"] = "1"
    token = TOKEN_SAMPLES["aws-key-id"]
    leak = f"{token} {server.key} <private>hidden-words</private> postgres://app:db-pass-123@db/shop"
    project.commit(f"Add the client\n\n{leak}", {"README.md": "x"})
    server.add("shop", f"From another client: {leak}")
    session = project.session()
    session.start()
    session.prompt(f"Do you remember this? {leak}")
    session.write("client.py", f"{code('client')}# {leak}\n")
    session.fail(f"deploy {leak}", leak)
    session.stop(f"Used {leak}")
    project.remember(f"Note {leak}")
    project.load({"text": f"Imported {leak}", "branch": token, "files": [f"{token}.py"]})
    project.cli("search", leak)
    project.cli("sync")

    assert len(project.memories()) == 5 and (project.machine.data / "debug.log").exists()
    sent = json.dumps([(request["query"], request["body"]) for request in server.requests]).encode()
    for secret in (token, server.key, "hidden-words", "db-pass-123"):
        assert secret.lower().encode() not in (project.machine.stored_bytes() + sent).lower()


def test_our_own_key_is_redacted_wherever_it_is_configured(project, server):
    project.put(".claude/.env", f"COGNIZ_API_URL={server.url}\nCOGNIZ_API_KEY=plainwordkey\n")
    project.session().turn("Why is plainwordkey refused?", "It expired.")
    assert b"plainwordkey" not in project.machine.stored_bytes()


def test_redaction_comes_before_truncation(project):
    project.configure(hooks={"auto_save": {"max_content_length": 70}})
    token = TOKEN_SAMPLES["digitalocean"]
    project.session().write("a.py", f"# {'x' * 45} {token}\n")
    assert token[7:15].encode() not in project.machine.stored_bytes()


def test_an_edit_is_redacted_in_the_light_of_the_lines_around_it(project):
    filler = "".join(f"line {number}\n" for number in range(50))
    project.put("notes.md", f"<private>\n{filler}old words\n{filler}</private>\n")
    project.put("config.py", 'db_password = "old-value"\n')
    project.put("fixture.py", "\n".join(private_key_lines()))
    session = project.session()
    session.edit("notes.md", "old words", "confidential words " * 4)
    session.edit("config.py", "old-value", "a long and entirely new passphrase for the database")
    session.edit("fixture.py", private_key_lines()[2], "Z" * 32 + "z9" * 16)
    stored = project.machine.stored_bytes()
    assert len(project.memories()) == 3
    assert not any(word in stored for word in (b"confidential", b"passphrase", b"old-value", b"z9z9"))


def test_a_private_block_that_opens_in_the_middle_of_a_huge_prompt_stays_private(project):
    filler = "ordinary words\n" * 20_000
    project.session().turn(f"Start here\n{filler}<private>\n{filler}confidential</private> end here")
    (text,) = project.texts()
    assert "Start here" in text and "end here" in text and "confidential" not in text


def test_recalled_text_is_not_captured_again(project):
    project.remember("Invoices are numbered per tenant")
    brief = project.session().start().context
    project.session().turn(f"What about this? {brief}", f"As it says: {brief} So that is how it works.")
    assert "per tenant" not in project.texts("turn")[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "locale", [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"LANG": ""}]
)
def test_any_script_and_any_path_survive_any_locale(machine, locale):
    project = machine.project("""it's a "café" 店""")
    project.env |= locale
    words = "déjà vu 購物車 🛒"
    project.session().turn(
        f"Fix {words}", f"Fixed {words}", {"panier d'été/购物.py": f"{code('total')}# {words}\n"}
    )
    project.remember(words)
    assert project.memories("turn")[0]["files"] == ["panier d'été/购物.py"]
    assert project.texts("turn")[0].count(words) == 3
    brief = project.session().start().context
    for line in (f"Asked: Fix {words}", f"Answer: Fixed {words}", "Uncommitted: panier d'été/购物.py", words):
        assert f"\n> {line}\n" in brief
    assert len(project.json("search", "購物")) == 2


def test_a_lone_surrogate_and_terminal_codes_do_not_stop_a_save(project):
    project.session().turn("Fix the \ud83d parser", "It was \x1b[31mred\x1b[0m\x00 before.")
    assert project.texts() == ["Asked: Fix the ? parser\nAnswer: It was red before."]


def test_nothing_is_saved_when_switched_off(project):
    project.env["COGNIZ_DISABLE"] = "1"
    project.session().turn("Add the total", files={"a.py": code("total")})
    assert not project.machine.data.exists()
    del project.env["COGNIZ_DISABLE"]
    project.configure(hooks={"auto_save": {"enabled": False}})
    project.session().turn("Add the total", files={"a.py": code("total")})
    assert project.memories() == []
