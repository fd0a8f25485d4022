import pytest
from support.browser import chromium, wait_until_drawn


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Fails the test if the page breaks its policy, throws, or asks for anything from elsewhere."""
    pages, complaints = [], []

    def open_page(served, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", complaints.append)
        page.on("console", lambda line: "Failed to load" in line.text or complaints.append(line.text))
        page.on(
            "request", lambda request: request.url.startswith(served.site) or complaints.append(request.url)
        )
        page.goto(served.url)
        wait_until_drawn(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []
