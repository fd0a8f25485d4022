"""Which agent has started the server, and in which project it works."""

import os

from mcp.server.mcpserver import Context
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult
from pydantic import ValidationError

from cogniz_hooks.agents import AGENTS, DEFAULT_AGENT
from cogniz_hooks.project.installed import is_installed
from cogniz_hooks.project.locate import Place, starting_at
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.file_uris import path_of_uri
from cogniz_hooks.system.files import is_within, relative_to

_ROOTS = "roots"
_ROOTS_SECONDS = 20
_START_IN_A_PROJECT = "Start `cogniz-hooks mcp` in the project's folder"


class Client:
    """An editor may start the server in the home folder or in its own, and name its workspace as a root."""

    def __init__(self, agent: str, *, is_installed_only: bool = False) -> None:
        self.agent = agent
        self._registered_for = agent
        self._is_installed_only = is_installed_only
        self._start = starting_at(os.getcwd())
        self._is_sure = self._start.checkout is not None and not _is_no_project(self._start)
        # Only the agent's own variable counts. It may have inherited another's, from another project.
        named = os.environ.get(f"{agent.upper()}_PROJECT_DIR", "")
        if os.path.isdir(named) and (agent == DEFAULT_AGENT or not self._is_sure):
            self._start, self._is_sure = starting_at(named), True
        self.directory = self._start.directory

    def may_be_served(self) -> bool:
        """False only where it is known to work in a project that was not installed."""
        return self._admits(self._start) or (not self._is_sure and _is_no_project(self._start))

    async def find_project(self, context: Context) -> InputRequiredResult | None:
        """Call it before each request, since roots change. Raises Fault if there is no one project.

        Newer protocols cannot be asked during a request. They are sent the result, and then repeat it.
        """
        self._note_name(context)
        if self._is_sure:
            return None
        roots = (context.input_responses or {}).get(_ROOTS)
        capabilities = context.client_capabilities
        if roots is None and capabilities and capabilities.roots is not None:
            if not context.session.can_send_request:
                return InputRequiredResult(input_requests={_ROOTS: ListRootsRequest()})
            roots = await _ask_for_roots(context)
        place = self._project_among(_places_of(roots))
        if not self._admits(place):
            raise Fault(f"cogniz-hooks is not installed in {place.root}")
        self.directory = place.directory
        return None

    def _note_name(self, context: Context) -> None:
        """Other agents read Claude Code's list of servers, as they read its hooks."""
        about = context.session.client_params
        if about and self._registered_for in ("", DEFAULT_AGENT):
            name = about.client_info.name.lower().replace("visual studio code", "copilot")
            self.agent = next((agent for agent in AGENTS if agent in name), self._registered_for)

    def _project_among(self, places: list[Place]) -> Place:
        if not _is_no_project(self._start):
            is_in_a_root = any(is_within(self._start.directory, place.directory) for place in places)
            if is_in_a_root or not places:
                return self._start
        if not places:
            where = self._start.directory
            raise Fault(f"the server runs in {where}, and was told of no workspace. {_START_IN_A_PROJECT}")
        if not all(place.shares_repository_with(places[0]) for place in places):
            raise Fault(f"the workspace has several projects, and any could be meant. {_START_IN_A_PROJECT}")
        return places[0]

    def _admits(self, place: Place) -> bool:
        return not self._is_installed_only or is_installed(self._registered_for, place)


async def _ask_for_roots(context: Context) -> ListRootsResult | None:
    about = ServerMessageMetadata(related_request_id=context.request_id)
    session: ServerSession = context.session
    try:
        return await session.send_request(ListRootsRequest(), ListRootsResult, _ROOTS_SECONDS, about)
    except (MCPError, ValidationError):
        return None


def _places_of(roots: object) -> list[Place]:
    if not isinstance(roots, ListRootsResult):
        return []
    folders = [path_of_uri(str(root.uri)) for root in roots.roots]
    return [starting_at(folder) for folder in folders if os.path.isdir(folder)]


def _is_no_project(place: Place) -> bool:
    """The home folder, one above it, or without git a program's hidden folder in it."""
    home = os.path.realpath(os.path.expanduser("~"))
    if is_within(home, place.directory):
        return True
    return not place.checkout and (relative_to(place.directory, home) or "").startswith(".")
