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
