"""Time an explicit ask with search by meaning, through the real prompt hook. Needs the model."""

import argparse
import random
import statistics
import time

from harness import library_lines, scratch_machine, synthetic_memories
from support.downloads import DOWNLOADS

from cogniz_hooks.store.database import Store
from cogniz_hooks.store.vectors import Vectors

EMBEDDED = 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    memories = list(synthetic_memories(parser.parse_args().memories))
    with scratch_machine() as machine:
        project = machine.project()
        project.load(*memories[EMBEDDED:])
        # Only the model's time for a question is measured, so most vectors are made up.
        with Store(str(project.store_path()), 10) as store, store.writing():
            vectors = Vectors(store.db)
            vectors.put((row, random.Random(row).randbytes(384)) for row in vectors.missing())
        project.env |= DOWNLOADS
        start = time.perf_counter()
        project.load(*memories[:EMBEDDED])
        print(f"importing with embedding: {EMBEDDED / (time.perf_counter() - start):.0f} memories a second")
        seconds = []
        for line in random.Random(0).sample(library_lines()[0], 15):
            start = time.perf_counter()
            project.session().prompt(f"Do you remember this? {line}")
            seconds.append(time.perf_counter() - start)
        print(f"an explicit ask among {len(memories):,} memories: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
