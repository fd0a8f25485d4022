import runpy

from support.machine import CLONE


def test_the_settings_reference_is_what_the_schema_gives():
    script = runpy.run_path(str(CLONE / "scripts" / "settings_reference.py"))
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["current_page"](), "run `python scripts/settings_reference.py`"
