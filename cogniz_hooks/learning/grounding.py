"""Whether a rule that an agent wrote says what the user said, and nothing more.

The agent is not asked for a quotation, which could be attached to anything. The rule's own words are compared
with the user's, so a page that the agent read can add nothing to a rule, and turn nothing round.
"""

import re

from cogniz_hooks.learning import cues
from cogniz_hooks.learning.stances import (
    Stance,
    as_a_sequence,
    clauses_of,
    stances_by_clause,
    stances_of,
    usual_terms,
)
from cogniz_hooks.learning.typed import typed_sentences
from cogniz_hooks.model.matter import rivals_of

# Words that make a sentence stand alone without changing what it asks.
_FRAMING = frozenset(
    usual_terms(
        """
        across codebase convention default ensure explicitly forward future instead keep like make need next
        prefer preference project remember repo rule said stuff thing time told u use used user using
        want work
        """
    )
)
# Words that say where a stated preference applies. An agent may add these to a sentence that has a cue.
_SCOPE = frozenset(
    usual_terms(
        """
        add code command dependency directly file first git indent indentation install java javascript library
        manage management manager new node package python ruby run rust script tool typescript write
        """
    )
)
# What changes a command, though it is no word: a pipe, a redirection, a variable, a short option.
_SHELL_MARK = r"[|~$]|(?<![-=])>|&&|(?<![\w-])-[A-Za-z]\b"
_CONDITIONS = ("if", "unless", "only when", "except", "until", "as long as")
# Where or when something holds, up to the end of its clause.
_CIRCUMSTANCE = r"(?:^(?:on|in|for|during)|\b(?:if|unless|when|whenever|except|until)) (.*)"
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
            words = " ".join(passage)
            if _restates(rule, words) or _restates(as_a_sequence(rule), as_a_sequence(words)):
                return words
    return ""


def is_said_of_every_project(source: str, sentences: list[str]) -> bool:
    """Whether the source says so, or one of the sentences says no more than "that goes for all projects"."""
    if cues.is_for_every_project(source):
        return True
    for sentence in sentences:
        is_general = cues.is_for_every_project(sentence) or cues.has_phrase(sentence, ("globally",))
        terms = {stance.term for stance in _telling(stances_of(sentence))}
        is_bare = terms <= set(usual_terms("apply globally hold save")) and not cues.is_a_question(sentence)
        if is_general and is_bare and not cues.has_phrase(sentence, ("not", "don't")):
            return True
    return False


def _restates(rule: str, passage: str) -> bool:
    written, said = _telling(stances_of(rule)), _telling(stances_of(passage))
    shared = written & said
    # "Never run migration scripts" is not "never run scripts".
    if shared.isdisjoint(_core_of(said)):
        return False
    least_share = _LEAST_SHARE_KEPT
    if cues.sounds_lasting(passage):
        least_share = _LEAST_SHARE_OF_A_PREFERENCE
        written -= _fair_additions(rule, written - said, said)
    if written - said or any(mark not in passage for mark in re.findall(_SHELL_MARK, rule)):
        return False
    # Leaving words out changes a rule too: "delete the old logs" is not "delete the logs".
    if cues.has_phrase(passage, ("only",)) and not cues.has_phrase(rule, ("only",)):
        least_share = 1
    for clause in map(_telling, stances_by_clause(passage)):
        core = _core_of(clause)
        if core & shared and len(core & shared) < least_share * len(core):
            return False
    return not _drops_a_condition(rule, passage) and not _turns_the_order(rule, passage)


def _core_of(stances: set[Stance]) -> set[Stance]:
    return {stance for stance in stances if stance.term not in _SCOPE} or stances


def _fair_additions(rule: str, added: set[Stance], said: set[Stance]) -> set[Stance]:
    """Words of scope in a clause of the user's, and the tool that "no, use uv" turned down."""
    fair = set()
    said_terms = {stance.term for stance in said}
    for clause in stances_by_clause(rule):
        if clause & said:
            fair |= {stance for stance in clause if stance.term in _SCOPE}
    rivals = {rival for term in said_terms for rival in usual_terms(" ".join(rivals_of(term)))}
    fair |= {stance for stance in added if stance.is_against and stance.term in rivals}
    return {stance for stance in fair if stance.term not in said_terms or stance.term in _SCOPE}


def _drops_a_condition(rule: str, passage: str) -> bool:
    """ "Force push if I ask" is not "force push"."""
    kept = _terms(rule)
    for clause in clauses_of(passage.lower()):
        circumstance = re.search(_CIRCUMSTANCE, clause)
        terms = _terms(circumstance[1]) if circumstance else set()
        if terms and terms.isdisjoint(kept):
            return True
    has_one = cues.has_phrase(passage, _CONDITIONS)
    return has_one and not cues.has_phrase(rule, (*_CONDITIONS, "when", "whenever", "without"))


def _turns_the_order(rule: str, passage: str) -> bool:
    """ "Pull before you commit" has the words of "commit before you pull"."""
    for word in ("before", "after", "from"):
        written, said = _terms_after(word, rule), _terms_after(word, passage)
        if written and said and written.isdisjoint(said):
            return True
    return False


def _terms_after(word: str, text: str) -> set[str]:
    phrases = re.findall(rf"\b{word} (?!now on)(.*?)(?= to |[,;]|\. |$)", text.lower())
    return _terms(" ".join(phrases)) - _SCOPE


def _terms(text: str) -> set[str]:
    return set(usual_terms(text)) - _FRAMING


def _telling(stances: set[Stance]) -> set[Stance]:
    return {stance for stance in stances if stance.term not in _FRAMING}
