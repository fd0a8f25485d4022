"""The whole fault campaign. It takes about ten minutes on two cores."""

import argparse
import os
import subprocess
import sys

from harness import CLONE, scratch_machine

# isort: split
from campaign.damage import damage_and_repair
from campaign.kills import kill_storm
from campaign.leaks import feed_secrets
from campaign.upgrade import upgrade_under_load
from campaign.warm_faults import warm_storm
from support.fake_cogniz import FakeCogniz


def fuzz(project, server):
    command = [sys.executable, "-m", "pytest", "-q", "-n", "auto", "tests/e2e/test_fuzzing.py"]
    done = subprocess.run(command, cwd=CLONE, env=os.environ | {"FUZZ_EXAMPLES": "2000"}, capture_output=True)
    return {"2,000 examples each": done.stdout.decode().splitlines()[-1]}


PARTS = {
    "kills": lambda project, server: kill_storm(project, server, saves=10_000),
    "warm": lambda project, server: warm_storm(project, saves=5_000),
    "secrets": lambda project, server: feed_secrets(project, server, count=500),
    "damage": lambda project, server: damage_and_repair(project, memories=10_000, share=0.02, seed=0),
    "upgrade": lambda project, server: upgrade_under_load(project, saves=600),
    "fuzz": fuzz,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS)
    for name in parser.parse_args().only or PARTS:
        server = FakeCogniz()
        with scratch_machine() as machine:
            figures = PARTS[name](machine.project(), server)
        server.stop()
        print(name, *(f"  {label}: {value}" for label, value in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
