"""The tools and prompts as an agent sees them. Their docstrings cost tokens in every session.

Each call is answered by a short process, call.py. So a server, of which every session has one, holds little
more than the SDK however much it is used, and an upgrade takes effect at its next call.
"""

import json
import os
import sys
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.mcp.client import Client
from cogniz_hooks.model.memory import HANDOFF, WRITTEN_KINDS
from cogniz_hooks.system import process
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.json_fields import parse_object, text_in

_CALL = "import sys; sys.path.insert(0, sys.argv[1]); from cogniz_hooks.mcp.call import main; main()"
_LONGEST_CALL = 10 * MINUTE  # It may have to migrate a large store first.

WrittenKind = Annotated[str, Field(json_schema_extra={"enum": list(WRITTEN_KINDS)})]


class OfferedTools:
    def __init__(self, client: Client) -> None:
        self._client = client

    def recall(self, query: str, kind: str = "", file: str = "", max_age_days: float = 0) -> str:
        """Search past work, commits and notes by topic or date. kind: turn, commit, or one of remember's."""
        return _call(self._client, "recall", query=query, kind=kind, file=file, max_age_days=max_age_days)

    def why(self, file: str, line: int = 0) -> str:
        """The request, reasoning and commit behind a line, or a file's history."""
        return _call(self._client, "why", file=file, line=line)

    def get(self, ids: list[str], around: int = 1) -> str:
        """Whole records by id, with `around` turns before and after."""
        return _call(self._client, "get", ids=ids, around=around)

    def remember(
        self,
        text: str,
        kind: WrittenKind = "",
        files: tuple[str, ...] = (),
        supersedes: str = "",
        commands: tuple[str, ...] = (),
        everywhere: bool = False,
        call: Context[Any, Any] | None = None,
    ) -> str:
        """Keep a lasting fact and its reason. supersedes: the id that it corrects.

        A rule has only the user's words, and is shown before its `commands`. everywhere: all their projects.
        """
        session = text_in(call.request_context.meta, "sessionId") if call else ""
        return _call(
            self._client,
            "remember",
            text=text,
            kind=kind,
            files=files,
            supersedes=supersedes,
            commands=commands,
            everywhere=everywhere,
            session=session,
        )

    def handoff(self, text: str) -> str:
        """Say where work stands and what is next. The next session opens with it."""
        return self.remember(text, HANDOFF)

    def feedback(self, id: str, verdict: Literal["helpful", "wrong"], reason: str = "") -> str:
        """Rank a record higher or lower."""
        return _call(self._client, "feedback", id=id, is_helpful=verdict == "helpful", reason=reason)

    def forget(self, id: str) -> str:
        """Erase a record for good. Only if the user asks."""
        return _call(self._client, "forget", id=id)


class OfferedPrompts:
    """An agent may pass on only the first word of an argument, while its model sees all that was typed."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def remember(self, text: str = "") -> str:
        """Keep a decision or note."""
        return (
            "Call the cogniz-hooks `remember` tool with all that I typed after this command, or else with "
            f"what we just settled. Give its reason, the kind that fits and its files.\n\n{text}"
        ).strip()

    def recall(self, query: str = "") -> str:
        """Ask the project's memory."""
        return (
            "Call the cogniz-hooks `recall` tool with all that I typed after this command, or else with our "
            f"current topic. Answer from the records, with their ids and freshness.\n\n{query}"
        ).strip()

    def handoff(self) -> str:
        """Hand this work to the next session."""
        return (
            "Call the cogniz-hooks `handoff` tool with a short note for whoever goes on: the goal, my "
            "constraints, what is done, what still fails, and the next step."
        )

    def review(self) -> str:
        """Check the current diff against stored decisions."""
        return _call(self._client, "review")

    def reflect(self) -> str:
        """Distil rules from what you said in past sessions."""
        return _call(self._client, "reflect")


def _call(client: Client, name: str, **arguments: object) -> str:
    request = {"agent": client.agent, "directory": client.directory, "name": name, "arguments": arguments}
    command = [sys.executable, "-I", "-X", "utf8", "-c", _CALL, PRODUCT_ROOT]
    with process.time_allowance(_LONGEST_CALL):
        result = process.run(command, dict(os.environ), stdin=json.dumps(request))
    reply = parse_object(result.output)
    if "text" not in reply:
        raise Fault(text_in(reply, "fault") or "the call failed; run `cogniz-hooks doctor`")
    return text_in(reply, "text")
