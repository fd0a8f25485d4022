"""What do the team server's calls cost as a project grows, and does it survive a killed instance?

Each size is one project in a database of its own, served by two instances. The sizes take turns, so that
other load on the machine falls on both. Needs Linux and, without --sqlite, PostgreSQL.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cache
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from harness import library_lines, synthetic_memories
from support.postgres import Postgres
from support.team_server import TeamServer

from cogniz_hooks.team_server import API_ROOT, keys, limits, writing
from cogniz_hooks.team_server.access import Caller
from cogniz_hooks.team_server.tables import StoredMemory

PROJECT = "shop"
CLIENTS = 50
TEAM_SHARE = 0.8
FEED_PAGE = 100


class Deployment:
    def __init__(self, stack, cluster, size):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cogniz-benchmark-")))
        self.cluster = cluster
        self.address = cluster.new_database() if cluster else f"sqlite:///{folder}/team.db"
        self.instances = [stack.enter_context(TeamServer(folder / name, self.address)) for name in "ab"]
        with self.instances[0].opened_database() as database:
            self.keys = [keys.create(database, f"user{number}", []) for number in range(CLIENTS)]
            self.cursors = fill(database, self.keys, size)
        if cluster:
            cluster.run("vacuumdb", "--analyze", f"--dbname={self.address}")

    def cpu_seconds(self):
        """The processor time that the instances and PostgreSQL have used so far."""
        roots = [instance.process.pid for instance in self.instances]
        if self.cluster:
            roots.append(self.cluster.process.pid)
        return sum(map(cpu_seconds_of_tree, roots))


def cpu_seconds_of_tree(pid):
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:  # It has just ended, and now counts with its parent.
        return 0
    ticks = sum(map(int, fields[11:15]))  # User and system time, its own and its ended children's.
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds_of_tree, children))


class Client:
    """http.client, because the clients share the processors with what they measure."""

    def __init__(self, deployment, number, seed):
        self.deployment = deployment
        self.chance = random.Random(f"{seed}-{number}")
        self.headers = {
            "Authorization": f"Bearer {deployment.keys[number]}",
            "Content-Type": "application/json",
        }
        self.connect(number % 2)

    def connect(self, instance):
        port = self.deployment.instances[instance].port
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def close(self):
        self.connection.close()

    def call(self, method, path, body=None, **parameters):
        target = f"{API_ROOT}{path}?{urlencode(parameters)}"
        self.connection.request(method, target, body and json.dumps(body).encode(), self.headers)
        reply = self.connection.getresponse()
        answer = reply.read()
        assert reply.status == 200, answer
        return answer

    def search(self):
        query = self.chance.choice(library_lines()[0])
        self.call("GET", "/search", project_id=PROJECT, query=query, limit=10)

    def feed(self):
        cursor = self.chance.choice(self.deployment.cursors)
        self.call("GET", "/changes", project_id=PROJECT, cursor=cursor, limit=FEED_PAGE)

    def store(self):
        self.send(self.new_records(1))

    def batch(self):
        self.send(self.new_records(20))

    def forget(self):
        """Stores a memory, and then forgets it."""
        (record,) = self.new_records(1)
        self.send([record])
        self.call("POST", "/batch", {"project_id": PROJECT, "records": [{**record, "forgotten": True}]})

    def new_records(self, count):
        return [
            {"id": f"{self.chance.getrandbits(96):024x}", "content": text, "audience": "team"}
            for text in self.chance.sample(fresh_texts(), count)
        ]

    def send(self, records):
        answer = json.loads(self.call("POST", "/batch", {"project_id": PROJECT, "records": records}))
        assert all(result["status"] in ("stored", "exists") for result in answer["results"])
        return answer["receipt"]


@cache
def fresh_texts():
    return [memory["text"] for memory in synthetic_memories(5000, seed=1)]


def fill(database, secrets, size):
    """Store the memories through the server's own code. Returns cursors from all over the history."""
    chance, memories, cursors = random.Random(0), synthetic_memories(size), []
    while batch := list(islice(memories, limits.BATCH_RECORDS)):
        key = keys.find_valid(database, secrets[len(cursors) % CLIENTS])
        offers = []
        for memory in batch:
            audience = "team" if chance.random() < TEAM_SHARE else "me"
            offer = StoredMemory(memory["id"], key.user, audience, category=memory["kind"])
            offers.append(offer.with_text(memory["text"], None))
        cursors.append(writing.store(Caller(key.user, key, database), PROJECT, "", offers).receipt)
    return cursors[:-1]


def with_all_clients(deployment, seed, work):
    def run(number):
        with closing(Client(deployment, number, seed)) as client:
            return work(client)

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [item for items in pool.map(run, range(CLIENTS)) for item in items]


def measure(deployment, action, seconds, seed):
    """Every client repeats the action without a pause. Returns each call's time, and the time of all."""
    began = time.perf_counter()

    def repeat(client):
        times = []
        while (start := time.perf_counter()) < began + seconds:
            getattr(client, action)()
            times.append(time.perf_counter() - start)
        return times

    return with_all_clients(deployment, f"{action}-{seed}", repeat), time.perf_counter() - began


def compare(deployments, action, rounds, seconds):
    """Print for each deployment a call's processor time, the calls a second, and their 95th percentile."""
    times, elapsed, cpu = defaultdict(list), Counter(), Counter()
    for deployment in deployments:
        measure(deployment, action, 1, "warm-up")
    for seed in range(rounds):
        for deployment in deployments[:: -1 if seed % 2 else 1]:
            cpu_before = deployment.cpu_seconds()
            calls, took = measure(deployment, action, seconds, seed)
            cpu[deployment] += deployment.cpu_seconds() - cpu_before
            times[deployment] += calls
            elapsed[deployment] += took
    figures = {
        "CPU ms a call": [cpu[each] * 1000 / len(times[each]) for each in deployments],
        "calls a second": [len(times[each]) / elapsed[each] for each in deployments],
        "p95 in ms": [statistics.quantiles(times[each], n=20)[-1] * 1000 for each in deployments],
    }
    for name, (small, large) in figures.items():
        print(f"{action:8}{name:18}{small:>11,.1f}{large:>11,.1f}{large / small:>11.2f}x", flush=True)


def lost_to_a_kill(deployment, seconds):
    """Clients of the killed instance resend to the other. Each acknowledged id must be in the feed once."""
    with closing(Client(deployment, 1, "mark")) as client:
        cursor = client.send(client.new_records(1))
    deadline, interrupted = time.monotonic() + seconds, []
    threading.Timer(seconds / 2, deployment.instances[0].kill).start()

    def write(client):
        acknowledged = []
        while time.monotonic() < deadline:
            records = client.new_records(1)
            try:
                client.send(records)
            except (OSError, http.client.HTTPException):
                interrupted.append(records)
                client.connect(1)
                client.send(records)
            acknowledged.append(records[0]["id"])
        return acknowledged

    acknowledged, fed, more = with_all_clients(deployment, "kill", write), Counter(), True
    with closing(Client(deployment, 1, "check")) as client:
        while more:
            page = json.loads(client.call("GET", "/changes", project_id=PROJECT, cursor=cursor))
            fed.update(change["id"] for change in page["changes"])
            cursor, more = page["cursor"], page["more"]
    wrong = sum(fed[each] != 1 for each in acknowledged)
    print(
        f"Kill: {len(acknowledged):,} acknowledged, {len(interrupted)} interrupted, {wrong} lost or doubled"
    )
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--sqlite", action="store_true", help="instead of PostgreSQL")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=5, help="of each round")
    options = parser.parse_args()
    fresh_texts()
    with ExitStack() as stack:
        cluster = None
        if not options.sqlite:
            cluster = stack.enter_context(Postgres(shared_buffers="2GB", max_wal_size="4GB"))
        deployments = [Deployment(stack, cluster, size) for size in options.sizes]
        print(f"{'':26}{options.sizes[0]:>11,}{options.sizes[1]:>11,}       ratio", flush=True)
        for action in ("search", "feed", "store", "batch", "forget"):
            compare(deployments, action, options.rounds, options.seconds)
        lost = lost_to_a_kill(deployments[1], 2 * options.seconds)
    sys.exit(1 if lost else 0)


if __name__ == "__main__":
    main()
