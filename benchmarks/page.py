"""Time the local page on a large store against a small one, over HTTP and in Chromium."""

import argparse
import random
import statistics
import time
from contextlib import ExitStack
from itertools import pairwise

from harness import scratch_machine, synthetic_memories
from support.browser import CHROMIUM, LocalPage, chromium
from support.fake_cogniz import FakeCogniz

from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.injections import Injection, Passage
from cogniz_hooks.system.clock import DAY
from hooks import files_holding

_UNDELIVERED = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=1000)
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=21)
    options = parser.parse_args()
    with ExitStack() as stack:
        server = FakeCogniz()
        stack.callback(server.stop)
        sides = [filled(stack, server, count) for count in (options.small, options.large)]
        print(f"{'median ms':34}{options.small:>9,}{options.large:>9,}{'ratio':>8}")
        for name, task in over_http().items():
            compare(name, task, sides, options.runs)
        if CHROMIUM:
            browser = stack.enter_context(chromium(stack.enter_context(scratch_machine()).home))
            compare("open the page in Chromium", opening(browser.new_page()), sides, options.runs)
        compare("forget", forgetting, sides, 3)
        for page, _ in sides:
            page.machine.settle()
        compare("forget, until the files are clean", erasing, sides, 3)


def filled(stack, server, count):
    """Every turn had an injection, and the back end holds all but the newest memories."""
    project, memories = stack.enter_context(scratch_machine()).project(), list(synthetic_memories(count))
    project.commit("Start", files_holding(memories))
    project.load(*memories)
    project.machine.settle()
    with Store(str(project.store_path()), 60) as store, store.writing():
        for before, memory in pairwise(memories):
            if memory["kind"] == "turn":
                size, at = len(before["text"]), memory["created_at"]
                injection = Injection(memory["session"], "claude", "keyword", size, at, memory["id"])
                passage = Passage(before["text"], [before["id"]])
                store.injections.add(injection, [(before["id"], True, before["text"])], [passage])
        uploadable = [memory["id"] for memory in memories if memory["kind"] != "commit"]
        for memory_id in uploadable[:-_UNDELIVERED]:
            store.copies.note(Copy(server.url, f"remote-{memory_id}", memory_id, "me"))
        for memory_id in uploadable[-_UNDELIVERED:]:
            store.outbox.add(server.url, memory_id)
    return stack.enter_context(LocalPage(project.connect(server))), memories


def over_http():
    def asking(name, parameters=lambda memory: {}):
        return lambda page, memory: page.get(name, **parameters(memory))

    def words(memory):
        return " ".join(memory["text"].removeprefix("Asked: ").split()[:5])

    midnights = ",".join(str(time.time() - days * DAY) for days in range(30, -1, -1))
    return {
        "timeline, first page": asking("timeline"),
        "timeline, an older page": asking("timeline", lambda memory: {"before": memory["created_at"]}),
        "timeline of a kind": asking("timeline", lambda memory: {"kind": memory["kind"]}),
        "timeline of a file, one request": asking("timeline", lambda memory: {"file": memory["files"][0]}),
        "search, five words": asking("search", lambda memory: {"query": words(memory)}),
        "search, a half-typed word": asking(
            "search", lambda memory: {"query": max(words(memory).split(), key=len)[:4]}
        ),
        "search within a file": asking(
            "search", lambda memory: {"query": words(memory), "file": memory["files"][0]}
        ),
        "injections": asking("injections"),
        "sessions": asking("sessions"),
        "a file's history": asking("file", lambda memory: {"file": memory["files"][0]}),
        "status": asking("status"),
        "overview": asking("overview"),
        "chart": asking("activity", lambda memory: {"midnights": midnights}),
        "backlog": asking("backlog"),
        "held records": asking("held"),
        "sync totals": asking("sync"),
        "list of projects": asking("projects"),
        "a filter that nothing passes": lambda page, memory: page.items("timeline", file="nowhere.py"),
    }


def opening(tab):
    def task(page, memory):
        tab.goto(page.url)
        tab.evaluate(_FIRST_MEMORY_PAINTED)

    return task


_FIRST_MEMORY_PAINTED = """async () => {
  do await new Promise(requestAnimationFrame); while (!document.querySelector(".record"));
}"""


def forgetting(page, memory):
    # A commit has no copy, so this times the store alone.
    page.post("forget", id=page.get("timeline", kind="commit")["items"][0]["id"])


def erasing(page, memory):
    forgetting(page, memory)
    page.machine.settle()


def compare(name, task, sides, runs):
    """The two sides take turns, since a machine's speed drifts."""
    chance, samples = random.Random(0), ([], [])
    for _ in range(runs):
        for (page, memories), times in zip(sides, samples, strict=True):
            memory, start = chance.choice(memories), time.perf_counter()
            task(page, memory)
            times.append(1000 * (time.perf_counter() - start))
    small, large = map(statistics.median, samples)
    print(f"{name:34}{small:9.0f}{large:9.0f}{large / small:7.1f}x", flush=True)


if __name__ == "__main__":
    main()
