"""Time the registered hook commands with the shared model, and weigh the processes. It needs Linux."""

import argparse
import random
import statistics
import subprocess
import sys
import time

from harness import CLONE, scratch_machine, synthetic_memories
from support.downloads import DOWNLOADS
from support.installing import registered
from support.mcp_client import Client
from support.warm import model_ready, ready

from cogniz_hooks.store.database import Store
from cogniz_hooks.store.vectors import Vectors
from hooks import STOP, about_a_memory, cpu_seconds_of, files_holding, megabytes_of, session_events, timed

EMBEDDED = 300
RECALLS = 50


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    subprocess.run([sys.executable, "-I", "-m", "compileall", "-q", CLONE / "cogniz_hooks"], check=True)
    memories = list(synthetic_memories(options.memories))
    with scratch_machine() as machine:
        project = machine.project()
        project.commit("Start", files_holding(memories))
        project.load(*memories)
        project.cli("install")
        machine.settle()
        embed(project)
        start = time.perf_counter()
        with Client(project) as client:
            print(f"An MCP server starts in {time.perf_counter() - start:.2f} s.")
            processes = [ready(machine), model_ready(machine)]
            time_hooks(project, memories, options.runs, processes)
            chance = random.Random(0)
            for _ in range(RECALLS):
                client.call("recall", query=about_a_memory(memories, chance))
            print(f"After {RECALLS} recalls, it holds {megabytes_of(client.process.pid):.0f} MB.")
            print(
                "The warm process holds {:.0f} MB, and the model {:.0f} MB.".format(
                    *map(megabytes_of, processes)
                )
            )


def embed(project):
    """The time of a search does not depend on what the vectors mean, so most are made up."""
    with Store(str(project.store_path()), 10) as store, store.writing():
        vectors = Vectors(store.db)
        vectors.put((row, random.Random(row).randbytes(384)) for row in vectors.missing()[EMBEDDED:])
    project.env |= DOWNLOADS
    start = time.perf_counter()
    project.cli("sync")
    print(f"`sync` embeds {EMBEDDED} memories in {time.perf_counter() - start:.1f} s.")


def time_hooks(project, memories, runs, processes):
    """CPU time includes that of the warm process, of upkeep and of the model."""
    commands, chance, samples = registered(project), random.Random(0), {}
    for _ in range(runs + 1):
        for name, payload in session_events(project, memories, chance):
            if name not in ("prompt", "save an edit", STOP, "8 kB prompt"):
                continue
            bare = timed(project, [sys.executable, "-c", "pass"], {})
            before = sum(map(cpu_seconds_of, processes))
            run = timed(project, ["/bin/sh", "-c", commands[payload["hook_event_name"]]], payload)
            project.machine.settle()
            cpu = run.cpu + sum(map(cpu_seconds_of, processes)) - before
            samples.setdefault(name, []).append((run.wall / bare.wall, cpu, bare.cpu))
    print(f"{'Times a bare start':18}{'wall':>6}{'CPU':>7}")
    for name, (_, *after_the_first) in samples.items():
        walls, cpus, bare_cpus = zip(*after_the_first, strict=True)
        print(f"{name:18}{statistics.median(walls):5.1f}x {sum(cpus) / sum(bare_cpus):5.1f}x")


if __name__ == "__main__":
    main()
