"""Overwrite parts of a store, and repair it."""

import json
import random
import sys

PAGE = 4096


def exported(project):
    return {each["id"]: each for each in map(json.loads, project.cli("export").stdout.splitlines())}


def repair(project):
    findings = json.loads(
        project.run([sys.executable, "-m", "cogniz_hooks", "doctor", "--repair", "--json"]).stdout
    )
    assert [each for each in findings if each["level"] == "fault" and each["check"] != "registration"] == []


def damage_and_repair(project, memories, *, share, seed):
    """`share` of the pages, and the first, become noise."""
    chance = random.Random(seed)
    lengths = (chance.choice([5, 50, 200, 1500]) for _ in range(memories))
    project.load(
        *(
            {"text": f"Fact {at} é " + "word " * length, "files": ["a.py"]}
            for at, length in enumerate(lengths)
        )
    )
    project.cli("forget", forgotten := next(iter(exported(project))))
    before, path = exported(project), project.store_path()
    project.machine.settle()
    data = bytearray(path.read_bytes())
    for page in [0, *chance.sample(range(len(data) // PAGE), int(len(data) // PAGE * share))]:
        data[page * PAGE : (page + 1) * PAGE] = chance.randbytes(PAGE)
    path.write_bytes(data)

    repair(project)
    after = exported(project)
    return {
        "salvaged": sum(after.get(key) == value for key, value in before.items()),
        "of": len(before),
        "altered or revived": sum(before.get(key) != value for key, value in after.items())
        + (forgotten in after),
        "damaged file kept": [each.read_bytes() for each in path.parent.glob("*.salvaged-*")] == [data],
    }
