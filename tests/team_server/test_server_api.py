"""What the team server answers, on both databases."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import cogniz
import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance
from support.postgres import BOTH_DATABASES, server_on
from support.team_server import Member, answer, members_of, record, refusal, tombstone

from cogniz_hooks.team_server import API_ROOT, limits

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module", params=BOTH_DATABASES)
def team_server(request, tmp_path_factory):
    with server_on(request.param, tmp_path_factory.mktemp("server")) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def join(team_server):
    with members_of(team_server) as join:
        yield join


@pytest.fixture
def dana(join):
    return join("dana")


@pytest.fixture
def eli(join):
    return join("eli")


@pytest.fixture
def stranger(team_server):
    with httpx.Client(base_url=team_server.site, trust_env=False, verify=False) as client:
        yield client


def everything_seen_by(member):
    pages = [member.ask(path, query=query) for path, query in (("/search", ""), ("/search", "zebra retries"))]
    return [answer(page) for page in (*pages, *map(member.ask, ("/changes", "/projects", "/user-stats")))]


class TestCognizClients:
    def test_the_vendors_sdk_works_unchanged(self, team_server, dana):
        with cogniz.Client(api_key=dana.key, base_url=team_server.site, project_id=dana.project) as sdk:
            first = sdk.store("Retries cap at 60s", category="decision", metadata={"n": [1]})["memory_id"]
            sdk.store("Invoices are rounded to whole cents", user_id="someone")
            (found,) = sdk.search("how long do we retry?", filters={"category": "decision"})["results"]
            assert (found["memory_id"], found["category"], found["metadata"]) == (
                first,
                "decision",
                {"n": [1]},
            )
            sdk.update(first, content="Retries cap at 90s")
            listed = [each["content"] for each in sdk.get_all()["memories"]]
            assert listed == ["Invoices are rounded to whole cents", "Retries cap at 90s"]
            assert [(each["id"], each["total_memories"]) for each in sdk.list_projects()] == [
                (dana.project, 2)
            ]
            assert sdk.delete_all(user_id="someone")["deleted"] == 1
            assert sdk.get_stats()["total_memories"] == 1
            sdk.delete(first)
            assert sdk.get_all()["memories"] == []
            with pytest.raises(cogniz.NotFoundError):
                sdk.delete(first)
            with pytest.raises(cogniz.NotFoundError):
                sdk.list_playbooks()

    def test_the_stdio_mcp_server_gets_its_own_shapes(self, dana):
        dana.headers["X-Memory-Platform-Client"] = "cogniz-mcp-server"
        stored = answer(dana.offer("/store", content="Retries cap at 60s", project_name="Shop", unknown=1))
        assert (stored["project_name"], stored["project"]["project_id"]) == ("Shop", dana.project)
        (found,) = answer(dana.ask("/search", query="retries"))
        assert found["id"] == found["memory_id"] == stored["memory_id"]
        assert 0 < found["relevance"] == found["relevance_score"] <= 1
        assert found["stored_at"] == found["created_at"]
        assert found["stored_at"].endswith("Z")
        assert found["project_name"] == "Shop"
        assert answer(dana.delete(f"/delete/{found['id']}"))["deleted"] == 1

    def test_stats_name_the_user_and_the_extension(self, dana):
        stats = answer(dana.get("/user-stats"))
        assert (stats["success"], stats["user"]) == (True, dana.user)
        assert stats["extensions"] == ["cogniz-hooks-sync/1"]
        assert stats["memory_usage_mb"] == stats["avg_compression"] == 0

    def test_nothing_is_deleted_without_a_project_or_an_id(self, dana):
        dana.store("Keep me")
        assert refusal(dana.delete("/memory")) == (400, "missing_parameters")
        no_label = {"project_id": dana.project, "user_id": ""}
        assert refusal(dana.delete("/memory", params=no_label)) == (400, "invalid_parameters")
        assert refusal(dana.delete("/memory/", params={"project_id": dana.project})) == (404, "rest_no_route")
        assert dana.texts() == ["Keep me"]

    def test_text_comes_back_exactly(self, dana):
        text = " <b>a</b> \\n 100% _x_ 'q' \"d\"\r\n\t🙂 日本語 \u2028"
        dana.store(text, metadata={"text": text, "nested": {"x": [None, 1.5, True]}})
        (found,) = dana.search()
        assert (found["content"], found["metadata"]) == (
            text,
            {"text": text, "nested": {"x": [None, 1.5, True]}},
        )


class TestKeys:
    def test_every_route_needs_a_key(self, stranger):
        paths = answer(stranger.get("/openapi.json"))["paths"]
        routes = [(method, path) for path in paths if path != "/health" for method in paths[path]]
        assert len(routes) == 10
        for method, path in routes:
            assert refusal(stranger.request(method, path, content="{")) == (401, "missing_api_key")
            wrong = {"Authorization": b"Bearer mp_wrong\xff"}
            assert refusal(stranger.request(method, path, headers=wrong)) == (401, "invalid_api_key")

    def test_health_and_the_reference_are_open_and_self_contained(self, stranger):
        assert (
            answer(stranger.get("/health")) == answer(stranger.get(f"{API_ROOT}/health")) == {"status": "ok"}
        )
        page = stranger.get("/docs").text
        assert f"POST {API_ROOT}/batch" in page
        assert 'id="BatchTombstone"' in page
        assert "<script" not in page
        assert "://" not in page

    def test_a_key_reaches_only_its_projects(self, join, dana):
        memory_id = dana.store("Retries cap at 60s", audience="team")
        narrow = join("dana", "another")
        for reply in (
            narrow.ask("/search"),
            narrow.ask("/changes"),
            narrow.offer("/store", content="x"),
            narrow.offer("/batch", records=[]),
            narrow.delete("/memory", params={"project_id": dana.project}),
        ):
            assert refusal(reply) == (403, "project_forbidden")
        assert narrow.delete(f"/memory/{memory_id}").status_code == 404
        assert answer(narrow.get("/projects")) == []
        assert answer(narrow.get("/user-stats"))["total_memories"] == 0
        assert join("eli", "another", dana.project).texts() == ["Retries cap at 60s"]


class TestAudience:
    def test_private_writes_change_nothing_that_a_teammate_sees(self, dana, eli):
        dana.store("Retries cap at 60s", metadata={"audience": "team"})
        eli.store("A zebra of my own")
        before = everything_seen_by(eli)
        dana.store("A zebra with no audience", project_name="Secret name")
        dana.store("A zebra for some other reader", metadata={"audience": ["developers"]})
        dana.store("A zebra for me", audience="me", metadata={"audience": "team"})
        dana.store("In a project of my own", project_id=f"{dana.project}-private")
        dana.batch(record("a", "Zebra retries", "me"), tombstone("b", "me"))
        assert everything_seen_by(eli) == before
        assert len(dana.texts("zebra")) == 4

    def test_the_author_is_whom_the_key_proves(self, dana, eli):
        dana.batch(record("a", author=eli.user, metadata={"author": eli.user}))
        assert eli.fed("author", "mine") == [(dana.user, False)]
        assert dana.fed("author", "mine") == [(dana.user, True)]
        assert eli.search()[0]["author"] == dana.user

    def test_only_the_author_changes_or_deletes(self, dana, eli):
        shared, private = dana.store("Shared", audience="team"), dana.store("Private")
        eli.store("Eli's")
        for memory_id, expected in ((shared, (403, "not_author")), (private, (404, "memory_not_found"))):
            assert refusal(eli.delete(f"/memory/{memory_id}")) == expected
            assert refusal(eli.put("/update", json={"memory_id": memory_id, "content": "x"})) == expected
        assert answer(eli.delete("/memory", params={"project_id": eli.project}))["deleted"] == 1
        assert dana.texts() == ["Private", "Shared"]

    def test_two_users_may_hold_one_id(self, dana, eli):
        dana.batch(record("same", "Dana's"), tombstone("gone", "me"))
        assert eli.statuses(record("same", "Eli's"), record("gone", "Alive")) == ["stored", "stored"]
        eli.batch(tombstone("same"))
        assert dana.texts() == eli.texts() == ["Alive", "Dana's"]

    def test_both_sides_of_a_dispute_are_shown(self, dana, eli):
        dana.batch(record("a", "Retries cap at 60s"))
        eli.batch(record("b", "Retries cap at 90s", metadata={"supersedes": "a"}))
        assert sorted(dana.texts("retries")) == ["Retries cap at 60s", "Retries cap at 90s"]

    def test_local_is_refused(self, dana):
        for fields in ({"audience": "local"}, {"metadata": {"audience": "local"}}):
            assert refusal(dana.offer("/store", content="x", **fields)) == (400, "invalid_parameters")
        assert dana.statuses(record("a", audience="local"), tombstone("b", "local")) == ["refused"] * 2
        assert dana.fed("id") == []


ME, TEAM = record("a", "Old", "me"), record("a", "Old", "team")
NEW_ME, NEW_TEAM = record("a", "New", "me"), record("a", "New", "team")
GONE_ME, GONE_TEAM = tombstone("a", "me"), tombstone("a", "team")
# What is held and offered; then the status, and the audience and content of the change, if there is one.
TRANSITIONS = [
    (ME, NEW_ME, "exists", None),
    (ME, NEW_TEAM, "stored", ("team", "New")),
    (ME, GONE_ME, "forgotten", ("me", "")),
    (ME, GONE_TEAM, "forgotten", ("team", "")),
    (TEAM, NEW_ME, "exists", None),
    (TEAM, NEW_TEAM, "exists", None),
    (TEAM, GONE_ME, "forgotten", ("team", "")),
    (TEAM, GONE_TEAM, "forgotten", ("team", "")),
    (GONE_ME, NEW_ME, "forgotten", None),
    (GONE_ME, NEW_TEAM, "forgotten", ("team", "")),
    (GONE_ME, GONE_ME, "forgotten", None),
    (GONE_ME, GONE_TEAM, "forgotten", ("team", "")),
    *((GONE_TEAM, offered, "forgotten", None) for offered in (NEW_ME, NEW_TEAM, GONE_ME, GONE_TEAM)),
]


class TestBatch:
    def test_audience_only_rises_and_nothing_revives(self, dana, eli):
        for number, (held, offered, status, change) in enumerate(TRANSITIONS):
            dana.project = eli.project = f"{dana.user}-{number}"
            first = dana.batch(held)
            (result,) = dana.batch(offered)["results"]
            assert result == first["results"][0] | {"status": status}, number
            assert dana.fed("audience", "content", cursor=first["receipt"]) == [change] * bool(change), number
            ((audience, content),) = dana.fed("audience", "content")
            assert dana.texts() == dana.texts("old new") == [content] * bool(content), number
            assert eli.fed("content") == [content] * (audience == "team"), number
        alive = sum("content" in held and "content" in offered for held, offered, *_ in TRANSITIONS)
        projects = [each for each in answer(dana.get("/projects")) if each["id"].startswith(dana.user)]
        assert sum(each["total_memories"] for each in projects) == alive

    def test_one_id_may_recur_in_a_batch(self, dana):
        statuses = dana.statuses(ME, ME, NEW_TEAM, GONE_ME, ME)
        assert statuses == ["stored", "exists", "stored", "forgotten", "forgotten"]
        assert dana.fed("audience", "forgotten") == [("team", True)]

    def test_a_bad_record_is_refused_alone(self, dana):
        bad = [
            record("../up"),
            record("newline\n"),
            record("\ud800"),
            record("long", "x" * 50_001),
            record("nul", "a\0b"),
            record("heavy", metadata={"x": "é" * 17_000}),
            record("vague", forgotten="yes"),
            {"id": "empty"},
            {"forgotten": True},
            None,
        ]
        results = dana.batch(record("first"), *bad, record("last", "x" * 50_000))["results"]
        assert [each["status"] for each in results] == ["stored", *["refused"] * len(bad), "stored"]
        assert [each["id"] for each in results[:5]] == ["first", "../up", "newline\n", None, "long"]
        assert "50,000" in results[4]["reason"]
        assert "32 kB" in results[6]["reason"]
        assert dana.fed("id") == ["first", "last"]
        assert dana.batch(*bad)["receipt"] is None

    def test_a_receipt_names_the_newest_change_that_it_vouches_for(self, dana, eli):
        older, newer = dana.batch(record("a"))["receipt"], dana.batch(tombstone("b"))["receipt"]
        eli.batch(record("c", audience="me"))
        assert dana.batch(record("a"))["receipt"] == older
        assert dana.batch(record("b"), record("a"))["receipt"] == newer

    def test_an_unknown_token_stops_everything(self, dana):
        foreign = dana.batch(record("a"), project_id=f"{dana.project}-other")["receipt"]
        assert refusal(dana.ask("/changes", cursor=foreign)) == (409, "history_changed")
        known = dana.batch(record("a"))["receipt"]
        for reply in (
            dana.offer("/batch", records=[record("b")], seen=[known, foreign]),
            dana.ask("/changes", cursor=known, seen=[known, "unheard of"]),
        ):
            assert refusal(reply) == (409, "history_changed")
        assert dana.fed("id", seen=[known]) == ["a"]

    def test_racing_copies_of_a_batch_store_it_once(self, dana):
        records = [record(f"r{number}") for number in range(10)]
        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(lambda _: dana.statuses(*records), range(6)))
        assert sorted(replies) == [["exists"] * 10] * 5 + [["stored"] * 10]
        assert len(dana.fed("id")) == 10

    def test_metadata_of_newer_clients_comes_back_whole(self, dana, eli):
        more = {"version": 2, "parts": [{"kind": "unheard of", "text": "é\n" * 2000, "links": [None, 1.5]}]}
        sent = [{"more": more}, {"more": json.dumps(more)}]
        dana.batch(record("a", metadata=sent[0]), record("b", metadata=sent[1]))
        assert eli.fed("metadata") == sent
        assert [found["metadata"] for found in eli.search()] == sent[::-1]

    def test_a_tombstone_keeps_nothing(self, dana):
        dana.batch(record("a", "Shared giraffe", category="secret", metadata={"x": "secret"}))
        dana.batch(tombstone("a"))
        assert dana.fed("content", "category", "metadata") == [("", "", {})]


class TestFeed:
    def test_pages_hold_each_record_once_in_its_latest_state(self, dana, eli):
        dana.batch(*(record(name) for name in "abc"), record("hidden", audience="me"))
        eli.batch(record("d", audience="me"))
        dana.batch(tombstone("a"), record("also-hidden", audience="me"))
        first = eli.changes(limit=2)
        second = eli.changes(limit=2, cursor=first["cursor"])
        assert ([each["id"] for each in first["changes"]], first["more"]) == (["b", "c"], True)
        assert [(each["id"], each["forgotten"]) for each in second["changes"]] == [("d", False), ("a", True)]
        assert second["more"] is False
        assert eli.changes(cursor=second["cursor"]) == {
            "changes": [],
            "cursor": second["cursor"],
            "more": False,
        }

    def test_a_cursor_outlives_the_version_that_it_named(self, dana, eli):
        memory_id = dana.store("Retries cap at 60s", audience="team", metadata={"kept": True})
        cursor = eli.changes()["cursor"]
        answer(dana.put("/update", json={"memory_id": memory_id, "content": "Backoff is linear"}))
        assert eli.fed("content", "edited", "metadata", cursor=cursor) == [
            ("Backoff is linear", True, {"kept": True})
        ]
        assert (eli.texts("retries"), eli.texts("backoff")) == ([], ["Backoff is linear"])
        answer(dana.delete(f"/memory/{memory_id}"))
        assert eli.fed("memory_id", "forgotten", cursor=cursor) == [(memory_id, True)]
        assert dana.put("/update", json={"memory_id": memory_id, "content": "Back"}).status_code == 404

    def test_an_unknown_project_is_empty(self, dana):
        assert dana.changes() == {"changes": [], "cursor": "", "more": False}
        assert dana.texts() == dana.texts("anything") == []

    def test_a_page_is_cut_by_size(self, dana):
        for half in "ab":
            dana.batch(*(record(f"{half}{number}", "x" * 50_000) for number in range(50)))
        first = dana.ask("/changes")
        assert 0.9 * limits.PAGE_BYTES < len(first.content) <= limits.PAGE_BYTES
        assert first.json()["more"]
        assert len(first.json()["changes"]) + len(dana.fed("id", cursor=first.json()["cursor"])) == 100


class TestSearch:
    def test_more_and_rarer_words_rank_higher(self, dana):
        texts = ["Payment webhooks are retried", "Webhooks are signed", "Payment is by card"]
        dana.batch(*(record(f"r{at}", text, ("me", "team")[at % 2]) for at, text in enumerate(texts)))
        dana.batch(*(record(f"n{at}", f"Payment form number {at} has a blue button") for at in range(5)))
        found = dana.texts("Why do we retry the payment webhook?")
        assert (found[:2], len(found)) == (texts[:2], 8)
        assert dana.texts("Why do we retry the payment webhook?", limit=3, offset=1) == found[1:4]

    def test_identifiers_accents_and_unspaced_scripts_match(self, dana):
        pairs = {
            "parse_invoice": "Call parseInvoice first",
            "cafe": "Le café ferme",
            "再試行": "接続を再試行します",
        }
        for text in pairs.values():
            dana.store(text)
        assert {query: dana.texts(query) for query in pairs} == {
            query: [text] for query, text in pairs.items()
        }
        assert dana.texts("%") == dana.texts("the") == dana.texts('" OR (x* NEAR') == []

    def test_listing_is_newest_first_across_audiences(self, dana):
        dana.batch(*(record(f"r{at}", f"Text {at}", ("me", "team", "team")[at % 3]) for at in range(7)))
        dana.batch(tombstone("r5"))
        for query in ("", "*", "all"):
            assert dana.texts(query, limit=3, offset=1) == ["Text 4", "Text 3", "Text 2"]

    def test_an_old_memory_is_found_though_each_of_its_words_is_in_many_newer_ones(self, dana):
        dana.batch(record("old", "The deploy needs a zebra"))
        for start in range(0, 1200, 200):
            texts = {at: ("Deploy", "Zebra")[at % 2] for at in range(start * 2, start * 2 + 400)}
            records = [record(f"r{at}", text) for at, text in texts.items()]
            dana.batch(*records[:200])
            dana.batch(*records[200:])
        assert dana.texts("zebra deploy", limit=1) == ["The deploy needs a zebra"]
        assert len(dana.texts("deploy", limit=1000, offset=1000)) == 201

    def test_every_word_of_a_long_query_or_memory_counts(self, dana):
        dana.store(" ".join(f"w{number}" for number in range(7000)) + " zebra")
        assert len(dana.texts(" ".join(f"q{number}" for number in range(300)) + " zebra")) == 1

    def test_the_largest_vocabulary_fits_the_index(self, dana):
        chance = random.Random(0)
        text = "".join(chr(chance.randrange(0x4E00, 0x9FFF)) for _ in range(limits.CONTENT_CHARACTERS))
        dana.store(text)
        assert dana.texts(text[-4:]) == [text]

    def test_of_equal_matches_the_shorter_and_then_the_newer_leads(self, dana):
        texts = ["Zebra crossing", "Zebra stripes", "Zebra " + "filler " * 100]
        dana.batch(*(record(f"r{at}", text) for at, text in enumerate(texts)))
        assert dana.texts("zebra") == [texts[1], texts[0], texts[2]]

    def test_labels_narrow_searches_and_listings(self, dana):
        dana.store("Alice likes tea", user_id="alice")
        dana.store("Alice's bot makes tea", user_id="alice", agent_id="bot")
        dana.store("Bob likes tea", user_id="bob")
        for query in ("", "tea"):
            assert sorted(dana.texts(query, user_id="alice")) == ["Alice likes tea", "Alice's bot makes tea"]
            assert dana.texts(query, user_id="alice", agent_id="bot") == ["Alice's bot makes tea"]
            assert len(dana.texts(query, user_id="")) == 3


class TestBadInput:
    def test_too_much_gets_413_with_the_limit(self, dana):
        chunks = (b" " * 2**20 for _ in range(5))
        for reply, limit in (
            (dana.post("/store", content=b" " * (limits.BODY_BYTES + 1), headers=JSON), "4 MB"),
            (dana.post("/batch", content=chunks, headers=JSON), "4 MB"),
            (dana.offer("/store", content="x" * 50_001), "50,000"),
            (dana.offer("/store", content="x", metadata={"x": "x" * 33_000}), "32 kB"),
            (dana.offer("/batch", records=[record("a")] * 201), "200"),
        ):
            assert refusal(reply) == (413, "too_large")
            assert limit in reply.json()["message"]

    def test_hostile_values_get_400(self, dana):
        deep = json.loads("[" * 100 + "]" * 100)
        replies = [dana.offer("/store", content="x", metadata={"x": each}) for each in (deep, 10**30, 1e999)]
        for text in ("a\0", "\ud800"):
            for name in ("content", "project_id", "project_name", "category", "audience", "user_id"):
                replies.append(dana.offer("/store", **{"content": "x", name: text}))
            replies += [
                dana.offer("/store", content="x", metadata=each) for each in ({text: 1}, {"x": [text]})
            ]
            replies.append(dana.offer("/batch", records=[], seen=[text]))
        for body in (
            b"",
            b"{",
            b"[]",
            b"\xff\xfe\xfd",
            b"[" * 100_000,
            b'{"content": ' + b"9" * 10_000 + b"}",
        ):
            replies.append(dana.post("/store", content=body, headers=JSON))
        replies += [dana.ask("/search", **{name: "\0"}) for name in ("query", "project_id")]
        replies += [
            dana.ask("/search", **{name: each}) for name in ("limit", "offset") for each in (-1, 10**30)
        ]
        replies += [dana.ask("/changes", **{name: "\0"}) for name in ("cursor", "seen", "limit")]
        replies += [dana.delete("/memory/%00"), dana.post("/store", content=b"\xff")]
        assert [refusal(reply)[0] for reply in replies] == [400] * len(replies)
        assert dana.fed("id") == []

    @pytest.mark.slow
    def test_schemathesis_finds_no_failure(self, team_server, stranger):
        schema = schemathesis.openapi.from_dict(answer(stranger.get("/openapi.json")))
        key, statuses = team_server.create_key("fuzzer"), set()
        with Member(team_server, key, "0") as fuzzer:
            fuzzer.batch(record("0", "0"))
        for operation in (each.ok() for each in schema.get_all_operations()):
            for mode in schemathesis.GenerationMode:
                if mode.is_negative and not (operation.query or operation.body):
                    continue

                @seed(1)
                @settings(
                    max_examples=15,
                    deadline=None,
                    database=None,
                    phases=[Phase.generate],
                    suppress_health_check=list(HealthCheck),
                )
                @given(operation.as_strategy(generation_mode=mode))
                def check(case):
                    reply = case.call(base_url=team_server.site, headers={"Authorization": f"Bearer {key}"})
                    statuses.add(reply.status_code)
                    case.validate_response(reply, checks=[not_a_server_error, response_schema_conformance])

                check()
        assert {200, 400, 404} <= statuses
