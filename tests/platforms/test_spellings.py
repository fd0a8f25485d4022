"""Paths that differ in case, or in how an accent is encoded."""

import os
import unicodedata

import pytest

from cogniz_hooks.config import globs
from cogniz_hooks.parsing import ties
from cogniz_hooks.system import files

DECOMPOSED = unicodedata.normalize("NFD", "café")


@pytest.mark.parametrize("ignores_case", [True, False])
def test_patterns_ignore_case_where_the_system_does(monkeypatch, ignores_case):
    for module in (globs, ties):
        monkeypatch.setattr(module, "NAMES_IGNORE_CASE", ignores_case)
    assert globs.matches(globs.compile_globs(["Private/*.md"]), "pRIVATE/plan.MD") == ignores_case
    assert ties.covers("Migrations/*.sql", "migrations/new.SQL") == ignores_case


@pytest.mark.parametrize("pattern, folder", [("café", DECOMPOSED), (DECOMPOSED, "café")])
def test_patterns_match_either_encoding_of_an_accent(pattern, folder):
    assert globs.matches(globs.compile_globs([f"{pattern}/"]), f"{folder}/menu.py")
    assert ties.covers(f"{pattern}/", f"{folder}/menu.py")


def test_another_spelling_is_inside_only_if_it_is_the_same_folder(tmp_path):
    for name in ("Café", DECOMPOSED):
        (tmp_path / name).mkdir(exist_ok=True)
    is_the_same = len(os.listdir(tmp_path)) == 1
    found = files.relative_to(str(tmp_path / DECOMPOSED / "src" / "a.py"), str(tmp_path / "Café"))
    assert found == ("src/a.py" if is_the_same else None)


@pytest.mark.skipif(os.name == "nt", reason="Windows resolves the case by itself")
def test_the_real_path_is_spelt_as_the_disk_lists_it(tmp_path, monkeypatch):
    root = tmp_path.resolve()
    (root / "Café" / "Src").mkdir(parents=True)
    # What macOS answers.
    known = {files.folded(str(path)) for path in root.rglob("*")}
    monkeypatch.setattr(os.path, "lexists", lambda path: files.folded(path) in known)
    real = files.real_path(str(root / DECOMPOSED / "SRC" / "New.py"))
    assert files.composed(real) == str(root / "Café" / "Src" / "New.py")
