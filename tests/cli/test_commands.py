import json
import re
import sqlite3
from contextlib import closing

import pytest
from support.machine import code


def test_remember_show_and_list(project):
    project.put("src/cart.py", "")
    done = project.at(project.root / "src").cli(
        "remember", "--dry-run is the default", "--kind", "decision", "--file", "cart.py"
    )
    assert re.fullmatch(r"[0-9a-f]{24}\n", done.stdout)
    shown = project.json("show", done.stdout[:8])
    assert (shown["text"], shown["kind"], shown["files"]) == (
        "--dry-run is the default",
        "decision",
        ["src/cart.py"],
    )
    assert shown["audience"] == "team" and done.stdout[:8] in project.cli("list").stdout
    assert (
        project.json("show", project.remember("Stopped at step 2", "--kind", "handoff"))["audience"] == "me"
    )


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["remember", "  "], "no text"),
        (["remember", "x" * 50_000], "the limit is 45,000"),
        (["remember", "x", "--file", "../other"], "not inside the project"),
        (["remember", "x", "--supersedes", "missing"], "no memory has the id"),
        (["forget", ""], "no memory has the id"),
        (["forget", "note-"], "starts several ids"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(project, arguments, cause):
    project.load({"id": "note-1", "text": "One"}, {"id": "note-2", "text": "Two"})
    error = project.cli(*arguments, status=1).stderr
    assert cause in error and error.count("\n") == 1 and len(project.memories()) == 2


def test_search_answers_a_line_at_a_time(project):
    project.load(
        {"id": "a", "text": "Pass --no-verify to skip"}, {"id": "b", "text": "Totals are NOT floats"}
    )
    lines = project.cli("search", "-", "--json", stdin='--no-verify\r\n\n"floats" NOT\n').stdout.splitlines()
    assert [[memory["id"] for memory in json.loads(line)] for line in lines] == [["a"], [], ["b"]]
    assert project.json("search", "--no-verify")[0]["id"] == "a"


def test_explain_shows_the_terms_and_whether_it_would_be_injected(project):
    project.remember("Invoice numbers are allocated per tenant")
    (strong,) = project.json("search", "invoice numbers allocated per tenant", "--explain")
    assert "a first prompt" in strong["explain"]["injected_on"] and "tenant" in strong["explain"]["terms"]
    weak = project.cli("search", "kernel panic on boot with odd numbers", "--explain").stdout
    assert "terms: number" in weak and "first prompt" not in weak


def test_an_export_imports_elsewhere_unchanged(machine, project):
    project.session().turn(
        "Add a total", "Done.\nAsked: a line that looks like a label", {"a.py": code("total")}
    )
    project.remember("New", "--supersedes", project.remember("Old", "--audience", "local"))
    exported = project.cli("export").stdout
    other = machine.project("other")
    for _ in range(2):
        other.cli("import", "-", stdin=exported)
    assert other.cli("export").stdout == exported and "Old" not in other.texts()


def test_a_file_as_people_save_it_imports_once(project):
    path = project.put(
        "m.jsonl", '\ufeff{"text": "One"}\r\n\r\n{"text": "Two", "id": 2, "files": null, "extra": 1}\r\n'
    )
    assert "Imported 2" in project.cli("import", path).stdout
    assert "Imported 0" in project.cli("import", path).stdout


@pytest.mark.parametrize(
    "line, cause",
    [
        ("{oops", "not a JSON object"),
        ('[{"text": "x"}]', "a JSON array"),
        ('{"content": "x"}', "text: Field required"),
        ('{"text": "x", "kind": "idea"}', "kind: must be one of"),
        ('{"text": "x", "audience": "locl"}', "audience: must be one of"),
        ('{"text": "x", "created_at": "01/02/2024"}', "created_at"),
        ('{"text": "x", "id": "a"}', "line 1 has the same id"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(project, line, cause):
    error = project.cli("import", "-", stdin=f'{{"text": "Good", "id": "a"}}\n{line}\n', status=1).stderr
    assert "line 2" in error and cause in error and project.memories() == []


@pytest.mark.slow
def test_forget_erases_every_trace_and_no_import_brings_it_back(project):
    project.load(*({"text": f"Filler {number}"} for number in range(200)))
    session = project.session()
    session.turn("Rename it to Zanzibar", "Renamed.", {"a.py": code("zanzibar"), "b.py": code("other")})
    assert "Zanzibar" in project.session().start().context
    exported = project.cli("export").stdout
    assert "transcript" in project.cli("forget", project.memories("turn")[0]["id"]).stdout
    assert b"zanzibar" not in project.machine.stored_bytes().lower()
    project.cli("import", "-", stdin=exported)
    assert project.json("search", "zanzibar") == []


def test_doctor_names_each_fault_with_its_fix_and_repairs_the_index(project, server):
    def faults(*options, status=1, **env):
        found = [
            each
            for each in project.json("doctor", *options, status=status, **env)
            if each["level"] == "fault"
        ]
        assert all(each["fix"] for each in found)
        return [each["check"] for each in found]

    assert faults() == ["registration"]
    project.cli("install")
    assert "registered but never fired" in project.cli("doctor").stdout
    project.session().start()
    assert "last fired: session-start just now" in project.cli("doctor").stdout

    project.remember("Invoices are numbered per tenant")
    with closing(sqlite3.connect(project.store_path())) as database, database:
        database.execute("DELETE FROM search_documents")
    assert faults() == ["index"] and faults("--repair", status=0) == []
    assert len(project.json("search", "invoices")) == 1

    project.connect(server)
    assert faults(COGNIZ_API_KEY="a-wrong-key") == ["key"]
    server.stop()
    project.remember("Waiting")
    project.machine.settle()
    assert faults() == ["backlog", "key"]
    project.configure(hook={})
    assert faults() == ["configuration"]


def test_forgetting_a_middle_version_brings_no_older_one_back(machine, project):
    first = project.remember("The pool has 1 connection")
    second = project.remember("The pool has 2 connections", "--supersedes", first)
    third = project.remember("The pool has 3 connections", "--supersedes", second)
    assert "has been corrected" in project.cli("share", second, "--yes", status=1).stderr
    project.cli("forget", second)
    elsewhere = machine.project("elsewhere")
    elsewhere.cli("import", "-", stdin=project.cli("export").stdout)
    assert project.texts() == elsewhere.texts() == ["The pool has 3 connections"]
    assert f"{first}, which it corrected, stands again" in project.cli("forget", third).stdout


def test_wrong_usage_gets_one_line(project):
    said = project.cli("list", "--limit", "many", status=2).stderr
    assert said.count("\n") == 1 and "cogniz-hooks list --help" in said
    assert "Commands:" in project.cli().stdout
