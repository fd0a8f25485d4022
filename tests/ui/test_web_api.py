import shutil
import time

import pytest
from support.browser import LocalPage
from support.machine import Machine, code

from cogniz_hooks.model.memory import Memory, Origin
from cogniz_hooks.model.turn import plain
from cogniz_hooks.store import browsing
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection


def ids(items):
    return [each["id"] for each in items]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """For tests that only read."""
    project = Machine(tmp_path_factory.mktemp("reading")).project()
    project.load(
        *({"id": f"same-{at}", "text": f"Ledger entry {at}", "created_at": 1000} for at in range(70)),
        {"id": "abcdef123456", "text": "Ledger validation is strict", "kind": "decision", "created_at": 1},
        {"id": "by-agent", "text": "Ledger of one agent", "agent": "codex", "created_at": 2},
        {"id": "on-branch", "text": "Ledger of one branch", "branch": "spike", "created_at": 3},
        {"id": "in-file", "text": "Ledger of one file", "files": ["src/books/tax.py"], "created_at": 4},
    )
    first = project.session("first")
    first.turn("Round the basket to whole cents", "Rounded.", {"basket.py": code("basket_total")})
    brief = project.session().start()
    recalled = project.session("second").prompt("Remember the basket rounding in whole cents?")
    with LocalPage(project) as page:
        page.project, page.told = project, [brief.context, recalled.context]
        yield page
    project.machine.settle()


def test_the_timeline_has_each_memory_once_and_newest_first(served):
    pages = list(served.pages("timeline"))
    items = [item for page in pages for item in page]
    assert [len(page) for page in pages] == [30, 30, 15]
    assert ids(items) == ids(served.project.memories())


def test_a_turn_has_its_parts_author_and_present_freshness(served):
    [turn] = served.items("timeline", session="first")
    assert [part["label"] for part in turn["parts"]] == ["Asked", "Changed", "Answer"]
    assert (turn["author"], turn["audience"], turn["freshness"]["tone"]) == ("dev", "me", "good")
    served.project.put("basket.py", "pass\n")
    assert served.items("timeline", session="first")[0]["freshness"]["tone"] == "bad"
    served.project.put("basket.py", code("basket_total"))


@pytest.mark.parametrize(
    ("narrowed", "expected"),
    [
        ({"kind": "decision"}, ["abcdef123456"]),
        ({"agent": "codex"}, ["by-agent"]),
        ({"branch": "spike"}, ["on-branch"]),
        ({"file": "tax.py"}, ["in-file"]),
        ({"file": "src/books"}, ["in-file"]),
        ({"kind": "decision", "agent": "codex"}, []),
    ],
)
def test_filters_narrow_the_timeline_and_a_search(served, narrowed, expected):
    assert ids(served.items("timeline", **narrowed)) == expected
    assert ids(served.items("search", query="ledger", **narrowed)) == expected


@pytest.mark.parametrize("typed", ["val", "Valida", "validati", "validation"])
def test_a_half_typed_word_is_found_and_marked(served, typed):
    [found] = served.items("search", query=typed)
    assert (found["id"], found["marks"]) == ("abcdef123456", ["validation"])


def test_a_finished_word_is_not_completed(served):
    assert served.items("search", query="val ") == []


def test_the_start_of_an_id_finds_its_memory(served):
    assert ids(served.items("search", query="[abcdef12]")) == ["abcdef123456"]


def test_an_injection_has_its_prompt_reason_size_and_exact_text(served):
    recalled, brief = served.items("injections")
    assert (brief["reason"], brief["prompt"]) == ("brief", None)
    assert (recalled["reason"], recalled["session"]) == ("keyword", "second")
    assert recalled["prompt"] == "Remember the basket rounding in whole cents?"
    for injection, context in zip((brief, recalled), served.told, strict=True):
        assert injection["characters"] == len(context)
        assert injection["text"] == context


def test_activity_is_counted_between_the_given_midnights(served):
    long_ago, lately = served.get("activity", midnights=f"1000,2000,{time.time()}")
    assert (long_ago["memories"], long_ago["injections"], lately["injections"]) == (70, 0, 2)
    assert lately["estimated_tokens"] == round(sum(map(len, served.told)) / 4)


def test_a_rare_filter_is_walked_in_strides_that_miss_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(browsing, "STRIDE", 7)
    with Store(str(tmp_path / "memories.db"), 1) as store:
        with store.writing():
            for at in range(100):
                agent = "rare" if at % 17 == 0 or at > 90 else "usual"
                store.memories.add(
                    Memory(id=str(at), parts=plain("x"), origin=Origin.USER, created_at=at // 10, agent=agent)
                )
        pages, position = [], browsing.NEWEST
        while position:
            rows, position = browsing.Browsing(store.db).timeline(Selection(agent="rare"), position, 3)
            pages.append(rows)
    assert [row - 1 for page in pages for row in page] == [*range(99, 90, -1), 85, 68, 51, 34, 17, 0]
    assert [] in pages


def test_a_correction_replaces_my_memory_and_disputes_anothers(project):
    project.load(
        {"id": "mine", "text": "Retries stop after 60 s"},
        {"id": "theirs", "text": "Invoices are monthly", "author": "sample-alice"},
    )
    with LocalPage(project) as page:
        made = page.post("correct", id="mine", text='Retries stop after 30 s, password = "hunter2hunter2"')
        assert "replaces mine" in made["said"][0] and "[redacted]" in made["said"][1]
        old, new = page.items("memory", id="mine")
        assert old["is_replaced"] and new["corrects"]["id"] == "mine" and "hunter2" not in new["text"]
        assert ids(page.items("search", query="retries")) == [made["id"]]

        assert "beside theirs" in page.post("correct", id="theirs", text="They are yearly")["said"][0]
        disputed, _ = page.items("search", query="invoices")
        assert (disputed["disputed_by"], disputed["is_replaced"]) == ("dev", False)


def test_a_forgotten_turn_is_gone_from_injections_and_from_disk(project):
    project.load({"id": "rule", "text": "The zanzibar queue is drained hourly"})
    project.session().turn("Remember how the zanzibar queue treats quokkas?", "It ignores them.")
    with LocalPage(project) as page:
        [turn] = page.items("timeline", kind="turn")
        assert "the agent's own transcript" in " ".join(page.post("forget", id=turn["id"])["said"])
        page.post("forget", id="rule")
        [injection] = page.items("injections")
        assert (injection["prompt"], injection["is_prompt_forgotten"]) == (None, True)
        assert "\n[rule: forgotten]\n" in injection["text"]
        assert "has been forgotten" in page.get("memory", 404, id="rule")
        stored = project.machine.stored_bytes()
    assert b"zanzibar" not in stored and b"quokka" not in stored


def as_the_back_end_has_it(items):
    return sorted(f"{each['text']}\n\n{each['footer']}" for each in items)


@pytest.mark.slow
def test_uploads_are_shown_as_they_went_even_after_the_setting_has_changed(project, server):
    for upload in ("turns", "changes"):
        project.connect(server, upload=upload).session().turn(
            "A thought", "Done.", {f"{upload}.py": code(upload)}
        )
        project.cli("sync")
    with LocalPage(project) as page:
        assert as_the_back_end_has_it(page.items("held")) == sorted(server.contents())
    assert len(server.contents("A thought")) == 1


@pytest.mark.slow
def test_what_is_shown_as_uploaded_is_what_the_back_end_holds(project, server):
    project.connect(server).session().turn("A private thought", "Done.", {"cart.py": code("cart_total")})
    project.remember("Totals are cents")
    project.remember("Only for this machine", "--audience", "local")
    project.cli("sync")
    with LocalPage(project) as page:
        _, turn = held = page.items("held")
        assert as_the_back_end_has_it(held) == sorted(server.contents())
        assert "private thought" not in turn["text"] and not turn["is_whole"]
        [state] = page.get("sync")["destinations"]
        assert (state["url"], state["held"], state["undelivered"]) == (server.url, 2, 0)
        assert state["last_sync"]

        project.machine.settle()
        server.fail_next_store((400, {"message": "too odd"}))
        assert "now for the team" in page.post("share", id=turn["id"])["said"][0]
        project.machine.settle()
        [refused] = page.items("backlog", refused=True)
        assert "too odd" in refused["refusal"] and "private thought" in refused["text"]
        assert as_the_back_end_has_it(page.items("held")) == sorted(server.contents())

        project.cli("sync")
        assert as_the_back_end_has_it(page.items("held")) == sorted(server.contents())
        assert server.contents("private thought")

        project.machine.settle()
        server.stop()
        assert f"A copy survives at {server.url}" in " ".join(page.post("forget", id=turn["id"])["said"])
        assert [(each["id"], each["is_deletion"]) for each in page.items("backlog")] == [(turn["id"], True)]


def test_browsing_asks_nothing_of_the_back_end_and_pages_its_backlog(project, server):
    project.load(*({"id": f"note-{at}", "text": "Totals are cents", "created_at": at} for at in range(40)))
    project.machine.settle()
    server.fault = lambda *request: (401, {})
    project.connect(server).cli("sync", "--all", status=1)
    requests = len(server.requests)
    with LocalPage(project) as page:
        assert ids(page.items("backlog")) == [f"note-{at}" for at in range(40)]
        assert page.items("search", query="zanzibar") == page.items("held") == []
        assert page.get("status")["faults"] and page.get("status")["undelivered"] == 40
    project.machine.settle()
    assert len(server.requests) == requests


@pytest.mark.slow
def test_other_projects_are_readable_even_without_their_folder_or_configuration(machine, project):
    others = {name: machine.project(name) for name in ("kept", "gone", "broken")}
    for name, other in others.items():
        other.session().turn(f"Total the {name} basket", "Done.", {"basket.py": code("basket_total")})
    machine.settle()
    shutil.rmtree(others["gone"].root)
    others["broken"].put(".claude/project-config.json", "{")
    with LocalPage(project) as page:
        stores = {each["name"]: each["id"] for each in page.get("projects")}
        assert page.items("timeline") == []
        assert page.items("search", project=stores["kept"], query="basket")[0]["freshness"]
        for name in ("gone", "broken"):
            store = stores[name]
            [turn] = page.items("search", project=store, query="bask")
            assert name in turn["text"] and turn["freshness"] is None
            assert page.get("sync", project=store)["destinations"] == []
            assert f"is {name}" in page.post("share", 409, project=store, id=turn["id"])
            assert page.post("forget", project=store, id=turn["id"])["said"][0].startswith("Forgot")
            assert f"{name} basket".encode() not in machine.stored_bytes()
        shutil.rmtree(machine.data / "projects" / stores["gone"])
        assert "not on this machine" in page.get("timeline", 404, project=stores["gone"])
        (machine.data / "projects" / stores["kept"] / "memories.db").write_bytes(b"not a database" * 99)
        assert "doctor" in page.get("timeline", 503, project=stores["kept"])
