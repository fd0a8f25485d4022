from __future__ import annotations

import sqlite3
import time
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogniz_hooks.search.gate import Occasion, least_confidence, passing
from cogniz_hooks.search.query import keywords
from cogniz_hooks.search.rank import rank
from cogniz_hooks.store.search_index import SearchIndex
from cogniz_hooks.store.terms import terms_of

ASKED, FIRST_PROMPT, LATER_PROMPT = Occasion
DAY = 86_400
CART = "Round cart totals half-even\nRounding each line first made the invoice differ by a cent."
CART_REPORT = "The cart total and the invoice differ by a cent after rounding."
OTHERS = (
    "Upgrade the linter and fix its warnings",
    "Cache avatars on disk for an hour",
    "Run the tests in parallel",
    "Retry webhooks with exponential back-off",
    "Document how to handle a release",
)
CHAT = "Hi, I hope you had a nice weekend. Sorry, I was stuck in a meeting. No rush, and thanks a lot! "
LOG = "".join(f"2031-01-01 10:00:{n % 60:02} INFO [pool-{n}] lease {n * 7919} renewed\n" for n in range(150))


class Shelf:
    def __init__(self, path: str = ":memory:") -> None:
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.index = SearchIndex(self.connection)
        self.index.recreate()

    def add(
        self,
        text: str,
        *,
        files: Sequence[str] = (),
        conversation: str = "",
        day: float = 0,
        written: bool = False,
        row: int = 0,
    ) -> int:
        row = row or self.index.last_row() + 1
        subject, _, body = text.partition("\n")
        self.index.put(
            row,
            subject=subject,
            body=body,
            files=files,
            conversation=conversation,
            created_at=day * DAY,
            written=written,
        )
        return row

    def found(self, text: str, limit: int = 20, **options: Any) -> list[int]:
        return [match.row for match in rank(self.index, text, limit=limit, **options)]

    def injected(self, text: str, occasion: Occasion, **options: Any) -> list[int]:
        return [match.row for match in passing(rank(self.index, text, limit=20, **options), text, occasion)]


@pytest.fixture
def empty() -> Iterator[Shelf]:
    shelf = Shelf()
    yield shelf
    shelf.connection.close()


@pytest.fixture
def shelf(empty: Shelf) -> Shelf:
    for text in OTHERS:
        empty.add(text)
    return empty


@pytest.mark.parametrize(
    "words",
    [
        "cache caches cached caching",
        "retry retries retried retrying",
        "stop stops stopped stopping",
        "use uses used using",
        "class classes",
        "validate validated validation",
        "cancel cancelled cancellation",
        "корзина корзины Корзину",
    ],
)
def test_forms_of_a_word_share_a_term(words: str) -> None:
    assert len(set(terms_of(words))) == 1


def test_words_that_resemble_stop_words_are_kept() -> None:
    assert terms_of("not them note theme") == ["note", "theme"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Rename getUserName", "user name"),
        ("Rename getUserName", "get_user_name"),
        ("Rename max_retry_count", "maxRetryCount"),
        ("Drop HTTPServer", "server"),
        ("Pass --dry-run through", "--dry-run"),
        ("Le café est fermé", "CAFE"),
        ("The cafe menu", "café"),
        (unicodedata.normalize("NFD", "résumé"), "résumé"),
        ("Straße", "strasse"),
        ("Исправить округление в корзине", "корзина"),
        ("डेटाबेस कनेक्शन", "कनेक्शन"),
        ("修复数据库连接池的超时问题", "超时"),
        ("修复数据库连接池的超时问题", "我们之前是怎么处理连接池超时的？"),
        ("把Redis缓存换掉", "redis"),
        ("データベースの接続を修正した", "接続"),
        ("데이터베이스 연결을 수정", "연결"),
        ("Deploy 🚀rocket—launcher", "rocket"),
        ("To be or not to be", "to be or not"),
    ],
)
def test_is_found(shelf: Shelf, text: str, query: str) -> None:
    row = shelf.add(text)
    assert shelf.injected(query, ASKED)[:1] == [row]


def test_a_path_is_found(shelf: Shelf) -> None:
    row = shelf.add("Tidy up", files=["src/billing/tax_rates.py"])
    shelf.add("Tidy up", files=["src/billing/invoices.py"])
    assert shelf.found("billing/tax_rates.py")[0] == row


def test_a_flag_is_told_from_its_opposite(shelf: Shelf) -> None:
    row = shelf.add("Honour --no-color in pipes")
    shelf.add("Honour --color", day=1)
    assert shelf.found("--no-color")[0] == row


@pytest.mark.parametrize("query", ['"cart', "NOT cart", "cart AND", "NEAR(cart)", "-cart*", "body:cart ^"])
def test_query_syntax_is_plain_text(shelf: Shelf, query: str) -> None:
    row = shelf.add(CART)
    assert shelf.found(query) == [row]


@settings(deadline=None)
@given(st.text(st.characters()), st.text(st.characters()))
def test_any_text_can_be_stored_and_searched(text: str, query: str) -> None:
    shelf = Shelf()
    shelf.add(text, files=[query], conversation="one")
    shelf.add(query, row=1)
    shelf.add(text)
    shelf.found(query)
    keywords(query, 3)
    assert shelf.index.is_sound()
    shelf.connection.close()


def test_nothing_is_found_in_an_empty_store_or_for_an_empty_query(empty: Shelf) -> None:
    assert empty.found("cart") == []
    empty.add(CART)
    assert empty.found(" ?! ") == []


@pytest.mark.parametrize("others", [(), OTHERS])
def test_the_gate_works_on_a_tiny_store(empty: Shelf, others: Sequence[str]) -> None:
    row = empty.add(CART)
    for text in others:
        empty.add(text)
    assert empty.injected("how did we handle the cart rounding?", ASKED) == [row]
    assert empty.injected("invoice", ASKED) == [row]
    assert empty.injected("how did we handle the kubernetes ingress?", ASKED) == []
    assert empty.injected(CART_REPORT, FIRST_PROMPT) == [row]
    assert empty.injected("Put our logo on the invoice", FIRST_PROMPT) == []


def test_a_later_prompt_needs_a_surer_match(shelf: Shelf) -> None:
    row = shelf.add(CART)
    assert shelf.injected("Why is there a cent on the invoice?", FIRST_PROMPT) == [row]
    assert shelf.injected("Why is there a cent on the invoice?", LATER_PROMPT) == []
    assert shelf.injected(CART_REPORT, LATER_PROMPT) == [row]


def test_a_routine_instruction_is_recalled_only_when_asked_for(empty: Shelf) -> None:
    row = empty.add("run the tests and fix the errors\nAll green now.", conversation="one")
    assert empty.injected("run the tests and fix the errors", FIRST_PROMPT) == []
    assert empty.injected("run the tests and fix the errors", ASKED) == [row]


def test_repeating_a_short_instruction_does_not_recall_its_last_use(shelf: Shelf) -> None:
    shelf.add("rebase the branch\nThe history is linear now.", conversation="one")
    row = shelf.add("voucher expiry?\nA voucher lasts a year.", conversation="two")
    assert shelf.injected("rebase the branch", FIRST_PROMPT) == []
    assert shelf.injected("voucher expiry?", FIRST_PROMPT) == [row]


@pytest.mark.parametrize(
    "padding", [CHAT * 40, LOG, LOG.replace("\n", " "), LOG * 99], ids=["chat", "log", "one line", "huge"]
)
@pytest.mark.parametrize("layout", ["{pad}\n{request}", "{request}\n{pad}"])
def test_padding_neither_hides_a_request_nor_makes_one(shelf: Shelf, padding: str, layout: str) -> None:
    row = shelf.add(CART)
    assert shelf.injected(layout.format(pad=padding, request=CART_REPORT), FIRST_PROMPT) == [row]
    assert shelf.injected(layout.format(pad=padding, request="Any ideas?"), FIRST_PROMPT) == []


def test_a_request_in_the_middle_of_a_log_is_found(shelf: Shelf) -> None:
    row = shelf.add(CART)
    assert shelf.injected(f"{LOG[:4000]}\n{CART_REPORT}\n{LOG[4000:]}", FIRST_PROMPT) == [row]


def test_a_pasted_error_finds_its_memory(shelf: Shelf) -> None:
    row = shelf.add("Start-up crash\nStaleLockError: ledger mutex held by a dead owner. Delete the pid file.")
    error = "2031-01-01 10:01:00 ERROR StaleLockError: ledger mutex held by a dead owner"
    assert shelf.injected(f"What is wrong?\n{LOG[:4000]}\n{error}\n{LOG[4000:]}", FIRST_PROMPT) == [row]


def test_a_phrase_beats_the_same_words_apart(shelf: Shelf) -> None:
    row = shelf.add("Tune\nconnection pool grows, thread count shrinks")
    shelf.add("Tune\nconnection count grows, thread pool shrinks", day=1)
    assert shelf.found("connection pool")[0] == row


def test_words_in_other_turns_count_for_a_conversation(shelf: Shelf) -> None:
    row = shelf.add("refund the voucher\nStarted.", conversation="whole")
    shelf.add("and in which currency\nAlways the original one.", conversation="whole")
    shelf.add("refund the voucher\nFinished.", conversation="part", day=1)
    assert shelf.found("voucher refund currency")[0] == row


def test_one_long_conversation_leaves_room_for_others(shelf: Shelf) -> None:
    for number in range(25):
        shelf.add(f"voucher refund\nstep{number} item{number} part{number}", conversation="long")
    row = shelf.add("Policy\nA voucher is never given as a refund", conversation="short")
    assert row in shelf.found("voucher refund", limit=5)


def test_a_later_conversation_on_the_same_file_and_subject_comes_along(shelf: Shelf) -> None:
    files = ["shop/dunning.py"]
    rule = shelf.add("declined card renewal\nThree attempts, then suspend.", files=files, conversation="a")
    amendment = shelf.add("we suspend too soon\nFive attempts now.", files=files, conversation="b", day=9)
    shelf.add("alphabetise the imports\nSorted with isort.", files=files, conversation="c", day=20)
    assert shelf.injected("card declined at renewal", FIRST_PROMPT) == [rule, amendment]
    assert shelf.injected("card declined at renewal", FIRST_PROMPT, skip_rows=[amendment]) == [rule]


def test_recency_and_written_notes_break_ties(empty: Shelf) -> None:
    note = empty.add("Voucher colour", written=True)
    new = empty.add("Voucher expiry", day=30)
    old = empty.add("Voucher length")
    assert empty.found("voucher") == [note, new, old]


def test_copies_are_listed_last_and_not_injected(shelf: Shelf) -> None:
    copies = [shelf.add(CART, day=day) for day in range(4)]
    other = shelf.add("Show the cart total on the invoice, to the cent")
    assert shelf.found(CART_REPORT) == [copies[3], other, *copies[2::-1]]
    assert shelf.injected(CART_REPORT, ASKED) == [copies[3], other]


@pytest.mark.parametrize(
    "amended",
    [
        "Retry failed uploads 5 times, prefer gzip over brotli, and log the payload",
        "Retry failed uploads 3 times, prefer gzip over brotli, and don't log the payload",
        "Retry failed uploads 3 times, prefer brotli over gzip, and log the payload",
        "Retry failed uploads 3 times, prefer zstd over brotli, and log the payload",
        "Retry failed uploads 3 times, prefer gzip over brotli, and log the payload except passwords",
    ],
)
def test_an_amended_rule_is_not_a_copy(empty: Shelf, amended: str) -> None:
    old = empty.add("Retry failed uploads 3 times, prefer gzip over brotli, and log the payload")
    new = empty.add(amended, day=1)
    assert sorted(empty.injected("retry failed uploads", ASKED)) == [old, new]


def test_skipped_rows_make_way_for_others(empty: Shelf) -> None:
    row = empty.add(CART)
    own = [empty.add(CART_REPORT, conversation="now", day=1) for _ in range(100)]
    assert empty.found(CART_REPORT, skip_rows=own) == [row]


def test_common_words_find_the_old_memory_that_has_both(empty: Shelf) -> None:
    row = empty.add("voucher refund")
    for number in range(4000):
        empty.add(f"{'voucher' if number % 2 else 'refund'} n{number}")
    assert empty.found("voucher refund")[0] == row
    assert len(empty.found("voucher", limit=5000)) == 2001


def test_meaning_finds_a_memory_that_shares_no_word(shelf: Shelf) -> None:
    row = shelf.add(CART)
    far = dict.fromkeys(shelf.index.rows(), 0.08)
    assert shelf.injected("basket sums are imprecise", ASKED, similarities=far | {row: 0.4}) == [row]
    assert shelf.found("basket sums are imprecise", similarities=far) == []
    assert shelf.found("basket sums", similarities=far | {row: 0.4}, skip_rows=[row]) == []


def test_a_match_explains_its_score(shelf: Shelf) -> None:
    row = shelf.add(CART, written=True)
    match = rank(shelf.index, "cart totals in euros", limit=1, similarities={row: 0.5})[0]
    assert set(match.terms) == set(terms_of("cart totals"))
    assert sum(match.explain().values()) == pytest.approx(match.score)
    assert {"words", "phrases", "meaning", "written"} <= match.explain().keys()


def test_keywords_are_telling_words_as_written() -> None:
    assert keywords(f"{CHAT}Please fix the Stripe webhooks file.\n{LOG}", 2) == ["webhooks", "Stripe"]
    assert "超时" in keywords("我们的超时", 1)


def test_a_replaced_or_removed_memory_is_not_found(empty: Shelf) -> None:
    row = empty.add("voucher")
    empty.add("refund", row=row)
    assert (empty.found("voucher"), empty.found("refund")) == ([], [row])
    empty.index.remove(row)
    empty.index.remove(row)
    assert (empty.found("refund"), empty.index.rows(), empty.index.is_sound()) == ([], set(), True)


def test_damage_is_noticed(shelf: Shelf) -> None:
    shelf.connection.execute("UPDATE search_documents SET body = 'stray' WHERE id = 1")
    assert not shelf.index.is_sound()


def test_compacting_leaves_no_word_of_a_removed_memory(tmp_path: Path) -> None:
    shelf = Shelf(str(tmp_path / "index.db"))
    shelf.connection.execute("PRAGMA synchronous = OFF")
    row = shelf.add("zanzibar\nquokka", files=["xylograph.py"])
    for text in OTHERS * 20:
        shelf.add(text)
    shelf.index.remove(row)
    shelf.index.compact()
    shelf.connection.execute("VACUUM")
    shelf.connection.close()
    stored = (tmp_path / "index.db").read_bytes()
    assert not any(word in stored for word in (b"anzibar", b"uokka", b"ylograph"))


def test_a_long_prompt_needs_a_surer_match(shelf: Shelf) -> None:
    row = shelf.add(CART)
    question = "Why is there a cent on the invoice?"
    plan = "\n".join(f"Then wire up the {a}{b}gadget." for a in "bcdfgh" for b in "aeiouy")
    assert shelf.injected(question, FIRST_PROMPT) == [row]
    assert shelf.injected(f"{question}\n\n{plan}", FIRST_PROMPT) == []


@pytest.mark.parametrize("occasion", Occasion)
def test_giving_up_on_weak_matches_loses_none_that_would_pass(occasion: Occasion) -> None:
    shelf = Shelf()
    for text in (CART, *OTHERS):
        shelf.add(text, day=time.time() / DAY + 1)  # With the whole bonus for being fresh.
    words = f"{CART} {OTHERS[3]}".split()
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            text = " ".join(words[start:end])
            passed = []
            for needed in (0, least_confidence(occasion)):
                matches = rank(shelf.index, text, limit=20, needed_confidence=needed)
                passed.append([match.row for match in passing(matches, text, occasion)])
            assert passed[0] == passed[1], text
