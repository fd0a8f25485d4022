"""A change that the working tree lacks is only called lost on evidence."""

import shutil
import time

import pytest
from support.inside import opened

from cogniz_hooks.model.memory import Memory, Origin
from cogniz_hooks.parsing.fingerprints import checked_evidence, combined, evidence_of_change
from cogniz_hooks.recall import freshness
from cogniz_hooks.system.process import time_allowance

BEFORE = "def total(prices):\n    log.debug('adding up the prices')\n    return sum(prices)\n"
CHANGES = {
    "replacement": ("cart.py", BEFORE.replace("sum(prices)", "round(math.fsum(prices), 2)")),
    "removal": ("cart.py", "def total(prices):\n    return sum(prices)\n"),
    "new file": ("tax.py", "def tax(amount):\n    return round(amount * RATE_OF_VALUE_ADDED_TAX, 2)\n"),
}


@pytest.fixture(params=CHANGES)
def change(request, project):
    project.commit("Start", {"cart.py": BEFORE, "docs/a.md": "a"})
    return dict([CHANGES[request.param]])


def work(project, change):
    session = project.session()
    session.prompt("Round the totals")
    session.write(*next(iter(change.items())))


def label(project):
    with opened(project) as (workspace, store):
        return freshness.Freshness(workspace, store).label(store.memories.newest_of(["turn"], 1))


def test_work_is_followed_through_the_stash_and_branches_until_it_is_dropped(project, change):
    work(project, change)
    project.git("stash", "-u")
    project.put("docs/a.md", "b")
    project.git("stash")
    assert label(project) == freshness.STASHED
    project.git("stash", "branch", "parked", "stash@{1}")
    project.commit("Park it")
    project.git("switch", "-q", "main")
    assert label(project) == freshness.ELSEWHERE
    project.git("update-ref", "refs/remotes/origin/parked", "parked")
    project.git("branch", "-D", "parked")
    assert label(project) == freshness.ELSEWHERE
    project.git("update-ref", "-d", "refs/remotes/origin/parked")
    assert label(project) in freshness.LOST
    with time_allowance(0):
        assert label(project) == freshness.UNKNOWN


@pytest.mark.slow
def test_work_that_a_rebase_has_put_aside_is_stashed(project, change):
    project.commit("Second", {"docs/a.md": "b"})
    work(project, change)
    project.git("add", "-A")
    project.git("rebase", "-i", "--autostash", "HEAD~", GIT_SEQUENCE_EDITOR="echo break >")
    assert label(project) == freshness.STASHED


def test_work_in_a_detached_worktree_is_there_until_the_worktree_goes(project, change):
    project.git("worktree", "add", "-q", "--detach", "../tree")
    work(project.at(project.root.with_name("tree")), change)
    project.put(".git/worktrees/tree/gitdir", "../../../../tree/.git\n")
    assert label(project) == freshness.OTHER_CHECKOUT
    project.machine.settle()
    project.root.with_name("tree").rename(project.root.with_name("moved"))
    assert label(project) == freshness.UNKNOWN


@pytest.mark.slow
def test_work_in_another_clone_on_the_same_branch_is_not_undone(project, change):
    project.git("clone", "-q", ".", "../second")
    second = project.at(project.root.with_name("second"))
    project.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    second.git("remote", "set-url", "origin", "https://example.com/acme/shop.git")
    work(second, change)
    assert label(project) == freshness.OTHER_CHECKOUT
    second.git("stash", "-u")
    assert label(project) == freshness.OTHER_CHECKOUT
    project.machine.settle()
    shutil.rmtree(second.root)
    assert label(project) == freshness.UNKNOWN


@pytest.mark.slow
def test_work_from_another_machine_is_lost_only_once_it_has_been_here(project, new_machine, change):
    laptop = new_machine().project(git=False)
    laptop.git("clone", "-q", project.root, ".")
    work(laptop, change)
    laptop.session().stop()
    project.cli("import", "-", stdin=laptop.cli("export").stdout)
    assert label(project) == freshness.UNKNOWN
    project.commit("Arrived", change)
    project.git("revert", "--no-edit", "HEAD")
    assert label(project) in freshness.LOST


def test_a_file_outside_a_sparse_checkout_is_not_gone(project):
    change = {"billing/tax.py": CHANGES["new file"][1]}
    work(project, change)
    project.commit("Add the tax", {"docs/a.md": "a"})
    project.git("sparse-checkout", "set", "docs")
    assert label(project) == freshness.UNKNOWN


def test_only_an_old_commit_whose_code_is_lost_is_long_gone():
    def is_long_gone(kind, days, label):
        made_at = time.time() - days * 86400
        memory = Memory(id="a", parts=[], kind=kind, created_at=made_at, origin=Origin.GIT)
        return freshness.is_long_gone(memory, label)

    assert is_long_gone("commit", 30, freshness.REPLACED)
    assert not is_long_gone("commit", 1, freshness.REPLACED)
    assert not is_long_gone("commit", 30, freshness.ELSEWHERE)
    assert not is_long_gone("decision", 30, freshness.GONE)


def test_evidence_from_outside_keeps_only_sound_fingerprints():
    sound = combined({}, {"a.py": evidence_of_change(["old = 1"], ["new = 2"], "old = 1", "new = 2")})
    assert checked_evidence({"a.py": sound["a.py"] | {"excerpt": "+ new = 2"}, "b.py": 1}) == sound
    odd = {"added": [[1, 9, "", True], [1, 9, "€uro", True], [1, -1, "abcd", True], "x"], "seam": [1]}
    assert checked_evidence({"a.py": odd}) == {"a.py": {"added": [], "removed": []}}
