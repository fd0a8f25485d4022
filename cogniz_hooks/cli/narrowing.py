"""The options that narrow a listing to a period, a branch or a session."""

from collections.abc import Callable
from typing import TypeVar

import click

from cogniz_hooks.operations.sessions import find_session_id
from cogniz_hooks.parsing.periods import read_bounds
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection

Command = TypeVar("Command", bound=Callable[..., object])

branch_option = click.option("--branch", default="", metavar="NAME", help="Only from this branch.")
session_option = click.option("--session", default="", metavar="ID", help="Only from this session.")


def period_options(command: Command) -> Command:
    since = click.option(
        "--since", default="", metavar="DATE", help="Such as yesterday, Tuesday, '3 days ago' or 2026-03-04."
    )
    until = click.option("--until", default="", metavar="DATE", help="Up to the end of this date.")
    return since(until(command))


def selection_of(store: Store, *, since: str, until: str, branch: str, session: str = "") -> Selection:
    if session:
        session = find_session_id(store, session)
    return Selection(branch=branch, session=session).during(read_bounds(since, until))
