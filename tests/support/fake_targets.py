"""Every back end behind one face, for the tests that all of them must pass."""

from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass

from cogniz_hooks.model.memory import Memory, Origin, new_id
from cogniz_hooks.model.turn import plain
from cogniz_hooks.sync.backends import base, wire
from cogniz_hooks.sync.backends.git import ref_of
from support.cognee_account import CogneeAccount
from support.fake_cogniz import LOSE_REPLY, FakeCogniz
from support.fake_mem0 import FakeMem0
from support.fake_mem0_platform import FakeMem0Platform
from support.fake_mnemo import FakeMnemo
from support.fake_service import Relay
from support.git_host import GitHost, Hub
from support.team_server import Member


@dataclass
class Target:
    backend: str
    front: object  # What the product connects to. It has `url`, `requests`, `stop` and `start`.
    key: str
    contents: Callable
    add: Callable  # As another tool would.
    lose_next_reply: Callable
    model_calls: Callable = lambda: 0
    git_options: tuple = ()

    def log_in(self, project, *options, **expected):
        where = self.git_options or ("--url", self.front.url)
        arguments = ("login", "--backend", self.backend, *where, *options)
        return project.cli(*arguments, stdin=self.key, **expected)


def _losing(front, route):
    return lambda: front.fail_next(route, LOSE_REPLY)


@contextmanager
def team(name, server):
    key = server.create_key(f"dana-{name}", name)
    with Relay(server.site) as front, Member(server, key, name) as member:

        def contents(holding=""):
            return [text for text in member.texts(limit=100) if holding in text]

        yield Target(
            "cogniz", front, key, contents, member.store, _losing(front, "POST /wp-json/memory/v1/batch")
        )


@contextmanager
def cogniz(name):
    fake = FakeCogniz()
    try:
        yield Target(
            "cogniz",
            fake,
            fake.key,
            fake.contents,
            lambda text: fake.add(name, text),
            lambda: fake.fail_next_store(LOSE_REPLY),
        )
    finally:
        fake.stop()


@contextmanager
def mem0(name):
    with FakeMem0() as fake:
        yield _of_a_fake("mem0", fake, name, "POST /memories")


@contextmanager
def mem0_platform(name):
    with FakeMem0Platform() as fake:
        yield _of_a_fake("mem0", fake, name, "POST /v3/memories/add/")


@contextmanager
def mnemo(name):
    with FakeMnemo() as fake:
        yield _of_a_fake("mnemo", fake, name, "POST /writeback")


@contextmanager
def cognee(name, real):
    with CogneeAccount(real) as account:

        def add(text):
            account.add(name, text)
            account.build(name)

        front, losing = account.front, _losing(account.front, "POST /api/v1/add")
        yield Target("cognee", front, account.key, account.contents, add, losing, lambda: account.model_calls)


@contextmanager
def git(name, folder, *options):
    hub = Hub(folder / "memory.git")

    def add(text):
        (ref,) = [ref for ref in hub.refs() if name in ref] or [None]
        if not ref:  # Only a team's ref is made at login.
            ref = ref_of(name, {"is_personal": "yes"})
            hub.git("update-ref", ref, hub.git("commit-tree", "-m", "Start", hub.git("mktree")))
        hub.put_record(ref, new_id(), text=text)

    with GitHost(folder) as host:
        options = ("--url", f"{host.url}/memory.git", "--yes", *options)
        losing = _losing(host, "POST /memory.git/git-receive-pack")
        yield Target("git", host, "", hub.texts, add, losing, git_options=options)


def personal_git(name, folder):
    return git(name, folder, "--personal", "--upload", "changes")


def _of_a_fake(backend, fake, name, route):
    def add(text):
        fake.add(text, agent_id=name)

    return Target(backend, fake, fake.key, fake.contents, add, _losing(fake, route), lambda: fake.model_calls)


def client_of(backend, url, key, project="shop", **options):
    """The back end's class on its own. What it yields from `pull` counts as listed from then on."""
    listed = set()
    service = base.backend_class(backend)(
        base.Target(url, key, project, options=options, was_listed=listed.__contains__)
    )
    if backend == "mem0":
        service = service.most_capable(ask_again=False)

    def pull(*, everything=False):
        texts = []
        for page in service.arrivals(everything=everything):
            listed.update(record.remote_id for record in page)
            texts += [record.content for record in page if record.content]
        return texts

    service.pull = pull
    return closing(service)


def outgoing(text, memory_id=None, **fields):
    return wire.outgoing(
        Memory(
            id=memory_id or new_id(),
            parts=plain(text),
            created_at=1_772_619_072,
            origin=Origin.USER,
            **fields,
        ),
        "",
    )
