"""doctor."""

import sys

import click

from cogniz_hooks.cli.terminal import json_option, print_json

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@click.option("--repair", is_flag=True, help="Rebuild the search index first.")
@json_option
def doctor(repair: bool, as_json: bool) -> None:
    """Check the registration, configuration, store, key and backlog. Exits 1 on a fault."""
    from cogniz_hooks.cli.checks import FAULT, examine

    findings = list(examine(repair=repair))
    if as_json:
        print_json([vars(finding) for finding in findings])
    for finding in () if as_json else findings:
        level = click.style(f"{finding.level:5}", fg=_COLOURS[finding.level])
        click.echo(f"{level}  {finding.check:13}  {finding.detail}")
        if finding.fix:
            click.echo(f"{'':22}Fix: {finding.fix}")
    if any(finding.level == FAULT for finding in findings):
        sys.exit(1)
