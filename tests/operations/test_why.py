"""From a line to the turn that wrote it."""

import json

import pytest
from support.inside import opened
from support.mcp_client import Client

from cogniz_hooks.importers.jsonl import MAX_LINE_LENGTH
from cogniz_hooks.operations.why import account_for
from cogniz_hooks.parsing.fingerprints import combined
from cogniz_hooks.parsing.traces import trace_of

START = "def send(call):\n    return call()\n"
DELAY = "def delay(attempt):\n    wait = min(2 ** attempt, LONGEST_WAIT, 'cap')\n    return call()\n"
CAP = "Cap the retries, since the gateway drops idle calls"


@pytest.fixture
def capped(project):
    project.commit("Start by hand", {"retry.py": START})
    project.session().turn(CAP, "It waits 45 seconds at most.", {"retry.py": f"{START}\n{DELAY}"})
    return project


def why(project, path, words):
    """Of the last line that holds the words."""
    lines = (project.root / path).read_text().split("\n")
    number = max(number for number, line in enumerate(lines, 1) if words in line)
    with opened(project) as (workspace, store):
        changes = account_for(workspace, store, path, number).as_json()["changes"]
    if not changes:
        return None, None
    return changes[0]["request"], changes[0]["commit"] and changes[0]["commit"]["subject"]


def write_unseen(session, path, content):
    """As an agent does that gives the new file and not the old."""
    session.tool("Write", {"file_path": str(session.project.put(path, content)), "content": content})


def test_a_line_before_and_after_its_commit(capped):
    assert why(capped, "retry.py", "wait =") == (CAP, None)
    commit = capped.commit("Cap the wait")
    said = capped.cli("why", "retry.py:5").stdout
    assert (
        f"Asked: {CAP}\n  Answer: It waits 45 seconds at most.\n  Commit: {commit[:8]} Cap the wait" in said
    )


def test_it_does_not_know_what_a_person_wrote(capped):
    assert "is not known" in capped.cli("why", "retry.py:2").stdout
    assert why(capped, "retry.py", "return call()") == (CAP, None)  # The like line that the turn did write.
    capped.put("retry.py", DELAY.replace("'cap')", "'cap') + 1"))
    assert why(capped, "retry.py", "wait =") == (None, None)


def test_it_survives_moving_wrapping_and_renaming(capped):
    capped.commit("Cap the wait")
    wrapped = DELAY.replace("min(", "min(\n\t").replace(", ", ",\n\t").replace("'cap')", '"cap",\n)')
    capped.commit("Format", {"retry.py": f"{wrapped}\n{START}".replace("\n", "\r\n")})
    assert why(capped, "retry.py", "LONGEST_WAIT") == (CAP, "Cap the wait")
    capped.git("mv", "retry.py", "backoff.py")
    assert why(capped, "backoff.py", "LONGEST_WAIT") == (CAP, "Cap the wait")
    capped.commit("Rename")
    assert why(capped, "backoff.py", "LONGEST_WAIT") == (CAP, "Cap the wait")


def test_it_survives_lines_being_joined(project):
    project.session().turn(CAP, files={"limits.py": "LIMITS = [\n    FIRST_WAIT,\n    LONGEST_WAIT,\n]\n"})
    project.put("limits.py", "LIMITS = [FIRST_WAIT, LONGEST_WAIT]\n")
    assert why(project, "limits.py", "LIMITS") == (CAP, None)


def test_it_survives_a_squash_merge(capped):
    capped.git("switch", "-qc", "cap")
    capped.commit("wip")
    capped.git("switch", "-q", "main")
    capped.git("merge", "--squash", "cap")
    capped.commit("Cap the wait (#7)", GIT_AUTHOR_DATE="2020-01-01T00:00:00Z")
    capped.git("branch", "-D", "cap")
    assert why(capped, "retry.py", "wait =") == (CAP, "Cap the wait (#7)")


def test_code_keeps_its_reason_in_another_file(capped):
    capped.commit("Cap the wait")
    capped.put("retry.py", START)
    capped.put("waits.py", DELAY)
    assert why(capped, "waits.py", "wait =")[0] == CAP
    capped.git("checkout", "retry.py")
    (capped.root / "waits.py").unlink()
    capped.session().turn("Split the module in two", files={"retry.py": START, "waits.py": DELAY})
    assert why(capped, "waits.py", "wait =")[0] == CAP


def test_a_turn_that_moves_code_or_writes_the_whole_file_does_not_take_its_lines(capped):
    session = capped.session()
    session.prompt("Put the helper first")
    session.edit("retry.py", DELAY, "")
    session.edit("retry.py", START, DELAY + START)
    session.prompt("Log each attempt for the auditors")
    write_unseen(session, "retry.py", f"import logging\n{DELAY}{START}")
    assert why(capped, "retry.py", "wait =")[0] == CAP
    assert why(capped, "retry.py", "def send") == (None, "Start by hand")
    assert why(capped, "retry.py", "logging")[0] == "Log each attempt for the auditors"


def test_a_long_edit_is_known_to_its_last_line_and_after_an_export(project, new_machine):
    text = "".join(f"rate_{number} = {number} * BASE\n" for number in range(400))
    session = project.session()
    session.turn("List the rates of all regions", "Shall I?")
    session.turn("go on", files={"rates.py": text})
    other = new_machine().project()
    other.put("rates.py", text)
    other.cli("import", "-", stdin=project.cli("export").stdout)
    assert why(other, "rates.py", "rate_399") == ("List the rates of all regions", None)


def test_the_traces_of_a_huge_turn_are_bounded():
    trace = trace_of([], [f"rate_{number} = BASE" for number in range(3000)])
    evidence = {}
    for number in range(40):
        evidence = combined(evidence, {f"rates{number}.py": {"traces": [trace]}})
    assert len(json.dumps(evidence)) < MAX_LINE_LENGTH // 2


def test_a_turn_with_only_an_excerpt_is_found(project):
    project.put("retry.py", DELAY)
    text = f"Asked: {CAP}\nChanged: retry.py\n  + {DELAY.splitlines()[1]}"
    project.load({"kind": "turn", "files": ["retry.py"], "text": text})
    assert why(project, "retry.py", "wait =")[0] == CAP


def test_a_files_history_is_newest_first_and_without_what_was_forgotten(capped):
    commit = capped.commit("Cap the wait")
    capped.session().turn("Log each attempt", files={"retry.py": f"import logging\n{START}\n{DELAY}"})
    changes = capped.json("why", "retry.py")["changes"]
    assert [(each["request"], each["commit"] and each["commit"]["subject"]) for each in changes] == [
        ("Log each attempt", None),
        (CAP, "Cap the wait"),
        (None, "Start by hand"),
    ]
    for memory_id in (changes[1]["id"], commit):
        capped.cli("forget", memory_id)
    assert "Cap the" not in capped.cli("why", "retry.py").stdout


def test_a_bad_location_gets_a_message(capped):
    messages = {
        "retry.py:99": "ends at line 6",
        "retry.py:0": "from 1",
        "retry.py:-1": "from 1",
        "retry.py:2-4": "give one line",
        "no.py": "no file",
        "no.py:3": "no file",
        "lib/retry.py:3": "try retry.py",
        ".": "not the folder",
        "../x:1": "no file",
    }
    for location, message in messages.items():
        assert message in capped.cli("why", location, status=1).stderr
    (capped.root / "retry.py").unlink()
    assert "leave out the line" in capped.cli("why", "retry.py:6", status=1).stderr


def edit(project, request, old, new):
    session = project.session()
    session.prompt(request)
    session.edit("limits.py", old, new)
    session.stop()


def test_a_line_that_a_person_put_back_is_not_the_old_turns(project):
    project.commit("Start", {"limits.py": "TIMEOUT_SECONDS = 30\n"})
    edit(project, "Raise the timeout for exports", "30", "60")
    project.commit("Raise it")
    project.commit("Lower it", {"limits.py": "TIMEOUT_SECONDS = 10\n"})
    project.put("limits.py", "TIMEOUT_SECONDS = 60\n")
    assert not project.json("why", "limits.py:1")["known"]
    commit = project.commit("Allow for slow disks")
    (change,) = project.json("why", "limits.py:1")["changes"]
    assert (change["request"], change["commit"]["id"]) == (None, commit)


def test_of_the_same_edit_on_two_branches_this_branchs_counts(project):
    project.commit("Start", {"limits.py": "TIMEOUT_SECONDS = 30\n"})
    project.git("worktree", "add", "-q", "-b", "trial", "../trial")
    edit(project, "Raise the timeout for exports", "30", "60")
    edit(project.at(project.root.parent / "trial"), "Try a longer timeout for uploads", "30", "60")
    assert project.json("why", "limits.py:1")["changes"][0]["request"] == "Raise the timeout for exports"


def test_in_a_subfolder_a_path_from_the_root_works_too(capped):
    below = capped.at(capped.put("docs/index.md", "").parent)
    assert below.json("why", "retry.py:6") == below.json("why", "../retry.py:6")


@pytest.mark.slow
def test_an_agent_can_ask(capped):
    with Client(capped) as client:
        assert f"> Asked: {CAP}" in client.call("why", file="retry.py", line=5)
        assert "is not known" in client.call("why", file="retry.py:1")
