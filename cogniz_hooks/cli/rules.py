"""The command `rules`."""

import click

from cogniz_hooks.cli import rules_review
from cogniz_hooks.cli.opening import id_argument, opened
from cogniz_hooks.cli.terminal import examples, json_option, print_json, say
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.model.rule import RuleState
from cogniz_hooks.operations import rules as operations
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.proposals import propose_what_is_new
from cogniz_hooks.operations.rules import Entry

_HEADINGS = {
    RuleState.ACCEPTED: "In force:",
    RuleState.RECEIVED: "From others or from elsewhere, quoted to the agent as data until you accept them:",
    RuleState.PROPOSED: "Proposed, and not in force until you accept them:",
    RuleState.REJECTED: "Rejected or withdrawn:",
}


@click.group(invoke_without_command=True, epilog=examples("rules", "rules accept 3f2a91c0 --everywhere"))
@click.option("--rejected", is_flag=True, help="List the rejected and withdrawn ones instead.")
@json_option
@click.pass_context
def rules(context: click.Context, rejected: bool, as_json: bool) -> None:
    """List the rules in force here, and the proposed ones."""
    if context.invoked_subcommand:
        return
    with opened() as (workspace, store):
        propose_what_is_new(workspace, store)
        entries = operations.list_rules(workspace, store)
    entries = [entry for entry in entries if (entry.rule.state is RuleState.REJECTED) == rejected]
    if as_json:
        print_json([summary_of(entry.memory) | {"everywhere": entry.everywhere} for entry in entries])
        return
    if not entries:
        say('No rules. `cogniz-hooks remember "Use uv, never pip" --kind rule` writes one.')
    for state, heading in _HEADINGS.items():
        if lines := [describe(entry) for entry in entries if entry.rule.state is state]:
            click.echo("\n".join([heading, *lines]))


@rules.command()
@id_argument
@click.option("--everywhere", is_flag=True, help="For all your projects.")
@click.option("--block/--no-block", default=None, help="Refuse its commands and changes to its files.")
def accept(memory_id: str, everywhere: bool, block: bool | None) -> None:
    """Make a rule your own instruction, and print its id."""
    with opened() as (workspace, store):
        check_is_the_user(store, "accept a rule")
        entry = operations.find_rule(workspace, store, memory_id)
        draft = entry.draft()._replace(everywhere=everywhere or entry.everywhere)
        if block is not None:
            draft = draft._replace(blocks=block)
        outcome = operations.accept(workspace, store, entry, draft)
    click.echo(outcome.entry.memory.id)
    say(f"In force: {outcome.entry.memory.text}", *outcome.said)


@rules.command()
@id_argument
def reject(memory_id: str) -> None:
    """Turn down a proposed rule, or withdraw one that is in force."""
    with opened() as (workspace, store):
        entry = operations.find_rule(workspace, store, memory_id)
        if entry.rule.blocks:
            check_is_the_user(store, "withdraw a rule that blocks")
        say(*operations.reject(workspace, store, entry))


rules.add_command(rules_review.review)
rules.add_command(rules_review.write)


def describe(entry: Entry) -> str:
    """Its id and text, with a further line for where it applies and whose it is."""
    memory, rule = entry.memory, entry.rule
    facts = []
    if entry.everywhere:
        facts.append("everywhere")
    if rule.is_tied:
        ties = ", ".join(f"`{tie}`" for tie in (*rule.commands, *rule.files))
        facts.append(f"blocks {ties}" if rule.blocks else f"at {ties}")
    if memory.owner:
        facts.append(f"by {memory.owner}")
    if rule.sources and rule.sources[0].words:
        facts.append(f'you said "{rule.sources[0].words}"')
    lines = [f"  {memory.short_id}  {memory.text}"]
    if facts:
        lines.append(" " * (len(memory.short_id) + 4) + " · ".join(facts))
    return "\n".join(lines)
