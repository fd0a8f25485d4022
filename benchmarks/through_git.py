"""Through a git remote on loopback: a new machine's first pull, an idle sync, and the size of the ref."""

import time
from contextlib import closing

from harness import scratch_machine, synthetic_memories
from support.fake_targets import outgoing
from support.git_host import TEAM_REF, GitHost, Hub

from cogniz_hooks.sync.backends.base import Target
from cogniz_hooks.sync.backends.git import Git

MEMORIES, PUSHED_SINGLY = 10_000, 200
LOGIN = ("login", "--backend", "git", "--yes")


def joining(old, new):
    hub = Hub(old.folder / "host" / "shop.git")
    first = old.project(remote=hub.url)
    first.load(*(each | {"kind": "note", "audience": "team"} for each in synthetic_memories(MEMORIES)))
    first.cli(*LOGIN)
    timed("first push", first, "sync", "--all")
    with GitHost(hub.path.parent) as host:
        second = new.project(remote=f"{host.url}/shop.git")
        timed("a new machine's login", second, *LOGIN)
        new.settle()
        host.requests.clear()
        timed("a sync with nothing new", second, "sync")
        print(f"  HTTP requests: {len(host.requests)}")


def timed(what, project, *arguments):
    start = time.perf_counter()
    said = [line for line in project.cli(*arguments).stdout.splitlines() if "received" in line]
    print(f"{what}: {time.perf_counter() - start:.1f} s. {said[0]}")


def size_of_the_ref(folder, per_push):
    hub = Hub(folder / f"by-{per_push}.git")
    records = [outgoing(each["text"], each["id"]) for each in synthetic_memories(PUSHED_SINGLY)]
    with closing(Git(Target(hub.url, "", options={"folder": "."}, cache=f"{hub.url}-clone"))) as backend:
        for start in range(0, len(records), per_push):
            backend.store_batch(records[start : start + per_push])
    name = hub.git("pack-objects", "-q", "--revs", f"{hub.url}/all", stdin=TEAM_REF + "\n")
    size, commits = (hub.path / f"all-{name}.pack").stat().st_size, hub.git("rev-list", "--count", TEAM_REF)
    print(f"{len(records)} records, {per_push} to a push: {size / 1000:.0f} kB; commits: {commits}")


def main():
    with scratch_machine() as old, scratch_machine() as new:
        joining(old, new)
        for per_push in (PUSHED_SINGLY, 1):
            size_of_the_ref(old.folder, per_push)


if __name__ == "__main__":
    main()
