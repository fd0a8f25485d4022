"""The command `ui`."""

import os
import sys
import threading
import webbrowser

import click

from cogniz_hooks.cli.terminal import examples, say


@click.command(epilog=examples("ui", "ui --port 8790 --no-browser"))
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=0, help="Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def ui(port: int, no_browser: bool) -> None:
    """Open a local page of what is remembered, recalled and uploaded."""
    from cogniz_hooks.ui.server import PageServer  # Slow to load, which `--help` should not wait for.

    server = PageServer(os.getcwd(), port)
    try:
        click.echo(server.url)
        say("Whoever has this address on this machine can read and change your memories. Ctrl-C stops it.")
        if not no_browser and sys.stdout.isatty() and _has_a_screen():
            _open_browser(server.one_time_url)
        server.serve()
    except KeyboardInterrupt:
        say("Stopped.")


def _has_a_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _open_browser(url: str) -> None:
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
