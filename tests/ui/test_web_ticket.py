from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from cogniz_hooks.ui.guard import Guard


def test_the_address_that_a_browser_is_started_with_works_once():
    guard = Guard(PlainTextResponse("the page"), 8790, "token", "ticket")
    client = TestClient(guard, base_url="http://127.0.0.1:8790")
    assert client.get("/?ticket=other").status_code == 403
    assert client.get("/?ticket=ticket").text == "the page"
    assert client.get("/?ticket=ticket").status_code == 403
    assert client.get("/?ticket=").status_code == 403
