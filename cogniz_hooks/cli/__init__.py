"""The `cogniz-hooks` command, and the one place where its failures become a line and an exit status."""

import io
import pkgutil
import sqlite3
import sys

import click

from cogniz_hooks import __version__
from cogniz_hooks.store.database import explain
from cogniz_hooks.system.encoding import restart_if_ascii
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import one_line

# Each command, and where in this package it is defined.
_COMMANDS = {
    "install": "install:install",
    "uninstall": "install:uninstall",
    "warm-up": "install:warm_up",
    "demo": "demo:demo",
    "search": "search:search",
    "list": "list_:list_memories",
    "show": "show:show",
    "sessions": "sessions:sessions",
    "reopen": "sessions:reopen",
    "why": "why:why",
    "brief": "brief:brief",
    "remember": "remember:remember",
    "handoff": "remember:handoff",
    "rules": "rules:rules",
    "share": "share:share",
    "feedback": "feedback:feedback",
    "forget": "forget:forget",
    "optimize": "optimize:optimize",
    "pause": "pause:pause",
    "resume": "pause:resume",
    "import": "import_:import_memories",
    "export": "export:export",
    "login": "login:login",
    "logout": "login:logout",
    "sync": "sync:sync",
    "status": "status:status",
    "doctor": "doctor:doctor",
    "projects": "projects:projects",
    "ui": "ui:ui",
    "mcp": "mcp:mcp",
    "serve": "serve:serve",
    "keys": "serve:key_commands",
    "completion": "completion:completion",
    "git-event": "git_event:git_event",
}


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(f"{__name__}.{_COMMANDS[cmd_name]}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Wrap each summary, which Click would cut off in mid-sentence."""
        rows = []
        for name in _COMMANDS:
            command = self.get_command(ctx, name)
            if command and not command.hidden:
                rows.append((name, command.get_short_help_str(limit=200)))
        with formatter.section("Commands"):
            formatter.write_dl(rows)


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="cogniz-hooks")
def commands() -> None:
    """Memory for coding agents. Commands act on the project of the current folder."""


# Click suggests one of these names for a mistyped command.
commands.commands.update({name: click.Command(name) for name in _COMMANDS})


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
