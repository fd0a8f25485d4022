"""Time a new machine's first pull of 10,000 memories from a real team server."""

import time

from harness import scratch_machine, synthetic_memories
from support.team_server import TeamServer

MEMORIES = 10_000


def main():
    with scratch_machine() as old, scratch_machine() as new, TeamServer(old.folder / "server") as server:
        for machine, user, verb in ((old, "first", "push"), (new, "second", "pull")):
            project = machine.project()
            if machine is old:
                project.load(
                    *(each | {"kind": "note", "audience": "team"} for each in synthetic_memories(MEMORIES))
                )
            project.env = {"COGNIZ_API_KEY": server.create_key(user), "COGNIZ_API_URL": server.url}
            start = time.perf_counter()
            said = project.cli("sync", "--all").stdout.strip()
            print(f"{verb}: {time.perf_counter() - start:.1f} s. {said}")


if __name__ == "__main__":
    main()
