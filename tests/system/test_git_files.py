"""What is read from git's own files, so that git need not be started."""

import pytest

from cogniz_hooks.system.git import checkout_at


@pytest.mark.parametrize("version", ["2", "4"])
def test_a_file_is_ignored_as_soon_as_it_is_no_longer_tracked(project, version):
    project.commit("Start", {"keys/a.txt": "1", "b.txt": "2"})
    project.git("update-index", "--index-version", version)
    project.put(".gitignore", "*.txt\n")
    checkout = checkout_at(str(project.root))
    assert [checkout.ignores(path) for path in ("keys/a.txt", "b.txt", "a.txt")] == [False, False, True]
    project.git("rm", "-q", "--cached", "keys/a.txt")
    assert checkout.ignores("keys/a.txt")


def test_a_branch_that_is_not_at_the_head_is_seen_loose_or_packed(project):
    project.commit("Start")
    project.git("branch", "other")
    checkout = checkout_at(str(project.root))
    assert not checkout.may_have_other_tips()
    project.commit("Go on")
    assert checkout.may_have_other_tips()
    project.git("pack-refs", "--all")
    assert checkout.may_have_other_tips()
    project.git("branch", "-f", "other")
    assert not checkout.may_have_other_tips()
