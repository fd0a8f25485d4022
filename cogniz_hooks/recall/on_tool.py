"""What is recalled at the point of action: the fix for an error, and notes on a file or a command."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.store.cues import ATTACHED, ERROR, NAMED, PHRASE, Cues, bare

if TYPE_CHECKING:
    from cogniz_hooks.model.memory import Memory
    from cogniz_hooks.store.database import Store

_CANDIDATES = 30
# After these the command has not yet said what it does.
_LEADS_ON = ("run", "exec", "compose", "-m", "-c", "manage.py", "run-script")


def fixes_for(store: Store, failure: turn.Part) -> list[Memory]:
    from cogniz_hooks.parsing.error_lines import error_key, is_commonplace

    errors = turn.errors_in(failure)
    telling, common = (
        [line for line in errors if is_commonplace(line) == wanted] for wanted in (False, True)
    )
    sure, doubtful = (
        _called_up(store, [(ERROR, error_key(line)) for line in lines]) for lines in (telling, common)
    )
    known = {memory.id for memory in sure}
    return sure + [each for each in doubtful if each.id not in known and _is_of_the_same_place(each, failure)]


def _is_of_the_same_place(fix: Memory, failure: turn.Part) -> bool:
    """The failure names a file that the fix changed. A fix that changed none must be for the same program."""
    if fix.files:
        return any(path.rpartition("/")[2] in failure.text for path in fix.files)
    earlier = turn.of_kind(fix.parts, turn.FAILED)
    return not earlier or earlier[0].head.split()[:1] == failure.head.split()[:1]


def notes_on_file(store: Store, path: str) -> list[Memory]:
    return _called_up(store, _file_cues(path))


def notes_on_command(store: Store, stages: list[list[str]], paths: list[str]) -> list[Memory]:
    """`paths` are the project's files that the command mentions."""
    spellings = [[bare(word).lower() for word in words[:20]] for words in stages[:10]]
    # `python manage.py migrate` is also written about without its interpreter.
    spellings += [
        words[1:] for words in spellings if words[0] in ("python", "node", "bash", "sh") and words[1:]
    ]
    phrases = [(PHRASE, " ".join(words[:length])) for words in spellings for length in (1, 2)]
    found = [
        each for each in _called_up(store, phrases) if any(_names(each.text, words) for words in spellings)
    ]
    on_files = _called_up(store, [cue for path in paths for cue in _file_cues(path)])
    return list({memory.id: memory for memory in found + on_files}.values())


def _called_up(store: Store, cues: list[tuple[str, str]]) -> list[Memory]:
    rows = Cues(store.db).rows_for(cues, _CANDIDATES) if cues else []
    if not rows:
        return []
    memories, verdicts = store.memories.at_rows(rows), store.injections.verdicts()
    return [memories[row] for row in rows if row in memories and verdicts.get(row, 0) >= 0]


def _file_cues(path: str) -> list[tuple[str, str]]:
    steps = path.split("/")
    folders = ["/".join(steps[:length]) for length in range(1, len(steps) + 1)]
    endings = ["/".join(steps[start:]) for start in range(len(steps))]
    return [(ATTACHED, each) for each in folders] + [(NAMED, each) for each in {*folders, *endings}]


def _names(text: str, command: list[str]) -> bool:
    """`git push --force` names only a push that is forced, and `npm run deploy` not `npm run test`."""
    for position, span in enumerate(text.lower().split("`")):
        words = [bare(word) for word in span.split() if not (position % 2 and word.startswith("<"))]
        for start in (at for at, word in enumerate(words) if word == command[0]):
            named = words[start:]
            if position % 2:
                if all(word in command for word in named) and (start == 0 or len(named) > 1):
                    return True
                continue
            shared = next(
                (at for at, pair in enumerate(zip(named, command, strict=False)) if pair[0] != pair[1]), None
            )
            shared = min(len(named), len(command)) if shared is None else shared
            flag = next((word for word in named[shared : shared + 1] if word.startswith("-")), None)
            if shared > 1 and named[shared - 1] not in _LEADS_ON and (flag is None or flag in command):
                return True
    return False
