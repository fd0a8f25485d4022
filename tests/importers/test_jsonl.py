"""JSON Lines as people write them."""

import io
import json

import pytest
from support.inside import workspace_of

from cogniz_hooks.importers.jsonl import read_memories
from cogniz_hooks.system.errors import Fault


def read(workspace, **fields):
    line = json.dumps({"text": "Totals are integer cents", **fields})
    return read_memories(workspace, io.BytesIO(line.encode("utf-8-sig") + b"\r\n"), "notes.jsonl")[0]


def test_a_misspelt_field_is_named(project):
    slips = {"Audience": "audience", "audiance": "audience", "file": "files", "createdAt": "created_at"}
    with workspace_of(project) as workspace:
        for given, meant in slips.items():
            with pytest.raises(Fault, match=f"line 1: unknown field '{given}'; did you mean '{meant}'"):
                read(workspace, **{given: "local"})


def test_an_unknown_field_is_kept_only_where_the_line_names_its_version(project):
    with workspace_of(project) as workspace:
        assert read(workspace, tags=["money"]).extra == {}
        assert read(workspace, version=3, tags=["money"]).extra == {"tags": ["money"]}


def test_a_file_is_known_however_its_path_is_written(project):
    with workspace_of(project) as workspace:
        for path in ("./src/cart.py", ".\\src\\cart.py", "src//cart.py", str(project.root / "src/cart.py")):
            assert read(workspace, files=[path, "src/../../outside.py"]).files == ["src/cart.py"]


def test_a_date_without_dashes_is_not_taken_for_seconds(project):
    with workspace_of(project) as workspace:
        assert read(workspace, created_at=1772582400).created_at == 1772582400
        for date in (20260304, "20260304"):
            with pytest.raises(Fault, match="created_at: must be written as in 2026-03-04"):
                read(workspace, created_at=date)


def test_a_rule_keeps_its_state_and_commands_without_a_version(project):
    rule = {"state": "proposed", "commands": ["pip install"]}
    project.load({"kind": "rule", "text": "Use uv, never pip", "rule": rule})
    (kept,) = project.json("rules")
    assert (kept["rule"]["state"], kept["rule"]["commands"]) == ("proposed", ["pip install"])
    assert "Use uv" not in project.session().start().context
