"""Weigh the sentences of a conversation by how likely each is to state what it settled.

The matter is usually settled in the last turn that changes its file, or in a recap: by the user's correction,
or by a proposal that the user agrees to. What comes before is overruled, and what follows is often a chore.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.recall.digest import WORK_LABELS, Relevance, prose, work
from cogniz_hooks.recall.passages import ESSENTIAL, Passage, Sentence
from cogniz_hooks.recall.sentences import Wording

if TYPE_CHECKING:
    from collections.abc import Collection

    from cogniz_hooks.model.memory import Memory

_SAID, _OPENING = 2.0, 4.0


def weigh_conversation(turns: list[Memory], relevance: Relevance, matched: Collection[str]) -> list[Passage]:
    parts = [memory.parts for memory in turns]
    openings = [Wording(each[0].head[:200] if each and each[0].kind == turn.ASKED else "") for each in parts]
    raised = next(
        (at for at, each in enumerate(turns) if each.id in matched or relevance.of(each.text) >= 0.5), 0
    )
    files = set(next((memory.files for memory in turns[raised:] + turns[:raised][::-1] if memory.files), ()))
    settled = max((at for at, memory in enumerate(turns) if files.intersection(memory.files)), default=None)
    passages, has_drifted = [], False
    for at, memory in enumerate(turns):
        opening, reaction = openings[at], openings[at + 1] if at + 1 < len(turns) else Wording("")
        is_recap = at > raised and opening.recaps()
        is_back = is_recap or memory.id in matched or not files.isdisjoint(memory.files)
        has_drifted = (has_drifted or (at > raised and opening.digresses())) and not is_back
        standing = _SAID - 0.7 * has_drifted - (at < raised - 1)
        standing += 0 if settled is None or is_recap else 0.8 if at == settled else -1
        of_user = (
            standing + 0.5 * bool(memory.files) + 0.3 * opening.objects() - 0.8 * (at == 0 < len(turns) - 1)
        )
        of_answer = standing + 0.5 * (is_recap + opening.objects()) + 1.2 * reaction.only_agrees()
        of_answer += (
            1.0 * (at == len(turns) - 1) - 0.7 * reaction.objects() - 1.2 * (at == 0 < len(turns) - 1)
        )
        for part in parts[at]:
            if part.kind == turn.ASKED:
                sentences = prose(part.text, of_user, relevance)
                for sentence in sentences if len(sentences) > 2 else ():  # Someone explaining, not prompting.
                    sentence.worth += 1.2
            elif part.kind in WORK_LABELS:
                sentences = work(part, relevance) if at == settled or memory.id in matched else []
            elif part.kind == turn.FOUND:
                sentences = [Sentence(part.head, 0), *prose(part.body, standing, relevance)]
                for sentence in sentences[1:2]:
                    sentence.starts_line = True
            else:
                sentences = prose(part.text, of_answer, relevance)
                for position, sentence in enumerate(sentences):
                    sentence.worth += 0.8 / (1 + position / 2)
            if at == raised and part is parts[at][0] and sentences:
                sentences[0].worth = ESSENTIAL if len(turns) == 1 else max(sentences[0].worth, _OPENING)
            passages.append(Passage(memory.id, part.kind, sentences))
    return passages
