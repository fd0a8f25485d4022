"""What only a browser shows: the place in a list, typing, dialogs, and a status that changes by itself."""

import pytest
from playwright.sync_api import expect
from support.browser import IN_A_BROWSER, LocalPage, open_view, wait_until_drawn
from support.inside import opened
from support.machine import Machine, code, wait_for

from cogniz_hooks.model.rule import Source
from cogniz_hooks.model.standing import Draft
from cogniz_hooks.operations.rules import propose

pytestmark = IN_A_BROWSER

LONG = "The quarterly notes" + "\nA line of no interest" * 60 + "\nThe aardvark is at the end"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """For tests that only read, or that add what no other looks for."""
    project = Machine(tmp_path_factory.mktemp("long")).project()
    project.load(
        *({"id": f"entry{at}", "text": f"Ledger entry {at}", "created_at": 1000 + at} for at in range(100)),
        {"id": "long", "text": LONG, "created_at": 1050.5},
        {"id": "march", "text": "Totals are cents", "created_at": "2021-03-04T12:00:00Z"},
    )
    project.session("first").turn("Round the basket", "It uses cents.", {"basket.py": code("total")})
    project.configure(hooks={"auto_save": {"min_content_length": 50}})
    project.session("small").turn("Retry less", "Three times.", {"conf.py": "retries = 3\n"})
    brief = project.session("second").start().context
    with LocalPage(project) as page:
        page.project, page.brief = project, brief
        yield page
    project.machine.settle()


def top_of(locator):
    return locator.evaluate("node => node.getBoundingClientRect().top")


@pytest.mark.parametrize("way", ["back", "reload", "refresh"])
def test_the_place_in_a_long_list_is_kept(visit, served, way):
    page = visit(served)
    for shown in (30, 60):
        page.get_by_role("button", name="Show more").click()
        expect(page.get_by_role("article").nth(shown)).to_be_focused()
    page.get_by_role("button", name="Show all").click()
    entry = page.get_by_role("article", name="note entry30")
    entry.evaluate("node => node.scrollIntoView({block: 'center'})")
    top = top_of(entry)
    served.project.load({"text": f"Newer than the list, for {way}"})
    if way == "back":
        entry.get_by_role("link").click()
        expect(page.get_by_role("article")).to_have_count(1)
        page.go_back()
    elif way == "reload":
        page.reload()
    else:
        page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_text(f"Newer than the list, for {way}")).to_be_attached()
    assert top_of(entry) == pytest.approx(top, abs=2)
    expect(page.get_by_role("button", name="Show less")).to_be_attached()


def test_enter_straight_after_typing_lands_on_the_new_results(visit, served):
    page = visit(served)
    held = []
    page.route("**/api/search*", lambda route: held.append(route))
    page.get_by_label("Search memories").fill("basket")
    page.keyboard.press("Enter")
    wait_for(lambda: page.title() and held)  # Playwright takes in events only during a call.
    expect(page.get_by_label("Search memories")).to_be_focused()
    held[0].continue_()
    expect(page.locator(".record:focus")).to_contain_text("Round the basket")


def test_a_match_deep_in_a_long_memory_is_unfolded(visit, served):
    page = visit(served)
    page.get_by_label("Search memories").fill("aardvark")
    page.locator("mark").scroll_into_view_if_needed()
    expect(page.locator("mark")).to_be_in_viewport()
    page.get_by_label("Search memories").fill("quarterly")
    expect(page.locator(".folded mark")).to_have_text("quarterly")


def test_escape_keeps_what_was_typed_and_cancel_discards_it(visit, served):
    page = visit(served)
    page.get_by_role("button", name="Correct march").click()
    page.get_by_label("What is true instead").fill("Totals are mills")
    for _ in range(3):
        page.keyboard.press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("not saved yet")
    expect(page.get_by_label("What is true instead")).to_have_value("Totals are mills")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize("field", ["Search memories", "When"])
def test_a_date_lists_its_memories_and_says_how_it_was_read(visit, served, field):
    page = visit(served)
    page.get_by_label(field).fill("March 2021")
    expect(page.locator("#summary")).to_contain_text("from Mon 1 Mar 2021 to Wed 31 Mar 2021")
    expect(page.get_by_role("article")).to_contain_text(["Totals are cents"])


def test_an_edit_without_a_diff_says_why(visit, served):
    page = visit(served)
    expect(page.get_by_role("article").filter(has_text="Retry less")).to_contain_text("min_content_length")


def test_a_file_leads_to_its_history_its_session_and_what_a_session_was_told(visit, served):
    page = visit(served)
    page.get_by_role("link", name="basket.py").click()
    expect(page.locator("#summary")).to_contain_text("basket.py, newest first")
    page.get_by_role("link", name="session first").click()
    expect(page.get_by_role("article", name="session first")).to_contain_text("cogniz-hooks reopen first")
    page.get_by_role("link", name="Its injections").click()
    expect(page.get_by_role("heading", name="No injection passes")).to_be_visible()
    page.get_by_role("combobox", name="Session").fill("second")
    assert page.locator("pre.exact").text_content() == served.brief


def test_the_status_follows_a_share_through_an_outage_by_itself(visit, project, server):
    project.load({"id": "plan", "text": "A private plan", "audience": "local"})
    project.connect(server).cli("sync")
    project.machine.settle()
    server.stop()
    with LocalPage(project) as served:
        page = visit(served)
        page.get_by_role("button", name="Share plan").click()
        page.get_by_role("button", name="Share all of it").click()
        expect(page.get_by_role("article")).to_contain_text("not uploaded yet, as sync is failing")
        expect(page.locator("#warnings")).to_contain_text("Sync is failing")
        project.machine.settle()
        server.start()
        project.cli("sync")
        expect(page.locator(".record > footer")).to_contain_text("for the teamuploaded")
        expect(page.locator("#warnings")).to_be_empty()
        expect(page.locator("#undelivered")).to_be_hidden()
    expect(page.get_by_role("alert")).to_contain_text("The page has stopped")


def test_a_proposed_rule_is_accepted_edited_and_withdrawn(visit, project):
    with opened(project) as (workspace, store):
        propose(workspace, store, Draft("Use uv", sources=[Source("no, use uv here", "first", 1000)]))
    with LocalPage(project) as served:
        page = visit(served)
        expect(page.get_by_role("navigation")).to_contain_text("1 proposed")
        open_view(page, "Rules")
        rule, dialog = page.get_by_role("article"), page.get_by_role("dialog")
        expect(rule).to_contain_text("no, use uv here")
        rule.get_by_role("button", name="Accept").click()
        dialog.get_by_role("button", name="Accept").click()
        expect(rule.locator(".tag")).to_have_text("in force")
        wait_until_drawn(page)

        rule.get_by_role("button", name="Edit").click()
        dialog.get_by_label("The rule").fill("Use uv, never pip")
        dialog.get_by_label("at these commands").fill("pip install\n\n")
        dialog.get_by_label("Refuse those").check()
        dialog.get_by_role("button", name="Save rule").click()
        expect(rule).to_contain_text("refuses the call")
        assert "Use uv, never pip" in project.session().start().context

        rule.get_by_role("button", name="Withdraw").click()
        dialog.get_by_role("button", name="Withdraw").click()
        expect(rule).to_contain_text("not in force")
        assert "Use uv" not in project.session().start().context
