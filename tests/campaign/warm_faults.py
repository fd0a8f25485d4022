"""Saves through the client, while the warm process is killed, frozen and outdated at random moments."""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from support.machine import wait_for
from support.warm import all_of_ours, client_command, owner, ready, with_a_copy_of_the_product

from campaign.kills import save, saves_here

WRITERS = 3
SAVES_A_FAULT = 15


def warm_storm(project, saves, seed=0):
    project = with_a_copy_of_the_product(project)
    machine, chance, faults = project.machine, random.Random(seed), Counter()
    command = client_command(project.clone, "auto-save")
    harms = {
        "killed": lambda process: os.kill(process, signal.SIGKILL),
        "frozen": lambda process: os.killpg(process, signal.SIGSTOP),
        "outdated": lambda process: (project.clone / "cogniz_hooks/__init__.py").touch(),
    }

    def timed_save(number):
        began = time.monotonic()
        assert save(project, number, command=command)
        return time.monotonic() - began

    def is_gone(process, number):
        """A save is sent again until the process has met one, since a spare may take it."""
        timed_save(number)
        return process not in all_of_ours(machine)

    waits = [timed_save(0)]  # With no warm process at all.
    with owner(project), ThreadPoolExecutor(WRITERS) as pool:
        process = None
        for first in range(1, saves, SAVES_A_FAULT):
            process = ready(machine, other_than=process)
            *during, after = range(first, first + SAVES_A_FAULT)
            batch = pool.map(timed_save, during)
            time.sleep(chance.uniform(0, 0.08))
            name = list(harms)[faults.total() % len(harms)]
            with suppress(ProcessLookupError):
                harms[name](process)
            faults[name] += 1
            waits += [*batch, timed_save(after)]
            wait_for(partial(is_gone, process, after))
    with suppress(AssertionError):
        wait_for(lambda: not all_of_ours(machine))
    left, here = all_of_ours(machine), saves_here(project)
    return {
        "saves": len(waits),
        **faults,
        "lost": len(set(range(len(waits))) - here.keys()),
        "doubled": sum(count > 1 for count in here.values()),
        "longest wait in seconds": round(max(waits), 2),
        "processes left": len(left),
    }
