"""Three machines and two users through a seeded history of work and faults. Set SYNC_SEEDS to run more."""

import json
import os
import random
import re
import signal
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field

import pytest
from support.forker import Forker
from support.git_host import TEAM_REF, GitHost, Hub
from support.relay import Relay
from support.team_server import TeamServer

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("SYNC_SEEDS", 2)))
STEPS = 60
MARK = re.compile(r"fact\d+x")


@dataclass(eq=False)
class Computer:
    user: str
    project: object
    skew: int = 0


@dataclass
class Fact:
    id: str
    mark: str
    origin: Computer
    audience: str
    supersedes: str | None = None
    is_forgotten: bool = False
    dropped_on: set = field(default_factory=set)


class World:
    def __init__(self, new_machine, url, keys, seed, *, tells_users_apart):
        self.chance, self.facts, self.tells_users_apart = random.Random(seed), {}, tells_users_apart
        self.relay = Relay(url)
        self.computers = [Computer(user, new_machine(user).project()) for user in ("ann", "ann", "bob")]
        self.forker = Forker(self.computers[0].project.machine.env)
        for computer in self.computers:
            if keys:
                computer.project.env = {
                    "COGNIZ_API_KEY": keys[computer.user],
                    "COGNIZ_API_URL": self.relay.url,
                }
            else:
                self.log_in_to_git(computer)

    def log_in_to_git(self, computer):
        computer.project.git("remote", "add", "origin", f"{self.relay.url}/acme/shop.git")
        for options in ([], ["--personal", "--url", f"{self.relay.url}/{computer.user}.git"]):
            status, output = self.run(computer, "login", "--backend", "git", "--yes", *options)
            assert status == 0, output

    def close(self):
        self.forker.close()
        self.relay.close()

    def run(self, computer, *arguments):
        return self.forker.run(computer.project, *arguments, skew=computer.skew)

    def held_by(self, computer):
        return [json.loads(line) for line in self.run(computer, "export")[1].splitlines()]

    def step(self):
        computer = self.chance.choice(self.computers)
        acts = {self.save: 5, self.correct: 2, self.forget: 2, self.share: 1, self.sync: 8, self.skew: 1}
        self.break_the_line()
        self.chance.choices(list(acts), list(acts.values()))[0](computer)

    def break_the_line(self):
        """An outage, a lost reply or a kill, at one of the next few requests."""
        fault, count = self.chance.choice([None, None, "outage", "drop", "kill"]), [self.chance.randrange(3)]

        def strikes():
            count[0] -= 1
            if fault == "kill" and count[0] == -1:
                os.kill(self.forker.child, signal.SIGKILL)
            return count[0] < 0 if fault == "outage" else bool(fault) and count[0] == -1

        self.relay.before, self.relay.after = self.chance.sample([strikes, lambda: False], 2)

    def pick(self, computer):
        held = {each["id"]: each for each in self.held_by(computer)}
        known = [fact for fact in self.facts.values() if fact.id in held]
        return (fact := self.chance.choice(known), held[fact.id]) if known else (None, None)

    def save(self, computer, *options, audience=None, supersedes=None):
        audience, mark = audience or self.chance.choice(["local", "me", "team"]), f"fact{len(self.facts)}x"
        status, output = self.run(computer, "remember", f"About {mark}", "--audience", audience, *options)
        assert status == 0, output
        self.facts[output.strip()] = Fact(output.strip(), mark, computer, audience, supersedes)

    def correct(self, computer):
        fact, held = self.pick(computer)
        if fact:
            self.save(computer, "--supersedes", fact.id, audience=held["audience"], supersedes=fact.id)

    def forget(self, computer):
        if fact := self.pick(computer)[0]:
            self.run(computer, "forget", fact.id)
            fact.dropped_on.add(computer)
            fact.is_forgotten |= fact.origin.user == computer.user or not self.tells_users_apart

    def share(self, computer):
        fact = self.pick(computer)[0]
        if fact and fact.origin.user == computer.user:
            status, output = self.run(computer, "share", fact.id, "--yes")
            assert status == 0 or "has been corrected" in output or "(unverified) can share" in output
            fact.audience = fact.audience if status else "team"

    def sync(self, computer):
        self.run(computer, self.chance.choice(["sync", "worker"]))

    def skew(self, computer):
        computer.skew = self.chance.choice([-86400, -600, 0, 600, 86400])

    def earlier(self, fact):
        while fact := self.facts.get(fact.supersedes):
            yield fact

    def subject_of(self, fact):
        """Whose version it is, and of which first fact."""
        *_, first = fact, *self.earlier(fact)
        return fact.origin.user, first.id

    def may_see(self, computer, fact):
        is_for_them = (
            fact.audience == "team" or computer.user == fact.origin.user or not self.tells_users_apart
        )
        return computer is fact.origin if fact.audience == "local" else is_for_them

    def settle_and_check(self):
        self.relay.before = self.relay.after = lambda: False
        for computer in self.computers * 2:
            self.run(computer, "sync")
        for computer in self.computers:
            status, output = self.run(computer, "sync")
            assert status == 0, output
            due = {
                fact.id: fact
                for fact in self.facts.values()
                if self.may_see(computer, fact) and not fact.is_forgotten and computer not in fact.dropped_on
            }
            held = [(each["id"], each["text"], each["audience"]) for each in self.held_by(computer)]
            assert sorted(held) == sorted(
                (fact.id, f"About {fact.mark}", fact.audience) for fact in due.values()
            )
            on_disk = MARK.findall(computer.project.machine.stored_bytes().decode("latin-1"))
            assert set(on_disk) == {fact.mark for fact in due.values()}
            hidden = {
                old.id
                for fact in due.values()
                for old in self.earlier(fact)
                if old.origin.user == fact.origin.user
            }
            listed = json.loads(self.run(computer, "list", "--json", "--limit", "999")[1])
            standing, uncorrected = {each["id"] for each in listed}, due.keys() - hidden
            assert standing <= uncorrected
            # Where a user has corrected the same thing twice, exactly one of the corrections stands.
            subjects = {self.subject_of(due[each]) for each in uncorrected}
            assert sorted(self.subject_of(due[each]) for each in standing) == sorted(subjects)
        sent = set(MARK.findall(b"".join(self.relay.sent).decode("latin-1")))
        assert not sent & {fact.mark for fact in self.facts.values() if fact.audience == "local"}

    def due_on_the_server(self):
        return sorted(
            fact.mark for fact in self.facts.values() if fact.audience != "local" and not fact.is_forgotten
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_with_our_own_server_which_is_also_restored_from_backups(new_machine, tmp_path, seed):
    with TeamServer(tmp_path / "server") as server:
        keys = {user: server.create_key(user) for user in ("ann", "bob")}
        with closing(World(new_machine, server.url, keys, seed, tells_users_apart=True)) as world:
            for step in range(STEPS):
                world.step()
                if step % 30 == 10:
                    backup = server.backup()
                elif step % 30 == 25:
                    server.restore(backup)
            world.settle_and_check()
            server.stop()
            with closing(sqlite3.connect(server.file)) as database:
                contents = [content for (content,) in database.execute("SELECT content FROM memories")]
            assert sorted(MARK.findall(" ".join(contents))) == world.due_on_the_server()


@pytest.mark.parametrize("seed", SEEDS)
def test_with_the_hosted_contract_where_a_key_is_one_user(new_machine, server, seed):
    keys = dict.fromkeys(("ann", "bob"), server.key)
    with closing(World(new_machine, server.url, keys, seed, tells_users_apart=False)) as world:
        for _ in range(STEPS):
            world.step()
        world.settle_and_check()
        assert sorted(MARK.findall(" ".join(server.contents()))) == world.due_on_the_server()


@pytest.mark.parametrize("seed", SEEDS)
def test_with_git_where_the_teams_ref_is_also_set_back(new_machine, tmp_path, seed):
    hubs = {name: Hub(tmp_path / "host" / f"{name}.git") for name in ("acme/shop", "ann", "bob")}
    hub = hubs.pop("acme/shop")
    with (
        GitHost(tmp_path / "host") as host,
        closing(World(new_machine, host.url, None, seed, tells_users_apart=True)) as world,
    ):
        for step in range(STEPS):
            world.step()
            if step % 30 == 10:
                backup = hub.git("rev-parse", TEAM_REF)
            elif step % 30 == 25:
                hub.git("update-ref", TEAM_REF, backup)
        world.settle_and_check()
    kept = [fact for fact in world.facts.values() if not fact.is_forgotten]
    assert set(MARK.findall(hub.reachable_text())) == {fact.mark for fact in kept if fact.audience == "team"}
    for user, private in hubs.items():
        due = {fact.mark for fact in kept if fact.origin.user == user and fact.audience != "local"}
        assert set(MARK.findall(private.reachable_text())) == due
