"""The rules that an agent has kept, and of which the user is still to be told."""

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
