import ast
import os

from support.machine import CLONE

from cogniz_hooks.system.git import checkout_at


def test_only_the_known_modules_start_git():
    starters = set()
    for path in (CLONE / "cogniz_hooks").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.List) and node.elts and getattr(node.elts[0], "value", None) == "git":
                starters.add(path.relative_to(CLONE).as_posix())
    assert starters == {
        "cogniz_hooks/system/git.py",
        # It runs before the package can be imported. Its one question is local, and has a deadline.
        "cogniz_hooks/install/clone_finder.py",
        # It alone may use the network, in a clone of its own, for a remote that the user has logged in to.
        "cogniz_hooks/sync/backends/git_clone.py",
    }


def test_the_head_is_read_from_loose_and_packed_refs(project):
    checkout = checkout_at(str(project.root))
    assert checkout.head() == ""
    commit = project.commit("Start")
    assert checkout.head() == commit
    project.git("pack-refs", "--all")
    assert checkout.head() == commit


def test_a_worktree_with_relative_links_is_found_from_both_sides(project):
    project.commit("Start")
    project.git("worktree", "add", "-q", "../tree")
    tree = project.root.with_name("tree")
    (tree / ".git").write_text("gitdir: ../shop/.git/worktrees/tree\n")
    project.put(".git/worktrees/tree/gitdir", "../../../../tree/.git\n")
    assert [other.root for other in checkout_at(str(project.root)).siblings()] == [str(tree)]
    assert [other.root for other in checkout_at(str(tree)).siblings()] == [str(project.root)]


def test_a_hook_answers_though_git_never_does(project):
    project.commit("Start", {"a.py": "x = 1\n"})
    project.remember("Totals are in cents")
    project.machine.settle()
    stuck = project.put("../bin/git", "#!/bin/sh\nexec sleep 600\n")
    stuck.chmod(0o755)
    project.env["PATH"] = f"{stuck.parent}{os.pathsep}{os.environ['PATH']}"
    project.configure(history={"enabled": False})
    assert "git did not answer in time" in project.session().write("new.py", "x = 2\n").notice
