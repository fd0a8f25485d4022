"""Measures ranking and the gate through the real store and search path.

python benchmarks/recall.py FOLDER [--semantic]

FOLDER has a subfolder for each set, with `memories.jsonl` (id, text, files, created_at) and `queries.jsonl`
(query, answers, kind). Figures are percentages:

hit@k      an answer is among the first k results
injected   an answer is among the first three that pass the first prompt's bar, for a headline or more
foreign    anything passes that bar for another project's query
generic    anything passes it for a prompt such as "go on"
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cogniz_hooks.model.memory import COMMIT, Memory, Origin
from cogniz_hooks.model.turn import plain
from cogniz_hooks.search import gate
from cogniz_hooks.search.embeddings import Embeddings, question_in
from cogniz_hooks.search.find import search
from cogniz_hooks.search.sentence_model import find_weights
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import from_iso

COLUMNS = ("hit@1", "hit@3", "hit@10", "injected", "foreign", "generic")
SMALL_STORES = (200, 30, 1)

CHAT = (
    "Hi again, I hope your morning is going better than mine.",
    "Sorry for the slow reply, I was stuck in a planning meeting and then the train was late.",
    "My colleague is on holiday until Thursday, so I am covering for her.",
    "I don't know this part of the codebase very well yet.",
    "We have a demo for the sales people on Friday and I'd like it to go smoothly.",
    "No rush at all, take whatever time you need.",
    "Please keep the change small, and tell me if anything is unclear.",
    "I had a quick look myself last night but got nowhere.",
    "By the way, the office coffee machine is broken again.",
    "Our manager asked about it twice during standup.",
    "It's probably something obvious that I am overlooking.",
    "Thanks a lot, you were a great help yesterday!",
    "I have to pick up the kids at four, so I may not answer straight away.",
    "Feel free to ask questions before you dive in.",
)
LOG_LINES = (
    "2031-03-{day:02} 10:{day:02}:07,{n} INFO [scheduler] job {hex} finished in {n}ms queue=mail attempts=1",
    "2031-03-{day:02} 10:{day:02}:09,{n} DEBUG [db.pool] acquired connection {day} of 40, waited {n}us",
    "2031-03-{day:02} 10:{day:02}:11,{n} WARN [cache] evicted key session:{hex} size={n} reason=memory",
    '10.0.{day}.{day} - - "GET /api/v2/orders/{n}?page={day} HTTP/1.1" 200 {n} "-" "Mozilla/5.0"',
    "    at com.example.billing.InvoiceService.render(InvoiceService.java:{n})",
    "    at Module._compile (node:internal/modules/cjs/loader:{n}:{day})",
    "npm WARN deprecated inflight@1.0.{day}: This module is not supported, and leaks memory.",
    "[{n}/900] Building CXX object src/CMakeFiles/engine.dir/mesh_{hex}.cpp.o",
    "2031-03-{day:02} 10:{day:02}:15,{n} ERROR [worker-{day}] heartbeat missed, lease {hex} expired",
)


@dataclass(frozen=True)
class Query:
    text: str
    answers: frozenset[str]
    kind: str


@dataclass(frozen=True)
class RecallSet:
    name: str
    memories: list[Memory]
    queries: list[Query]


class Tally:
    def __init__(self) -> None:
        self._outcomes: dict[str, list[bool]] = defaultdict(list)

    def ask(self, store: Store, query: Query, embeddings: Embeddings | None = None) -> None:
        similarities = None
        if embeddings and (question := question_in(query.text)):
            similarities = embeddings.similarities(question)
        hits = search(store, query.text, 20, similarities=similarities, is_asked=False)
        matches = [hit.match for hit in hits]
        passing = gate.passing(matches, query.text, gate.Occasion.FIRST_PROMPT, by_meaning=bool(similarities))
        injected = [hit.memory.id for hit in hits if hit.match in passing][:3]
        if query.answers:
            for k in (1, 3, 10):
                self._outcomes[f"hit@{k}"].append(any(hit.memory.id in query.answers for hit in hits[:k]))
            self._outcomes["injected"].append(not query.answers.isdisjoint(injected))
        else:
            self._outcomes[query.kind].append(bool(injected))

    def percentages(self) -> dict[str, float]:
        return {column: 100 * statistics.mean(outcomes) for column, outcomes in self._outcomes.items()}


def read_set(folder: Path) -> RecallSet:
    memories, queries = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("memories.jsonl", "queries.jsonl")
    )
    return RecallSet(
        folder.name,
        [
            Memory(
                id=m["id"],
                kind=COMMIT,
                parts=plain(m["text"]),
                origin=Origin.GIT,
                files=m["files"],
                created_at=from_iso(m["created_at"]),
            )
            for m in memories
        ],
        [Query(q["query"], frozenset(q["answers"]), q["kind"]) for q in queries],
    )


@contextmanager
def holding(store: Store, memories: list[Memory]) -> Iterator[None]:
    store.db.execute("BEGIN")
    try:
        for memory in sorted(memories, key=lambda memory: memory.created_at):
            store.memories.add(memory)
        yield
    finally:
        store.db.rollback()


def unpadded(text: str, chance: random.Random) -> str:
    return text


def with_chat(text: str, chance: random.Random) -> str:
    """Six sentences of small talk before, after or around it, in one paragraph or several."""
    sentences = chance.sample(CHAT, 6)
    at = chance.choice((0, 3, 6))
    return (
        chance.choice((" ", "\n\n")).join([" ".join(sentences[:at]), text, " ".join(sentences[at:])]).strip()
    )


def with_log(text: str, chance: random.Random) -> str:
    """About 8 kB of log before, after or around it."""
    lines = [
        line.format(day=chance.randint(1, 28), n=chance.randint(100, 999), hex=f"{chance.getrandbits(32):x}")
        for line in chance.choices(LOG_LINES, k=96)
    ]
    lines.insert(chance.choice((0, 48, 96)), text)
    return "\n".join(lines)


def with_both(text: str, chance: random.Random) -> str:
    return with_log(with_chat(text, chance), chance)


PADDINGS = {"chat": with_chat, "8 kB log": with_log, "chat and log": with_both}


def measure_whole(store: Store, data: RecallSet, pad: Callable[[str, random.Random], str]) -> Tally:
    chance = random.Random(0)
    tally = Tally()
    with holding(store, data.memories):
        for query in data.queries:
            tally.ask(store, replace(query, text=pad(query.text, chance)))
    return tally


def measure_with_meaning(store: Store, data: RecallSet) -> list[Tally]:
    """A tally for the queries as they are, and one for each padding."""
    tallies = []
    with holding(store, data.memories):
        embeddings = Embeddings(store)
        list(embeddings.embed(embeddings.backlog(), threads=2))
        if embeddings.fault:
            raise SystemExit(embeddings.fault)
        for pad in (unpadded, *PADDINGS.values()):
            chance = random.Random(0)
            tallies.append(Tally())
            for query in data.queries:
                tallies[-1].ask(store, replace(query, text=pad(query.text, chance)), embeddings)
    return tallies


def measure_small(store: Store, data: RecallSet, size: int) -> Tally:
    """Each sampled store serves a few queries, and holds an answer to each that has one."""
    chance = random.Random(0)
    tally = Tally()
    queries = chance.sample(data.queries, len(data.queries))
    by_id = {memory.id: memory for memory in data.memories}
    step = max(1, size // 10)
    for start in range(0, len(queries), step):
        served = queries[start : start + step]
        ids = [min(query.answers) for query in served if query.answers] + chance.sample(list(by_id), size)
        with holding(store, [by_id[memory_id] for memory_id in list(dict.fromkeys(ids))[:size]]):
            for query in served:
                tally.ask(store, query)
    return tally


def print_row(label: str, tallies: list[Tally]) -> None:
    figures = [tally.percentages() for tally in tallies]
    cells = (f"{statistics.mean(f[c] for f in figures):.1f}" if c in figures[0] else "-" for c in COLUMNS)
    print(f"{label:24}" + "".join(f"{cell:>10}" for cell in cells), flush=True)


def print_each_and_mean(label: str, sets: list[RecallSet], tallies: list[Tally]) -> None:
    for data, tally in zip(sets, tallies, strict=True):
        print_row(f"{label}, {data.name}", [tally])
    print_row(f"{label}, mean", tallies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--semantic", action="store_true", help="also measure with the sentence model")
    arguments = parser.parse_args()
    if arguments.semantic and not find_weights():
        parser.error("--semantic needs the semantic extra and its model")
    sets = [read_set(path.parent) for path in sorted(arguments.folder.glob("*/memories.jsonl"))]
    if not sets:
        parser.error(f"no subfolder of {arguments.folder} has a memories.jsonl")
    print(" " * 24 + "".join(f"{column:>10}" for column in COLUMNS))
    with tempfile.TemporaryDirectory() as folder, Store(f"{folder}/memories.db", wait=1) as store:
        print_each_and_mean("lexical", sets, [measure_whole(store, data, unpadded) for data in sets])
        for label, pad in PADDINGS.items():
            print_row(f"padded: {label}", [measure_whole(store, data, pad) for data in sets])
        for size in SMALL_STORES:
            print_row(f"store of {size}", [measure_small(store, data, size) for data in sets])
        if arguments.semantic:
            plain_queries, *padded = zip(*(measure_with_meaning(store, data) for data in sets), strict=True)
            print_each_and_mean("meaning", sets, list(plain_queries))
            for label, tallies in zip(PADDINGS, padded, strict=True):
                print_row(f"meaning: {label}", list(tallies))


if __name__ == "__main__":
    main()
