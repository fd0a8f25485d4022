"""Hooks of two versions, one with a newer store format, at work on one store."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from support.machine import CLONE

from campaign.kills import WRITERS, save, saves_in

NEXT_FORMAT = """
MIGRATIONS.append(lambda db: db.execute("ALTER TABLE memories ADD COLUMN later TEXT NOT NULL DEFAULT ''"))
"""


def upgrade_under_load(project, saves):
    newer = project.machine.folder / "newer"
    for name in ("cogniz_hooks", "hooks"):
        shutil.copytree(CLONE / name, newer / name)
    with (newer / "cogniz_hooks/store/migrations.py").open("a") as schema:
        schema.write(NEXT_FORMAT)
    project.cli("status")
    # The old alone, then both, then the new alone.
    clones = [newer if number * 3 // saves + number % 2 > 1 else CLONE for number in range(saves)]
    with ThreadPoolExecutor(WRITERS) as pool:
        assert all(pool.map(lambda number: save(project, number, clone=clones[number]), range(saves)))
    export = project.run([sys.executable, "-m", "cogniz_hooks", "export"], PYTHONPATH=str(newer))
    kept = saves_in([export.stdout.decode()])
    return {"saves": saves, "lost": saves - len(kept), "doubled": sum(count > 1 for count in kept.values())}
