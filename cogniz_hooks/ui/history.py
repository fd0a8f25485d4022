"""The views Sessions and Files: what was done, and the request behind a file's changes."""

import shlex
from itertools import islice

from cogniz_hooks.operations.sessions import PastSession, PastSessions, short_session_id
from cogniz_hooks.operations.why import USUAL_LIMIT, account_for, split_location
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, freshness_tag, mention
from cogniz_hooks.ui.stores import OpenProject

_SESSIONS_A_PAGE = 20


def sessions(project: OpenProject, given: inputs.SessionsPage) -> Json:
    past = PastSessions(project.needed_workspace(), project.store)
    found = past.newest(project.selection(given), only_unfinished=given.unfinished, after=given.after)
    page = list(islice(found, _SESSIONS_A_PAGE + 1))
    rest = {"after": page[_SESSIONS_A_PAGE - 1].id} if len(page) > _SESSIONS_A_PAGE else None
    return {"items": [_session(project, each) for each in page[:_SESSIONS_A_PAGE]], "next": rest}


def file_history(project: OpenProject, given: inputs.FileHistory) -> Json:
    """Each page is as long as all before it, since the history is read from its newest change."""
    workspace, end = project.needed_workspace(), max(2 * given.skip, USUAL_LIMIT)
    account = account_for(workspace, project.store, *split_location(given.file), end + 1)
    items = []
    for change in account.changes[given.skip : end]:
        changed = change.turn.parts if change.turn else []
        items.append(
            change.as_json()
            | {
                "turn": change.turn and mention(change.turn),
                "commit_memory": change.commit and mention(change.commit),
                "edits": [part.text for part in changed if part.head == account.path and part.body],
                "freshness": freshness_tag(change.freshness),
            }
        )
    rest = {"skip": end} if len(account.changes) > end else None
    return {"items": items, "next": rest, "path": account.path, "line": account.line, "doubt": account.doubt}


def _session(project: OpenProject, session: PastSession) -> Json:
    short_id = short_session_id(project.store, session.id)
    return session.as_json() | {
        "short_id": short_id,
        "reopen": shlex.join(["cogniz-hooks", "reopen", short_id]),
    }
