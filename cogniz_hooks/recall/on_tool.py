"""What is recalled at the point of action: the fix for an error, and notes on a file or a command."""

import re

from cogniz_hooks.model import fixes, turn
from cogniz_hooks.model.failures import names_file
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.error_lines import error_key, is_commonplace, is_mistyped, is_summary
from cogniz_hooks.store.cues import ATTACHED, ERROR, NAMED, PHRASE, Cues, bare
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import common_length

_CANDIDATES = 30
# A longer note is about many things, and two words in its prose may match a command by chance.
SHORT_NOTE = 400
# After these the command has not yet said what it does.
_LEADS_ON = ("run", "exec", "compose", "-m", "-c", "manage.py", "run-script")
_TOOLCHAIN_ERROR = (
    r"(?i)command not found|: \S+: not found|is not recognized as|(?:executable|linker)\b.* not found"
    r"|\.h'?:? (?:no such file|file not found)|cannot find -l|library not (?:found|loaded)|shared object"
    r"|pkg.config|pg_config|gyp err|xcrun|xcode|java_home|glibc|rustup|toolchain|externally.managed"
    r"|certificate|docker daemon|docker\.sock|eacces|enospc|emfile|too many open files|ebadengine|openssl"
    r"|unsupported (?:engine|class file)|requires (?:python|node|go|rustc)|failed building wheel"
)


def fixes_for(store: Store, failure: turn.Part) -> list[Memory]:
    """The solutions for this very error, those for the same command first."""
    cues = [(ERROR, error_key(line)) for line in turn.errors_in(failure)]
    found = [memory for memory in _called_up(store, cues) if applies_to(memory.parts, failure)]
    commands = shell.working_stages(failure.head)
    return sorted(found, key=lambda memory: shell.working_stages(memory.parts[0].head) != commands)


def applies_to(solution: list[turn.Part], failure: turn.Part) -> bool:
    """Whether to offer a solution that shares an error with the failure."""
    if not was_captured(solution):
        return True  # Someone wrote it down for that error.
    cured, *steps, passed = solution
    if turn.changed_files(steps) and not turn.output_of(cured):  # The present output may show the tie.
        cured = turn.failure(cured.head, turn.errors_in(cured), turn.output_of(failure))
    cured_errors, errors = _error_keys(cured), _error_keys(failure)
    # A store may hold solutions that are no more than what happened between a failure and a pass.
    if not cured_errors or not errors or fixes.fix_in(cured, steps, passed.head) != steps:
        return False
    is_vague = all(map(is_commonplace, cured_errors & errors))
    if files := turn.changed_files(steps):
        if not any(step.body or step.kind == turn.RAN for step in steps):
            return False  # The name of a file alone is no help.
        # An error that was in a file is the same one only in that file.
        needs_the_file = is_vague or any(names_file(cured.body, path) for path in files)
        has_the_file = any(names_file(failure.body, path) for path in files)
        return cured_errors <= errors and (has_the_file or not needs_the_file)
    if not (cured_errors <= errors or errors <= cured_errors):
        return False
    if is_mistyped(cured.body) and not steps:
        return bool(_programs(cured) & _programs(failure)) and fixes.repeats_mistake(
            failure.head, cured.head, passed.head
        )
    return not is_vague or bool(_programs(cured) & _programs(failure))


def was_captured(solution: list[turn.Part]) -> bool:
    return len(solution) > 1 and (solution[0].kind, solution[-1].kind) == (turn.FAILED, turn.PASSED)


def is_for_the_toolchain(solution: list[turn.Part]) -> bool:
    """Whether commands alone cured an error in the machine's tools, which any project may meet."""
    if not was_captured(solution) or turn.changed_files(solution):
        return False
    cured, *steps, _ = solution
    if not steps and is_mistyped(cured.body):
        return False
    return bool(re.search(_TOOLCHAIN_ERROR, cured.body))


def _error_keys(failure: turn.Part) -> set[str]:
    return {error_key(line) for line in turn.errors_in(failure) if not is_summary(line)}


def _programs(failure: turn.Part) -> set[str]:
    return {words[0] for words in shell.working_stages(failure.head)}


def notes_on_file(store: Store, path: str) -> list[Memory]:
    return _called_up(store, _file_cues(path))


def notes_on_command(store: Store, stages: list[list[str]], paths: list[str]) -> list[Memory]:
    """`paths` are the project's files that the command mentions."""
    spellings = []
    for stage in stages[:10]:
        words = [bare(word).lower() for word in stage[:20]]
        spellings.append(words)
        # `python manage.py migrate` is also written about without its interpreter.
        if words[0] in ("python", "node", "bash", "sh") and words[1:]:
            spellings.append(words[1:])
    phrases = [(PHRASE, " ".join(words[:length])) for words in spellings for length in (1, 2)]
    notes = {}
    for note in _called_up(store, phrases):
        if any(_names_command(note.text, words) for words in spellings):
            notes[note.id] = note
    for path in paths:
        notes.update((note.id, note) for note in notes_on_file(store, path))
    return list(notes.values())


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


def _names_command(text: str, command: list[str]) -> bool:
    """`git push --force` names only a push that is forced, and `npm run deploy` not `npm run test`."""
    for position, span in enumerate(text.lower().split("`")):
        is_code = position % 2 == 1
        words = [bare(word) for word in span.split() if not (is_code and word.startswith("<"))]
        for start, word in enumerate(words):
            if word != command[0]:
                continue
            named = words[start:]
            if is_code and set(named) <= set(command) and (start == 0 or len(named) > 1):
                return True
            if not is_code and len(text) <= SHORT_NOTE and _prose_begins_with(named, command):
                return True
    return False


def _prose_begins_with(words: list[str], command: list[str]) -> bool:
    """In prose nothing marks where a command ends, so two words must agree, and a flag after them."""
    shared = common_length(words, command)
    if shared < 2 or words[shared - 1] in _LEADS_ON:
        return False
    following = "".join(words[shared : shared + 1])
    return not following.startswith("-") or following in command
