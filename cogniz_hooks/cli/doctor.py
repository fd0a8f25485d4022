"""The command `doctor`."""

import sys

import click

from cogniz_hooks.cli.terminal import examples, json_option, print_json
from cogniz_hooks.doctor.checks import examine
from cogniz_hooks.doctor.findings import FAULT, Finding
from cogniz_hooks.doctor.round_trip import probe_the_backend

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command(epilog=examples("doctor", "doctor --repair"))
@click.option("--repair", is_flag=True, help="First rebuild the search index, and salvage a damaged store.")
@click.option("--round-trip", is_flag=True, help="Also write a probe to the back end, find it and delete it.")
@json_option
def doctor(repair: bool, round_trip: bool, as_json: bool) -> None:
    """Check the registration, configuration, store, key and backlog. Exits 1 on a fault."""
    findings = list(examine(repair=repair))
    if round_trip:
        findings += probe_the_backend()
    if as_json:
        print_json([vars(finding) for finding in findings])
    else:
        for finding in findings:
            _print_finding(finding)
    if any(finding.level == FAULT for finding in findings):
        sys.exit(1)


def _print_finding(finding: Finding) -> None:
    level = click.style(f"{finding.level:5}", fg=_COLOURS[finding.level])
    click.echo(f"{level}  {finding.check:13}  {finding.detail}")
    if finding.fix:
        click.echo(f"{'':22}Fix: {finding.fix}")
