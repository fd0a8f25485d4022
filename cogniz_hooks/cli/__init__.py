"""The `cogniz-hooks` command, and the one place where its failures become a line and an exit status."""

import io
import sqlite3
import sys

import click

from cogniz_hooks import __version__
from cogniz_hooks.cli import (
    account,
    completion,
    demo,
    doctor,
    handoff,
    housekeeping,
    install,
    mcp,
    projects,
    reading,
    serve,
    status,
    transfer,
    ui,
    writing,
)
from cogniz_hooks.store.database import explain
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.process import restart_if_ascii
from cogniz_hooks.system.text import one_line


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="cogniz-hooks")
def commands() -> None:
    """Memory for coding agents. Commands act on the project of the current folder."""


for command in (
    *(install.install, install.uninstall, install.warm_up, demo.demo),
    *(reading.search, reading.list_memories, reading.show),
    *(writing.remember, writing.share, writing.feedback, writing.forget),
    *(handoff.brief, handoff.handoff, handoff.git_event),
    *(transfer.import_memories, transfer.export),
    *(account.login, account.logout, account.sync),
    *(housekeeping.optimize, housekeeping.pause, housekeeping.resume, projects.projects),
    *(mcp.mcp, completion.completion),
    ui.ui,
    *(status.status, doctor.doctor),
    *(serve.serve, serve.key_commands),
):
    commands.add_command(command)


def main() -> None:
    restart_if_ascii()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(commands(prog_name="cogniz-hooks", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        help_command = f"{error.ctx.command_path if error.ctx else 'cogniz-hooks'} --help"
        click.echo(f"cogniz-hooks: {one_line(error.format_message())} See `{help_command}`", err=True)
        sys.exit(error.exit_code)
    except click.ClickException as error:
        sys.exit(f"cogniz-hooks: {error.format_message()}")
    except click.Abort:
        sys.exit("cogniz-hooks: stopped")
    except Fault as fault:
        sys.exit(f"cogniz-hooks: {fault}")
    except sqlite3.Error as error:
        sys.exit(f"cogniz-hooks: {explain(error)}. Run `cogniz-hooks doctor`")
    except OSError as error:
        sys.exit(f"cogniz-hooks: {explain(error)}")
