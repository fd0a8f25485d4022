"""Which back end gets which key and which records."""

import json
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.fake_mem0 import FakeMem0
from support.fake_mnemo import FakeMnemo

from cogniz_hooks.config.connection import choose_connection
from cogniz_hooks.config.sources import Layer
from cogniz_hooks.sync.backends.scope import name_for

HOSTED = "https://cogniz.online/wp-json/memory/v1"
OWN = "https://memory.example"
MEM0 = {"backend": "mem0", "api_url": OWN}
MEM0_WITH_KEY = MEM0 | {"api_key": "admin"}


@pytest.fixture
def mem0():
    with FakeMem0() as made:
        yield made


@pytest.fixture
def choose(tmp_path):
    """Gives the address and the source of its key, or the warning. Nothing is contacted."""

    def layer(name, values):
        (tmp_path / name).write_text(json.dumps(values))
        return Layer(str(tmp_path / name), {f"cogniz.{key}": value for key, value in values.items()})

    def outcome(**sources):
        shell, project, login, home = (
            layer(name, sources.get(name, {})) for name in ("shell", "project", "login", "home")
        )
        as_read = layer("project", sources["unapproved"]) if "unapproved" in sources else project
        choice = choose_connection([shell, project], login, [home], [as_read])
        if not choice.connection:
            return "".join(choice.warnings)
        return choice.connection.url, choice.connection.key_origin.rpartition("/")[2]

    return outcome


@pytest.mark.parametrize(
    "sources, expected",
    [
        ({"shell": {"api_key": "admin"}, "project": MEM0}, (f"{OWN}#mem0", "shell")),
        ({"shell": {"api_key": "mp_1"}, "project": MEM0}, (f"{OWN}#mem0", "")),
        ({"project": MEM0, "home": {"api_key": "cogniz-key"}}, (f"{OWN}#mem0", "")),
        ({"shell": {"api_key": "cogniz-key"}, "login": MEM0_WITH_KEY}, (f"{OWN}#mem0", "login")),
        ({"project": {"api_url": HOSTED}, "login": MEM0_WITH_KEY}, (f"{OWN}#mem0", "login")),
        ({"project": {"api_url": HOSTED}, "home": MEM0_WITH_KEY}, (f"{OWN}#mem0", "home")),
        ({"project": {"backend": "cogniz", "api_key": "k"}, "home": MEM0_WITH_KEY}, (HOSTED, "project")),
        ({"shell": {"api_key": "mp_1", "user_id": "Dana Doe"}}, (HOSTED, "shell")),
        ({"project": {"user_id": "a,b"}, "login": MEM0_WITH_KEY}, (f"{OWN}#mem0,user_id=a%2Cb", "login")),
        ({"project": MEM0, "home": {"backend": "mnemo", "agent_id": "rocky"}}, (f"{OWN}#mem0", "")),
        ({"shell": {"api_key": "admin"}, "unapproved": {"backend": "mem0"}}, ""),
        ({"shell": {"api_key": "admin"}, "unapproved": MEM0}, ""),
    ],
)
def test_a_key_or_url_serves_only_the_back_end_it_was_set_for(choose, sources, expected):
    assert choose(**sources) == expected


@pytest.mark.parametrize(
    "sources, cause",
    [
        ({"shell": {"api_key": "m0sk_1"}}, "is for mem0, not cogniz"),
        ({"shell": {"api_key": "admin"}}, "does not look like one of hosted Cogniz"),
        ({"project": {"backend": "cogniz"}, "home": MEM0_WITH_KEY}, "is for mem0, not cogniz"),
        ({"shell": {"backend": "cogniz"}, "login": MEM0_WITH_KEY}, "is for mem0, not cogniz"),
        ({"shell": {"backend": "mnemo", "api_url": OWN}, "login": MEM0_WITH_KEY}, "is for mem0, not mnemo"),
        ({"shell": MEM0_WITH_KEY | {"api_url": HOSTED}}, "no URL is set for mem0"),
        ({"shell": {"backend": "cognee", "api_key": "k"}}, "no URL is set for cognee"),
        ({"shell": MEM0 | {"user_id": "Dana Doe"}}, "user_id must hold no spaces"),
        ({"shell": MEM0 | {"agent_id": "*"}}, "wildcard"),
        ({"shell": {"backend": "mnemo", "api_url": OWN, "agent_id": "a.b"}}, "agent_id must be"),
        ({"shell": {"backend": "cognee", "api_url": OWN, "dataset": "a.b"}}, "dataset must hold no"),
    ],
)
def test_a_mismatch_syncs_nothing_and_says_why(choose, sources, cause):
    assert cause in choose(**sources)


@given(st.text(min_size=1), st.text(min_size=1))
@example("my.shop", "my-shop")
@example("Shop", "shop")
@example("店", "社")
@example("a" * 70 + "1", "a" * 70 + "2")
def test_two_projects_never_get_one_name(one, other):
    name = name_for(one)
    assert re.fullmatch(r"[a-z0-9_-]{1,64}", name)
    assert (name == name_for(other)) == (one == other)
    assert name == one or name_for(name) != name


def test_login_refuses_before_sending_anything(project, mem0):
    for options, key, cause in [
        ((), mem0.key, "no default address"),
        (("--url", "https://cogniz.online"), mem0.key, "is hosted cogniz"),
        (("--url", mem0.url), "mp_0123456789", "a key for cogniz"),
        (("--url", mem0.url, "--dataset", "main"), mem0.key, "--dataset is not a setting of mem0"),
    ]:
        assert cause in project.cli("login", "--backend", "mem0", *options, stdin=key, status=1).stderr
    assert mem0.requests == []


def test_an_open_server_gets_no_key_of_another_back_end(project):
    project.env["COGNIZ_API_KEY"] = "a-cogniz-key"
    with FakeMnemo() as mnemo:
        mnemo.key = ""
        project.cli("login", "--backend", "mnemo", "--url", mnemo.url)
        project.remember("For Mnemo")
        project.machine.settle()
    assert mnemo.contents("For Mnemo") and not any(
        "a-cogniz-key" in str(each.headers) for each in mnemo.requests
    )


@pytest.mark.slow
def test_another_user_id_gets_nothing_old_and_what_waited_still_arrives(project, mem0):
    project.cli("login", "--backend", "mem0", "--url", mem0.url, "--user-id", "dana", stdin=mem0.key)
    mem0.stop()
    project.remember("For dana")
    project.machine.settle()
    mem0.start()
    said = project.cli("login", "--user-id", "eve", stdin=mem0.key).stdout
    assert f"Still waiting for {mem0.url}#mem0,user_id=dana: 1 record" in said
    project.remember("For eve")
    assert "user_id eve" in project.cli("login", stdin=mem0.key).stdout
    project.cli("sync")
    assert mem0.contents("For dana") == []
    project.cli("sync", COGNIZ_USER_ID="dana")
    stored = [(row["user_id"], row["memory"].partition("\n")[0]) for row in mem0.rows]
    assert stored == [("eve", "For eve"), ("dana", "For dana")]


def test_another_back_end_gets_what_waited_only_on_request(project, server, mem0):
    project.cli("login", "--url", server.url, stdin=server.key)
    server.stop()
    project.remember("Waiting")
    project.machine.settle()
    project.cli("login", "--backend", "mem0", "--url", mem0.url, stdin=mem0.key)
    project.cli("sync")
    assert mem0.rows == [] and project.json("status")["waiting_elsewhere"] == {server.url: 1}
    project.cli("sync", "--all")
    assert len(mem0.contents("Waiting")) == 1
    server.start()
    project.cli("login", "--url", server.url, stdin=server.key)
    project.cli("sync")
    assert len(server.contents("Waiting")) == 1


def test_ids_that_came_with_the_repository_are_unused_until_approved(project, mem0):
    project.cli("login", "--backend", "mem0", "--url", mem0.url, stdin=mem0.key)
    config = {"cogniz": {"user_id": "them", "agent_id": "theirs", "dataset": "public"}}
    project.commit("Start", {".claude/project-config.json": json.dumps(config)})
    status = project.json("status")
    assert status["url"] == f"{mem0.url}#mem0"
    assert all(f"{name} = {value}" in status["faults"][0] for name, value in config["cogniz"].items())
    assert "agent_id theirs, user_id them" in project.cli("login", "--yes", stdin=mem0.key).stdout
    assert project.json("status")["url"] == f"{mem0.url}#mem0,agent_id=theirs,user_id=them"
