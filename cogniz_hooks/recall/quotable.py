"""Judge a record by what it is, rather than by how well it matched: its turns, and whether to quote it."""

import re

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import COMMIT, SOLUTION, TURN, Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.recall.excerpt import count_rule_words, title_of
from cogniz_hooks.recall.render import Record
from cogniz_hooks.search import weights
from cogniz_hooks.search.lexicon import topics_of

# Such as "commit" or "ok, push it to the release branch", but not "push notifications are late".
_ORDER_TO_COMMIT = (
    r"(?is)(?:ok,? |please |now )*(?:commit|push)(?:\W*|,? (?:and|then|all|it|th\w+)\b.{0,100})"
)
_TURNS_BEFORE = 3
_TURNS_AFTER = 8
_OPENING_LENGTH = 300  # Characters of a request. What follows is often pasted.


def turns_around(lead: Memory, session: list[Memory]) -> list[Memory]:
    """The lead in order with the turn that began its task, and those nearby that may be on its subject."""
    at = next((at for at, memory in enumerate(session) if memory.id == lead.id), None)
    if at is None:
        return [lead]
    before = _up_to_other_work(lead, session[:at][::-1][:_TURNS_BEFORE], weights.TALK_BEFORE)
    after = _up_to_other_work(lead, session[at + 1 :][:_TURNS_AFTER], weights.TALK_AFTER)
    around = []
    for memory in session:
        if memory.id == lead.id:
            around.append(lead)
        elif memory in after and memory.task == lead.task:
            # After "ok" comes the outcome, however short.
            if not _is_an_order_to_commit(memory):
                around.append(memory)
        elif (memory.id == lead.task or memory in before or memory in after) and not _is_a_receipt(memory):
            around.append(memory)
    return around


def _up_to_other_work(lead: Memory, turns: list[Memory], characters: int) -> list[Memory]:
    """Of the turns next to the lead, nearest first, those up to so much text or up to other work."""
    kept: list[Memory] = []
    for memory in turns:
        characters -= len(memory.text)
        if characters < 0 or _is_other_work(memory, [lead, *kept]):
            break
        kept.append(memory)
    return kept


def _is_other_work(memory: Memory, discussion: list[Memory]) -> bool:
    """A slash command; or another task that is long, or changes several files and none of those so far."""
    if memory.parts[0].text.startswith("/"):
        return True
    if memory.task == discussion[0].task:
        return False
    files = {path for each in discussion for path in each.files}
    is_elsewhere = bool(files) and len(memory.files) > 1 and files.isdisjoint(memory.files)
    return is_elsewhere or len(memory.text) > weights.LONGEST_REMARK


def is_a_chore(memory: Memory) -> bool:
    """A commit such as "fix lint", or a turn such as "commit and push". "Go on" may bring real changes."""
    if memory.kind == COMMIT:
        return len(memory.text) < weights.SHORT_COMMIT and is_chore(title_of(memory))
    request = memory.parts[0]
    if request.kind != turn.ASKED:
        return False
    return _is_an_order_to_commit(memory) or (is_chore(request.text) and not turn.changed_files(memory.parts))


def _is_an_order_to_commit(memory: Memory) -> bool:
    return bool(re.fullmatch(_ORDER_TO_COMMIT, memory.parts[0].text))


def _is_a_receipt(memory: Memory) -> bool:
    """A chore whose answer says no more than that it was done."""
    return is_a_chore(memory) and (_is_an_order_to_commit(memory) or len(memory.text) < _OPENING_LENGTH)


def deserves_a_quotation(record: Record, *, is_among_the_best: bool) -> bool:
    """Whether to quote a sure match that nobody asked for. What was written on purpose always deserves it.

    Diffs, reports and commit messages hold many words by chance. So a commit must be among the best, and
    name the topic in its subject. A conversation needs two signs of three: it is among the best, a request
    names the topic, or the user laid down a rule. A captured fix needs its error in the prompt.
    """
    lead = record.lead
    if lead.kind == COMMIT:
        has_a_body = len(lead.text) >= weights.SHORT_COMMIT
        return is_among_the_best and has_a_body and not topics_of(title_of(lead)).isdisjoint(record.terms)
    if lead.kind == SOLUTION and (errors := turn.errors_in(lead.parts[0])):
        topics = topics_of(" ".join(errors))
        return len(topics.intersection(record.terms)) >= weights.SAME_ERROR * len(topics)
    if lead.kind != TURN or lead.parts[0].kind == turn.PLAIN:
        return True
    if is_a_chore(lead):
        return False
    requests = []
    for memory in record.memories:
        requests += [part.text for part in turn.of_kind(memory.parts, *turn.USERS_WORDS)]
    openings = " ".join(request[:_OPENING_LENGTH] for request in requests)
    names_the_topic = not topics_of(openings).isdisjoint(record.terms)
    replies = [request for request in requests[1:] if len(request) <= weights.LONGEST_RULING]
    has_a_ruling = any(count_rule_words(reply) >= weights.RULING_WORDS for reply in replies)
    if is_among_the_best:
        return names_the_topic or has_a_ruling
    return names_the_topic and has_a_ruling
