"""Does the team server stay as fast at 1,000,000 memories as at 100,000, and survive a killed instance?

Each size is one project in a database of its own, served by two instances. The sizes take turns, so that
other load on the machine falls on both. Needs PostgreSQL, about 12 GB of disk and ten minutes.
"""

import argparse
import http.client
import json
import random
import statistics
import struct
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import psycopg
from harness import library_lines, synthetic_memories
from support.postgres import Postgres
from support.team_server import TeamServer

from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.team_server import API_ROOT, history, index, keys
from cogniz_hooks.team_server.record import Record

PROJECT = "shop"
CLIENTS = 50
TEAM_SHELF = CLIENTS + 1  # User number n has shelf n + 1.
TEAM_SHARE = 0.8
FEED_PAGE = 100
LOAD_CHUNK = 5000
TARGET = 2

COPY_HEADER, COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
POSTING_START = struct.pack(">hi", 3, 8)
cached_terms_of = cache(terms_of)


class Deployment:
    def __init__(self, stack, cluster, size):
        self.size = size
        self.database = cluster.new_database()
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cogniz-benchmark-")))
        self.instances = [stack.enter_context(TeamServer(folder / name, self.database)) for name in "ab"]
        with self.instances[0].opened_database() as database:
            self.keys = [keys.create(database, f"user{number}", []) for number in range(CLIENTS)]
        self.cursors = fill(self.database, size)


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


def fill(database, size):
    """Write the rows that the server would, by COPY. Returns cursors from all over the history."""
    chance, cursors, places, sizes, chunk = random.Random(0), [], Counter(), Counter(), []
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute("SET maintenance_work_mem = '1GB'")
        connection.execute("ALTER TABLE postings DROP CONSTRAINT postings_pkey")
        for change, memory in enumerate(synthetic_memories(size), 1):
            record = as_record(memory, change, chance)
            places[record.shelf] += 1
            sizes[record.shelf] += record.size
            record.place = places[record.shelf]
            chunk.append(record)
            if change % 97 == 0 and change < size - 2 * FEED_PAGE:
                cursors.append(record.token)
            if len(chunk) == LOAD_CHUNK or change == size:
                copy_in(connection, chunk)
                chunk.clear()
        connection.execute("ALTER TABLE postings ADD PRIMARY KEY (term, shelf, place)")
        connection.execute("INSERT INTO projects VALUES (1, %s, %s)", (PROJECT, size))
        for shelf, count in places.items():
            owner = "" if shelf == TEAM_SHELF else f"user{shelf - 1}"
            row = (shelf, owner, count, sizes[shelf], count)
            connection.execute("INSERT INTO shelves VALUES (%s, 1, %s, '', %s, %s, %s, 0, 0)", row)
        connection.execute("VACUUM ANALYZE")
        connection.execute("CHECKPOINT")
        (on_disk,) = connection.execute("SELECT pg_database_size(current_database())").fetchone()
    print(f"{size:,} memories of {sizes.total() / size:.0f} bytes take {on_disk / 1e9:.2f} GB", flush=True)
    return cursors


def as_record(memory, change, chance):
    user, is_team, text = chance.randrange(CLIENTS), chance.random() < TEAM_SHARE, memory["text"]
    return Record(
        id=memory["id"],
        author=f"user{user}",
        audience="team" if is_team else "me",
        content=text,
        category=memory["kind"],
        terms=index.packed([term for line in text.splitlines() for term in cached_terms_of(line)]),
        size=len(text.encode()) + len("{}"),
        project=1,
        shelf=TEAM_SHELF if is_team else user + 1,
        arrival=change,
        change=change,
        token=history.new_token(),
        stored_at=memory["created_at"],
    )


def copy_in(connection, records):
    with connection.cursor().copy(f"COPY records ({', '.join(vars(records[0]))}) FROM STDIN") as copy:
        for record in records:
            copy.write_row(tuple(vars(record).values()))
    with connection.cursor().copy("COPY history FROM STDIN") as copy:
        for record in records:
            copy.write_row((record.token, record.project, record.change))
    with connection.cursor().copy("COPY postings FROM STDIN (FORMAT binary)") as copy:
        copy.write(COPY_HEADER + b"".join(map(binary_postings, records)) + COPY_TRAILER)


def binary_postings(record):
    end = struct.pack(">iiii", 4, record.shelf, 4, record.place)
    big_endian = record.terms[::-1]
    terms = {big_endian[at : at + 8] for at in range(0, len(big_endian), 8)}
    return POSTING_START + (end + POSTING_START).join(terms) + end if terms else b""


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
    """For each deployment: calls a second, and their 95th percentile in milliseconds."""
    times, elapsed = defaultdict(list), Counter()
    for deployment in deployments:
        measure(deployment, action, 2, "warm-up")
    for seed in range(rounds):
        for deployment in deployments[:: -1 if seed % 2 else 1]:
            calls, took = measure(deployment, action, seconds, seed)
            times[deployment] += calls
            elapsed[deployment] += took
    rates = [len(times[each]) / elapsed[each] for each in deployments]
    return rates, [statistics.quantiles(times[each], n=20)[-1] * 1000 for each in deployments]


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
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=5, help="of each round")
    options = parser.parse_args()
    fresh_texts()
    slowdowns = []
    with ExitStack() as stack:
        cluster = stack.enter_context(Postgres(shared_buffers="2GB", max_wal_size="4GB"))
        deployments = [Deployment(stack, cluster, size) for size in options.sizes]
        print(f"{'':26}{options.sizes[0]:>11,}{options.sizes[1]:>11,}   slower by", flush=True)
        for action, per_call in (("search", 1), ("feed", 1), ("store", 1), ("batch", 20)):
            rates, p95s = compare(deployments, action, options.rounds, options.seconds)
            for name, (small, large), slowdown in (
                (f"{action}, a second", [rate * per_call for rate in rates], rates[0] / rates[1]),
                (f"{action}, p95 in ms", p95s, p95s[1] / p95s[0]),
            ):
                print(f"{name:26}{small:>11,.0f}{large:>11,.0f}{slowdown:>11.2f}x", flush=True)
                slowdowns.append(slowdown)
        lost = lost_to_a_kill(deployments[1], 2 * options.seconds)
    sys.exit(1 if lost or max(slowdowns) > TARGET else 0)


if __name__ == "__main__":
    main()
