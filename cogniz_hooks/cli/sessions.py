"""The commands `sessions` and `reopen`."""

import os
import shutil
import signal
import subprocess
from itertools import islice

import click

from cogniz_hooks.agents import AGENTS
from cogniz_hooks.cli.narrowing import branch_option, period_options, selection_of
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import LIMIT, examples, json_option, print_json, print_table, room_after, say
from cogniz_hooks.operations.reopening import Launch, brief_of, launch_for
from cogniz_hooks.operations.sessions import PastSession, PastSessions, find_session_id, short_session_id
from cogniz_hooks.parsing.periods import read_period
from cogniz_hooks.system.clock import local_time
from cogniz_hooks.system.text import clean, clip, one_line

_USUAL_LIMIT = 20


@click.command(epilog=examples("sessions", "sessions last week", "sessions --unfinished"))
@click.argument("period", nargs=-1)
@period_options
@branch_option
@click.option("--unfinished", is_flag=True, help="Only those that left something open, on any branch.")
@click.option("--limit", type=LIMIT, metavar="N", help="How many to list.  [default: 20, or all that match]")
@json_option
def sessions(
    period: tuple[str, ...], unfinished: bool, limit: int | None, as_json: bool, **narrowing: str
) -> None:
    """List past sessions, or those of a PERIOD such as `last week`, with the task and outcome of each."""
    is_narrowed = bool(period or unfinished or any(narrowing.values()))
    if not limit and not is_narrowed:
        limit = _USUAL_LIMIT
    with opened() as (workspace, store):
        among = selection_of(store, **narrowing)
        if period:
            among = among.during(read_period(" ".join(period)))
        found = list(islice(PastSessions(workspace, store).newest(among, only_unfinished=unfinished), limit))
        if as_json:
            print_json([session.as_json() for session in found])
        elif found:
            _print_sessions({short_session_id(store, each.id): each for each in found}, workspace.root)
        elif unfinished:
            say("Nothing is left open.")
        else:
            say("No session matches." if is_narrowed else "No sessions yet.")


def _print_sessions(by_short_id: dict[str, PastSession], here: str) -> None:
    width = room_after(60)
    rows = []
    for short_id, session in by_short_id.items():
        facts = [local_time(session.last_at), session.agent, clip(session.task.branch, 30)]
        name = click.style(one_line(clean(short_id)), fg="yellow")
        rows.append((name, *facts, clip(session.title, width)))
        if session.outcome:
            rows.append(("", "", "", "", click.style(clip(f"→ {session.outcome}", width), dim=True)))
        for end in session.loose_ends:
            rows.append(("", "", "", "", clip(f"! {end}", width)))
        if session.loose_ends and session.folder not in ("", here):
            rows.append(("", "", "", "", f"in {session.folder}"))
    print_table(rows)


@click.command(epilog=examples("reopen 4f2a91c0", "reopen 4f2a91c0 --print", "reopen 4f2a91c0 --agent codex"))
@click.argument("prefix", metavar="ID")
@click.option("--print", "only_print", is_flag=True, help="Print the command instead of running it.")
@click.option("--agent", type=click.Choice(AGENTS), help="Hand the session's brief to another agent.")
@click.option("--brief", "only_brief", is_flag=True, help="Print the session's brief, and start nothing.")
def reopen(prefix: str, only_print: bool, agent: str | None, only_brief: bool) -> int:
    """Resume a session in its agent and folder. ID is that of the session, or of one of its memories."""
    with opened() as (workspace, store):
        session_id = find_session_id(store, prefix)
        launch = launch_for(workspace, store, session_id, agent or "")
        if only_brief and (session := PastSessions(workspace, store).get(session_id)):
            click.echo(brief_of(workspace, store, session))
            return 0
    say(*launch.notes)
    if not launch.command:
        click.echo(launch.brief)
        return 0
    program = shutil.which(launch.command[0])
    if only_print or not program:
        if not only_print:
            say(f"`{launch.command[0]}` is not on the PATH. This would reopen the session:")
        click.echo(launch.shell_line)
        return 0
    status = _run(os.path.abspath(program), launch)
    if status and not launch.brief:
        say(f"If it could not resume, `cogniz-hooks reopen {prefix} --brief` prints the session's brief.")
    return status


def _run(program: str, launch: Launch) -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the agent.
    environment = os.environ | {"PWD": launch.folder}  # Some agents trust it over the working folder.
    return subprocess.call([program, *launch.command[1:]], cwd=launch.folder, env=environment)
