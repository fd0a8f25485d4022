import runpy
import subprocess
import sys

import pytest
from support.machine import CLONE


@pytest.mark.parametrize("name", ["commands.md", "configuration.md"])
def test_the_reference_is_what_the_code_gives(name):
    path = CLONE / "docs" / name
    current = runpy.run_path(str(CLONE / "scripts" / "references.py"))["current_pages"]()[path]
    assert path.read_text(encoding="utf-8") == current, "run `python scripts/references.py`"


def test_only_the_command_that_is_run_is_loaded():
    script = (
        "import sys, cogniz_hooks.cli as cli; cli.commands.get_command(None, 'show'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    of_the_cli = {name.rpartition(".")[2] for name in loaded if name.startswith("cogniz_hooks.cli.")}
    assert of_the_cli == {"show", "opening", "terminal"}
    assert "pydantic" not in loaded


def test_a_mistyped_command_gets_a_suggestion(project):
    assert "'search'" in project.cli("serch", status=2).stderr
