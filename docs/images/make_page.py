"""Make page.png and injections.png, from an invented month of work that goes through the real hooks."""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.browser import LocalPage, chromium, open_view
from support.machine import Machine

# Imported by every Python that the project starts, to set its clock back.
CLOCK = """
import os, time
now, behind = time.time, float(os.environ["SECONDS_AGO"])
time.time = lambda: now() - behind
"""
RETRY = "def delay(attempt):\n    return 2 ** attempt  # seconds until the next delivery\n"
SPREAD = "2 ** attempt + order_id % 7  # a different second for each order"
JITTER = "random.uniform(0, min(2 ** attempt, MAX_DELAY_SECONDS))"
CART = "def total(lines):\n    return sum(line.price * line.quantity for line in lines)\n"
CHORES = {
    "orders": ("Paginate the order history", "Sort orders by date", "Export orders as CSV"),
    "stock": ("Reserve stock at checkout", "Release stale stock reservations", "Warn of low stock"),
    "invoices": ("Number invoices by year", "Add VAT lines to invoices", "Email invoices as PDF"),
    "coupons": ("Expire coupons at midnight", "Limit coupons to one an order", "Report coupon use"),
}
TURNS_BY_DAYS_AGO = {28: 2, 27: 3, 24: 1, 23: 4, 22: 2, 21: 5, 20: 3, 17: 2, 16: 6, 15: 3, 14: 1, 13: 4}
TURNS_BY_DAYS_AGO |= {10: 3, 9: 7, 8: 4, 7: 2, 6: 5, 3: 3, 2: 6, 1: 4}


def live_a_month(project):
    clock = project.machine.folder / "clock"
    clock.mkdir()
    (clock / "sitecustomize.py").write_text(CLOCK)

    def ago(minutes):
        date = f"{int(time.time() - minutes * 60)} +0000"
        project.env |= {"PYTHONPATH": str(clock), "SECONDS_AGO": str(minutes * 60)}
        project.env |= {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}

    ago(29 * 1440)
    project.commit("Deliver webhooks with retries", {"shop/webhooks/retry.py": RETRY, "shop/cart.py": CART})
    for days, turns in TURNS_BY_DAYS_AGO.items():
        ago(days * 1440)
        session = project.session()
        session.start()
        for number in range(days, days + turns):
            module, chores = list(CHORES.items())[number % len(CHORES)]
            chore = chores[number % len(chores)]
            source = f"def {chore.lower().replace(' ', '_')}(shop):\n    return shop.{module}.apply({days})\n"
            session.turn(chore, f"Done, in the {module} module.", {f"shop/{module}.py": source})

    ago(190)
    session = project.session()
    session.start()
    session.prompt("Cart totals are off by a cent for some orders. Fix the rounding.")
    session.fail("pytest tests/test_cart.py", "E   AssertionError: assert 20.299999999999997 == 20.3")
    session.edit("shop/cart.py", "line.price * line.quantity", "line.price_in_cents * line.quantity")
    session.succeed("pytest tests/test_cart.py")
    session.stop("Totals are now summed in integer cents, and only formatted as a price for display.")

    ago(48)
    session = project.session()
    session.start()
    session.prompt("After an outage, webhook retries all hit the payment provider at once. Spread them out.")
    session.edit("shop/webhooks/retry.py", "2 ** attempt  # seconds until the next delivery", SPREAD)
    session.stop("Each retry now waits a fixed offset that depends on its order id.")
    ago(41)
    session.prompt("Offsets still collide. Use full jitter, and never wait longer than 30 seconds.")
    session.edit("shop/webhooks/retry.py", SPREAD, JITTER)
    session.stop("`delay` now draws from the whole back-off window, capped at 30 s. The retry tests pass.")
    ago(35)
    rule = "Webhook retries use full jitter, capped at 30 s: the provider bans bursts of over 100 a second."
    project.remember(rule, "--kind", "decision", "--file", "shop/webhooks/retry.py")
    ago(30)
    project.remember("Use uv, never pip.", "--kind", "rule", "--command", "pip install")
    mistake = project.remember("The provider accepts any number of retries.", "--kind", "decision")
    project.session().start()
    ago(0)
    project.cli("forget", mistake)


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder), "sample-dev")
        project = machine.project("sample-shop")
        live_a_month(project)
        with LocalPage(project) as served, chromium(machine.home) as browser:
            size = {"width": 1240, "height": 910}
            page = browser.new_page(viewport=size, device_scale_factor=1.25, locale="en-GB")
            page.goto(served.url, wait_until="networkidle")
            page.screenshot(path=Path(__file__).with_name("page.png"))
            open_view(page, "Injections")
            page.get_by_role("article").first.screenshot(path=Path(__file__).with_name("injections.png"))
        machine.settle()


if __name__ == "__main__":
    main()
