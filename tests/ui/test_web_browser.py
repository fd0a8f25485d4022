import pytest
from playwright.sync_api import expect
from support.browser import IN_A_BROWSER, LocalPage, open_view
from support.fake_cogniz import FakeCogniz
from support.machine import Machine, code

pytestmark = IN_A_BROWSER

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
VIEWS = ("Memories", "Sessions", "Files", "Rules", "Injections", "Uploads")
# The lowest contrast of any text against the colours behind it, as WCAG defines it.
LOWEST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const pixel = [...canvas.getImageData(0, 0, 1, 1).data];
    const [r, g, b] = pixel.map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) =>
    node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const hasText = (node) => [...node.childNodes].some((each) => each.nodeType === 3 && each.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((node) => {
    const ratio = luminance([getComputedStyle(node).color]) / luminance(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """For tests that only read."""
    machine, server = Machine(tmp_path_factory.mktemp("shown")), FakeCogniz()
    machine.project("empty").cli("status")
    project = machine.project().connect(server)
    project.load(
        *({"text": f"Ledger entry {at}", "created_at": 1000 + at} for at in range(35)),
        {"id": "marked-up", "text": MARKUP, "author": MARKUP, "branch": MARKUP, "session": MARKUP},
        {
            "text": "unbroken" * 60 + "\nline" * 30 + "\nThe very end",
            "kind": "decision",
            "files": ["d/" * 90 + "f"],
        },
    )
    project.remember(MARKUP, "--kind", "rule", "--audience", "local")
    project.session("first").turn(
        f"Round the basket {MARKUP}", "Rounded.", {"basket.py": code("basket_total")}
    )
    project.session("second").prompt(f"Remember the basket rounding? {MARKUP}")
    project.cli("sync", "--all")
    with LocalPage(project) as page:
        yield page
    machine.settle()
    server.stop()


def test_the_three_questions_are_answered(visit, served):
    page = visit(served)
    session = page.locator(".session", has_text="Session first")
    expect(session.locator(".added").first).to_have_text("+ def basket_total(prices):")
    expect(session).to_contain_text("its change is still there")
    expect(page.get_by_role("img", name="Tokens injected (estimate)")).to_be_visible()

    open_view(page, "Injections")
    for fact in ("Remember the basket rounding?", "trigger keyword", "Round the basket", "tokens"):
        expect(page.get_by_role("article").first).to_contain_text(fact)

    open_view(page, "Uploads")
    turn = page.get_by_role("article").filter(has_text="basket_total")
    expect(turn).to_contain_text("only its changes")
    expect(turn).not_to_contain_text("Round the basket")
    turn.get_by_role("link").click()
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_role("article")).to_contain_text("Round the basket")


@pytest.mark.parametrize(("scheme", "width"), [("light", 320), ("dark", 390), ("dark", 1280)])
def test_every_view_shows_markup_as_text_fits_and_is_legible(visit, served, scheme, width):
    page = visit(served, color_scheme=scheme, viewport={"width": width, "height": 800})
    red = page.evaluate("parseInt(getComputedStyle(document.documentElement).backgroundColor.slice(4))")
    assert (red < 128) == (scheme == "dark")
    for view in VIEWS:
        open_view(page, view)
        if view == "Files":
            page.get_by_role("link", name="basket.py").click()
        expect(page.locator("#view")).to_contain_text(MARKUP)
        assert page.locator("#view :is(img, script)").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5


def test_searching_by_keyboard_from_any_view(visit, served):
    page = visit(served)
    open_view(page, "Uploads")
    page.keyboard.press("/")
    page.keyboard.type("basket_to")
    expect(page.locator("#summary")).to_contain_text("1 match for “basket_total”")
    expect(page.locator("mark", has_text="basket_total")).to_be_visible()
    assert "basket" not in page.url
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_be_focused()
    expect(page.get_by_role("article")).to_have_css("outline-style", "solid")
    page.get_by_role("article").locator("a.id").press("Enter")
    expect(page.get_by_label("Search memories")).to_have_value("")
    page.go_back()
    expect(page.get_by_label("Search memories")).to_have_value("basket_to")
    page.get_by_role("link", name="Show all memories").click()
    expect(page.get_by_role("article")).to_have_count(30)


def test_filters_paging_folding_and_projects(visit, served):
    page = visit(served)
    assert page.locator("input, select").evaluate_all("all => all.every(e => e.labels.length || e.ariaLabel)")
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("article").nth(30)).to_be_focused()
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()
    page.keyboard.press("k")
    expect(page.get_by_role("article").nth(29)).to_be_focused()

    page.get_by_role("combobox", name="Kind").select_option("decision")
    page.reload()
    expect(page.get_by_role("article")).to_have_count(1)
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".folded")).to_have_count(0)
    page.get_by_role("combobox", name="File").fill("basket.py")
    expect(page.get_by_role("heading", name="No memory passes these filters")).to_be_visible()

    page.get_by_role("combobox", name="Project").select_option(label="empty")
    empty = ("Nothing is remembered", "No session", "No change", "no rules", "No agent", "holds nothing")
    for view, words in zip(VIEWS, empty, strict=True):
        open_view(page, view)
        expect(page.locator(".empty")).to_contain_text(words)


def test_a_dialog_keeps_the_focus_and_gives_it_back(visit, served):
    page = visit(served)
    opener = page.get_by_role("article").filter(has_text="The very end").get_by_role("button", name="Forget")
    opener.press("Enter")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    for key in ["Tab"] * 5 + ["Shift+Tab"] * 5 + ["/", "j"]:
        page.keyboard.press(key)
        assert page.locator("dialog :focus").count() == 1
    page.get_by_role("dialog").get_by_role("button", name="Show all").click()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    assert len(served.items("timeline", kind="decision")) == 1


def test_correct_share_and_forget(visit, project):
    long_text = "A private plan" + "\nstep" * 40 + "\nThe last step"
    project.load(
        {"id": "cap", "text": "Retries stop after 60 s", "created_at": 2000},
        {"id": "plan", "text": long_text, "audience": "local", "created_at": 1000},
    )
    with LocalPage(project) as served:
        page = visit(served)
        dialog, notice = page.get_by_role("dialog"), page.locator("#notice")

        page.get_by_role("button", name="Correct cap").click()
        expect(page.get_by_label("What is true instead")).to_have_value("Retries stop after 60 s")
        page.get_by_label("What is true instead").fill(" ")
        page.get_by_role("button", name="Save correction").click()
        expect(dialog.get_by_role("alert")).to_have_text("There is no text to remember.")
        page.get_by_label("What is true instead").fill("Retries stop after 30 s")
        page.get_by_role("button", name="Save correction").click()
        expect(notice).to_contain_text("replaces cap")
        expect(page.get_by_role("article", name="note cap")).to_contain_text("corrected, no longer recalled")
        expect(page.get_by_role("button", name="Correct cap")).to_be_focused()

        page.get_by_role("button", name="Share plan").click()
        expect(dialog.locator(":not(.folded) > pre")).to_have_text(long_text)
        assert served.items("memory", id="plan")[0]["audience"] == "local"
        page.get_by_role("button", name="Share all of it").click()
        expect(notice).to_contain_text("plan is now for the team.")
        expect(page.get_by_role("article", name="note plan")).to_contain_text("for the team")
        expect(page.get_by_role("button", name="Share plan")).to_have_count(0)

        page.get_by_role("button", name="Forget cap").click()
        dialog.get_by_role("button", name="Forget").click()
        expect(notice).to_contain_text("Forgot cap.")
        expect(page.get_by_role("article", name="note plan")).to_be_focused()
    assert [(each["text"], each["audience"]) for each in project.memories()] == [
        ("Retries stop after 30 s", "me"),
        (long_text, "team"),
    ]
    page.get_by_role("button", name="Refresh").click()
    expect(page.get_by_role("alert")).to_contain_text("The page has stopped")
