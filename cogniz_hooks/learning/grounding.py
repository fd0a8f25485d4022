"""Whether a rule that an agent wrote says what the user said, and nothing more.

The agent is not asked for a quotation, which could be attached to anything. The rule's own words are compared
with the user's, so a page that the agent read can add nothing to a rule, and turn nothing round.
"""

from cogniz_hooks.learning import cues
from cogniz_hooks.learning.stances import Stance, clauses_of, stances_by_clause, stances_of
from cogniz_hooks.learning.typed import typed_sentences
from cogniz_hooks.search.lexicon import is_rare
from cogniz_hooks.store.terms import terms_of

# Words that make a sentence stand alone without changing what it asks.
_FRAMING = frozenset(
    terms_of(
        """
        across codebase convention default ensure forward future globally instead keep like make next prefer
        preference project remember repo repository rule said stuff thing time told use used user using want
        work
        """
    )
)
# Words that say where a stated preference applies. An agent may add these to a sentence that has a cue.
_SCOPE = frozenset(
    terms_of(
        """
        add code command dependency directly file install java javascript js library manage management manager
        new node package python ruby run rust script tool typescript write
        """
    )
)
_SENTENCES_AT_A_TIME = 3
# Of a clause. A stated preference may lose more, such as the package in "install httpx with uv, never pip".
_LEAST_SHARE_KEPT, _LEAST_SHARE_OF_A_PREFERENCE = 0.6, 0.5


def source_of(rule: str, message: str) -> str:
    """The sentences of the user's message on which the rule rests. Empty if there are none."""
    sentences = typed_sentences(message)
    for length in range(1, _SENTENCES_AT_A_TIME + 1):
        for start in range(len(sentences) - length + 1):
            passage = sentences[start : start + length]
            if any(cues.is_a_question(each) or cues.is_for_now(each) for each in passage):
                continue
            if _restates(rule, " ".join(passage)):
                return " ".join(passage)
    return ""


def _restates(rule: str, passage: str) -> bool:
    written, said = _telling(stances_of(rule)), _telling(stances_of(passage))
    shared = written & said
    if not shared:
        return False
    least_share = _LEAST_SHARE_KEPT
    if cues.sounds_lasting(passage):
        least_share = _LEAST_SHARE_OF_A_PREFERENCE
        written -= _fair_additions(rule, written - said, said)
    if written - said:
        return False
    # Leaving words out changes a rule too: "delete the old logs" is not "delete the logs".
    for clause in map(_telling, stances_by_clause(passage)):
        core = {stance for stance in clause if stance.term not in _SCOPE} or clause
        if core & shared and len(core & shared) < least_share * len(core):
            return False
    return not _drops_a_condition(rule, passage)


def _fair_additions(rule: str, added: set[Stance], said: set[Stance]) -> set[Stance]:
    """Words of scope in a clause of the user's, and the tool that "no, use uv" turned down."""
    fair = set()
    said_terms = {stance.term for stance in said}
    for clause in stances_by_clause(rule):
        if clause & said:
            fair |= {stance for stance in clause if stance.term in _SCOPE}
    unsaid = added - fair
    if len(unsaid) == 1 and cues.has_phrase(rule, ("use", "prefer")):
        (stance,) = unsaid
        if stance.is_against and is_rare(stance.term):
            fair.add(stance)
    return {stance for stance in fair if stance.term not in said_terms or stance.term in _SCOPE}


def _drops_a_condition(rule: str, passage: str) -> bool:
    """ "Force push if I ask" is not "force push"."""
    conditions = ("if", "unless", "only when", "except", "until", "as long as")
    has_one = any(cues.has_phrase(clause, conditions) for clause in clauses_of(passage))
    return has_one and not cues.has_phrase(rule, (*conditions, "when", "without"))


def _telling(stances: set[Stance]) -> set[Stance]:
    return {stance for stance in stances if stance.term not in _FRAMING}
