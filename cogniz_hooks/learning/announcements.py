"""The rules that an agent has kept, and of which the user is still to be told."""

from cogniz_hooks.model.matter import say_the_same
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.store.database import Store

_KEY = "rules to announce"


def add(store: Store, rule_id: str) -> None:
    with store.writing():
        store.state.set(_KEY, [*store.state.get(_KEY, []), rule_id])


def take(store: Store) -> list[str]:
    """Their ids, each only once."""
    if not store.state.get(_KEY):
        return []
    with store.writing(is_durable=False):
        ids: list[str] = store.state.get(_KEY)
        store.state.set(_KEY, [])
    return ids


def replaced_by(store: Store, rule: Memory) -> list[Memory]:
    """The other rules that it put out of force, without their own earlier versions."""
    versions = list(filter(None, map(store.memories.get, rule.corrected_ids)))
    ended_before = {each for version in versions for each in version.corrected_ids}
    return [
        each for each in versions if each.id not in ended_before and not say_the_same(each.text, rule.text)
    ]
