"""doctor."""

import sys

import click

from cogniz_hooks.cli.terminal import examples, json_option, print_json
from cogniz_hooks.doctor.findings import FAULT

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command(epilog=examples("doctor", "doctor --repair"))
@click.option("--repair", is_flag=True, help="First rebuild the search index, and salvage a damaged store.")
@click.option("--round-trip", is_flag=True, help="Also write a probe to the back end, find it and delete it.")
@json_option
def doctor(repair: bool, round_trip: bool, as_json: bool) -> None:
    """Check the registration, configuration, store, key and backlog. Exits 1 on a fault."""
    from cogniz_hooks.doctor.checks import examine

    findings = list(examine(repair=repair))
    if round_trip:
        from cogniz_hooks.doctor.round_trip import probe_the_backend

        findings += probe_the_backend()
    if as_json:
        print_json([vars(finding) for finding in findings])
    for finding in () if as_json else findings:
        level = click.style(f"{finding.level:5}", fg=_COLOURS[finding.level])
        click.echo(f"{level}  {finding.check:13}  {finding.detail}")
        if finding.fix:
            click.echo(f"{'':22}Fix: {finding.fix}")
    if any(finding.level == FAULT for finding in findings):
        sys.exit(1)
