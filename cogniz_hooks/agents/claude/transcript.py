"""Read a Claude Code transcript as the events that the hooks would have been sent."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.claude import NAME, prompt_of, tool_failure, tool_result
from cogniz_hooks.agents.fields import id_in, object_in, objects_in, text_in
from cogniz_hooks.agents.transcripts import Events, Row, moment_of, rows_holding
from cogniz_hooks.model.event import Action, Answered, Event, Prompted

_COMMANDS = ("<command-", "<bash-input>")
_NOT_TYPED = ("<local-command-", "<bash-std", "<system-reminder>", "<ide_", "[Request interrupted by user")
_MOST_OPEN_CALLS = 100


def starting_folder(path: Path) -> str:
    with path.open("rb") as file:
        return next((cwd for _, row in _rows(file) if (cwd := text_in(row, "cwd"))), "")


def events(file: BinaryIO, path: Path) -> Events:
    session = path.stem
    calls: dict[str, Row] = {}
    answer: list[str] = []
    answer_row: Row = {}
    offset, turn = 0, ""
    for offset, row in _rows(file):
        if row.get("isMeta") or row.get("isCompactSummary") or row.get("isApiErrorMessage"):
            continue
        blocks = _blocks(row)
        actions = [_outcome(calls, block, row) for block in blocks if block.get("type") == "tool_result"]
        if row["type"] == "assistant":
            for block in blocks:
                if block.get("type") == "tool_use":
                    calls = dict(list(calls.items())[-_MOST_OPEN_CALLS:]) | {text_in(block, "id"): block}
                    answer = []
                elif block.get("type") == "text" and not row.get("isSidechain"):
                    answer, answer_row = [*answer[-20:], text_in(block, "text")], row
        elif not actions and not row.get("isSidechain") and (prompt := _prompt(row, blocks)):
            # A fork gives the rows that it copies a new promptId, but leaves their turnPromptId.
            ids = (id_in(row, name) for name in ("turnPromptId", "promptId", "uuid"))
            key = next(filter(None, ids), f"{session}:{offset}")
            if key == turn:
                continue
            if answer and _stop_reason(answer_row) != "tool_use":
                yield offset, _event(Answered("\n\n".join(answer)), answer_row, session, turn)
            turn, answer, actions = key, [], [prompt]
        for action in actions:
            yield offset, _event(action, row, session, turn)
    if answer and _stop_reason(answer_row) == "end_turn":
        yield offset, _event(Answered("\n\n".join(answer)), answer_row, session, turn)


def _rows(file: BinaryIO) -> Iterator[tuple[int, Row]]:
    found = rows_holding(file, b'"user"', b'"assistant"')
    return (pair for pair in found if pair[1].get("type") in ("user", "assistant"))


def _blocks(row: Row) -> list[Row]:
    message = object_in(row, "message")
    return objects_in(message, "content") or [{"type": "text", "text": text_in(message, "content")}]


def _stop_reason(row: Row) -> str:
    return text_in(object_in(row, "message"), "stop_reason")


def _prompt(row: Row, blocks: list[Row]) -> Prompted | None:
    texts = [text_in(block, "text") for block in blocks]
    text = "\n".join(each for each in texts if each and not each.lstrip().startswith(_NOT_TYPED))
    if not text:
        return None
    is_typed = row.get("promptSource") != "system" and not text.lstrip().startswith(_COMMANDS)
    return prompt_of(text if is_typed else "")


def _outcome(calls: dict[str, Row], result: Row, row: Row) -> Action:
    call = calls.pop(text_in(result, "tool_use_id"), {})
    tool, given = text_in(call, "name"), object_in(call, "input")
    if not result.get("is_error"):
        return tool_result(tool, given, object_in(row, "toolUseResult"))
    error = text_in(result, "content") or "\n".join(
        text_in(each, "text") for each in objects_in(result, "content")
    )
    # Any other error is a call that was refused or interrupted, and never ran to its end.
    return tool_failure(tool, given, error) if error.startswith("Exit code") else Action()


def _event(action: Action, row: Row, session: str, turn: str) -> Event:
    branch = text_in(row, "gitBranch")
    return Event(
        action,
        agent=NAME,
        session=id_in(row, "sessionId") or session,
        turn=turn,
        at=moment_of(row.get("timestamp")),
        cwd=text_in(row, "cwd"),
        branch="" if branch == "HEAD" else branch,
    )
