import pytest

from cogniz_hooks.recall import freshness

BEFORE = "import math\n\ndef total(prices):\n    return sum(prices)\n"
OLD, NEW = (
    "    return sum(prices)",
    "    cents = sum(round(p * 100) for p in prices)\n    return Money(cents, 'EUR')",
)
AFTER = BEFORE.replace(OLD, NEW)


@pytest.fixture(params=["turn", "commit", "imported turn"])
def worked(request, project):
    """A project whose `feature` branch changed cart.py, remembered in one of three ways."""
    project.commit("Start", {"cart.py": BEFORE})
    project.git("switch", "-qc", "feature")
    if request.param == "commit":
        project.commit("Count money in cents", {"cart.py": AFTER})
    elif request.param == "turn":
        session = project.session()
        session.prompt("Count money in cents")
        session.edit("cart.py", OLD, NEW)
        session.stop()
    else:
        lines = "".join(f"\n  + {line}" for line in NEW.split("\n"))
        text = f"Asked: Count money in cents\nChanged: cart.py\n  - {OLD}{lines}"
        project.load({"kind": "turn", "text": text, "files": ["cart.py"], "branch": "feature"})
    if request.param != "commit":
        project.commit("Work", {"cart.py": AFTER})
    project.cli("import")
    project.machine.settle()
    return project


def label(project, query="count money"):
    return project.json("search", query)[0]["freshness"]


def test_edits_in_the_working_tree(worked):
    reformatted = (
        AFTER.replace("'", '"').replace("Money(cents, ", "Money(\n\t\tcents,\n\t\t").replace("\n", "\r\n")
    )
    cases = [
        (AFTER + "\ndef tax():\n    return 0\n", freshness.PRESENT),
        (reformatted, freshness.PRESENT),
        (AFTER.replace("'EUR'", "currency"), freshness.CHANGED),
        (BEFORE.replace(OLD, "    return math.fsum(prices) / 1"), freshness.REPLACED),
        (BEFORE, freshness.UNDONE),
    ]
    for content, expected in cases:
        worked.put("cart.py", content)
        assert label(worked) == expected, content
    (worked.root / "cart.py").unlink()
    assert label(worked) == freshness.GONE


@pytest.mark.slow
def test_renames_and_moves_do_not_mislead(worked):
    (worked.root / "cart.py").rename(worked.root / "basket.py")
    assert label(worked) == freshness.PRESENT
    worked.commit("Rename")
    assert label(worked) == freshness.PRESENT
    worked.commit("Move", {"basket.py": "import math\n", "shop/sums.py": "# Sums\n" + AFTER[12:]})
    for number in range(25):
        worked.commit("Later", {"log.txt": str(number)})
    worked.cli("import")
    worked.machine.settle()
    assert label(worked) == freshness.PRESENT


@pytest.mark.slow
def test_branches_squashes_and_reverts(worked):
    worked.git("switch", "-q", "main")
    assert label(worked) == freshness.ELSEWHERE
    worked.git("merge", "-q", "--squash", "feature")
    worked.commit("Squashed")
    assert label(worked) == freshness.PRESENT
    worked.git("branch", "-D", "feature")
    assert label(worked) == freshness.PRESENT
    worked.git("revert", "--no-edit", "HEAD")
    assert label(worked) == freshness.UNDONE


def test_a_one_line_edit_is_judged_though_it_has_no_excerpt(project):
    project.configure(hooks={"auto_save": {"min_content_length": 50}})
    project.put("conf.py", "retries = 5\n")
    session = project.session()
    session.prompt("Count money retries")
    session.edit("conf.py", "5", "3")
    for content, expected in [
        ("retries=3", freshness.PRESENT),
        ("retries = 30", freshness.CHANGED),
        ("retries = 5", freshness.UNDONE),
    ]:
        project.put("conf.py", content)
        assert label(project) == expected


def test_a_turn_is_judged_by_its_net_change(project):
    project.put("cart.py", BEFORE)
    session = project.session()
    session.prompt("Count money")
    session.edit("cart.py", OLD, "    return first_attempt_at_it(prices)")
    session.edit("cart.py", "    return first_attempt_at_it(prices)", NEW)
    assert label(project) == freshness.PRESENT


def test_uncommitted_work_in_another_worktree_is_not_called_undone(project):
    project.commit("Start", {"cart.py": BEFORE})
    project.git("worktree", "add", "-q", "../tree")
    project.at(project.root.with_name("tree")).session().turn("Count money", files={"cart.py": AFTER})
    assert label(project) == freshness.ELSEWHERE


def test_a_note_follows_its_file_and_nothing_is_said_without_evidence(project):
    project.put("cart.py", AFTER)
    project.remember("Count money in cents", "--file", "cart.py")
    project.load({"text": "Shipping is free", "files": ["never-here.py", "cart.py"]})
    assert (label(project), label(project, "shipping")) == (freshness.UNCHANGED, None)
    project.put("cart.py", BEFORE)
    assert label(project) == freshness.CHANGED
    (project.root / "cart.py").unlink()
    assert label(project) == freshness.GONE


@pytest.mark.slow
def test_undone_work_ranks_lower_and_is_offered_as_such(project):
    for name in ("memcached", "redis"):
        content = f"def cache_exchange_rates(rates):\n    return {name}.store('exchange rates', rates)\n"
        project.put(f"{name}.py", "pass\n")
        project.session().turn(f"Cache the exchange rates in {name}", files={f"{name}.py": content})
    project.put("redis.py", "pass\n")
    context = project.session().prompt("How did we cache the exchange rates?").context
    order = [context.index(each) for each in (freshness.PRESENT, "memcached", "tried and undone", "redis")]
    assert order == sorted(order)


def test_an_addition_is_undone_only_if_nothing_took_its_place(project):
    def label():
        return project.json("search", "timeout")[0]["freshness"]

    project.commit("Start", {"a.py": "import os\n\nRETRIES = 3\n"})
    project.session().turn("Add a timeout", files={"a.py": "import os\n\nTIMEOUT = 30\nRETRIES = 3\n"})
    project.put("a.py", "import os\n\nTIMEOUT = 60\nRETRIES = 3\n")
    assert label() == "the change is no longer in the code"
    project.put("a.py", "import os\nRETRIES = 3\nOTHER = 1\n")
    assert label().startswith("tried and undone")
