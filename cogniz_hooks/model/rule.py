"""What a rule has beside its text: when it applies, whose words it rests on, and this user's consent."""

from enum import Enum
from typing import NamedTuple

from cogniz_hooks.system.json_fields import JsonObject, number_in, objects_in, text_in, texts_in

MAX_RULE_LENGTH = 400
MAX_TIES, MAX_TIE_LENGTH = 10, 200
MAX_SOURCES, MAX_SOURCE_LENGTH = 5, 300


class RuleState(Enum):
    ACCEPTED = "accepted"  # This user stated or accepted it, so it is their instruction.
    RECEIVED = "received"  # It came by sync or import. It is in force, but quoted as data.
    PROPOSED = "proposed"
    REJECTED = "rejected"
    WITHDRAWAL = "withdrawal"  # No rule, but the version that tells other machines that one has ended.


class Source(NamedTuple):
    """Something that the user said, on which a rule rests."""

    words: str
    session: str = ""
    at: float = 0
    turn: str = ""  # The id of the memory that holds the words. Forgetting it erases them here too.


class Rule(NamedTuple):
    state: RuleState = RuleState.RECEIVED
    commands: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # Patterns, as in .gitignore.
    blocks: bool = False
    sources: tuple[Source, ...] = ()
    accepted_by: str = ""

    @property
    def is_in_force(self) -> bool:
        return self.state in (RuleState.ACCEPTED, RuleState.RECEIVED)

    @property
    def is_tied(self) -> bool:
        return bool(self.commands or self.files)

    def without_consent(self) -> "Rule":
        """As it counts when it comes from elsewhere: accepting and blocking are this user's own acts."""
        state = RuleState.RECEIVED if self.state is RuleState.ACCEPTED else self.state
        return self._replace(state=state, blocks=False, accepted_by="")


def rule_to_json(rule: Rule) -> JsonObject:
    return {
        "state": rule.state.value,
        "commands": list(rule.commands),
        "files": list(rule.files),
        "blocks": rule.blocks,
        "sources": [source._asdict() for source in rule.sources],
        "accepted_by": rule.accepted_by,
    }


def rule_from_json(fields: JsonObject) -> Rule:
    """A field that is missing or malformed gets its default. A state that we do not know is not in force."""
    try:
        state = RuleState(text_in(fields, "state") or RuleState.RECEIVED.value)
    except ValueError:
        state = RuleState.PROPOSED
    sources = []
    for source in objects_in(fields, "sources"):
        at = number_in(source, "at") or 0
        sources.append(
            Source(text_in(source, "words"), text_in(source, "session"), at, text_in(source, "turn"))
        )
    return Rule(
        state=state,
        commands=tuple(texts_in(fields, "commands")),
        files=tuple(texts_in(fields, "files")),
        blocks=fields.get("blocks") is True,
        sources=tuple(sources),
        accepted_by=text_in(fields, "accepted_by"),
    )
