"""The configuration as the rest of the product sees it. schema.py describes each setting."""

from typing import Any, NamedTuple

from cogniz_hooks.config.globs import Glob
from cogniz_hooks.config.key_pointers import KeyPointer

GIT = "git"
# What a login to git keeps: the project's folder, if the remote is its repository's own; whether the
# address came from git's settings; and whether the login is the personal one.
FOLDER, IS_OWN_REMOTE, IS_PERSONAL = "folder", "is_own_remote", "is_personal"
WHOLE_REPOSITORY = "."

# The names of all our environment variables, for code that must not load the schema.
VARIABLES = (
    "COGNIZ_HOME",
    "COGNIZ_API_KEY",
    "COGNIZ_API_URL",
    "COGNIZ_BACKEND",
    "COGNIZ_USER_ID",
    "COGNIZ_AGENT_ID",
    "COGNIZ_DATASET",
    "COGNIZ_PROJECT_ID",
    "COGNIZ_DISABLE",
    "COGNIZ_DEBUG",
)


class SessionStart(NamedTuple):
    enabled: bool
    load_recent_memories: bool
    memory_limit: int
    context_length: int | None


class AutoSave(NamedTuple):
    enabled: bool
    min_content_length: int
    max_content_length: int
    excluded: list[Glob]
    sensitive: list[Glob]
    generated: list[Glob]


class SearchMemories(NamedTuple):
    enabled: bool
    automatic: bool
    trigger_keywords: list[str]
    search_limit: int
    context_length: int | None


class History(NamedTuple):
    enabled: bool
    commits: int


class Connection(NamedTuple):
    """A back end that a project syncs with."""

    backend: str = ""
    url: str = ""  # After a #, it names the back end and its options; see backends.address_of.
    key: KeyPointer | None = None
    key_origin: str = ""
    options: dict[str, str] = {}  # noqa: RUF012
    uploads_turns: bool = False
    remote_wait: float = 0
    is_personal: bool = False  # The user's own back end, which serves all projects.
    is_for_the_team_only: bool = False

    @property
    def goes_by_name(self) -> bool:
        """False on a repository's own git remote, where the repository is the project."""
        return FOLDER not in self.options

    def job(self, kind: str) -> str:
        """The name that this back end's jobs of that kind wait under."""
        return f"personal {kind}" if self.is_personal else kind

    @property
    def key_digest(self) -> str:
        """Differs between keys, and is too short to give one away."""
        return self.key[-1] if self.key else "none"


class Project(NamedTuple):
    store_id: str
    name: str
    is_named: bool  # By the configuration, rather than after its remote or folder.
    git_remote: str
    member: str  # This repository's or folder's key in the registry.
    title: str
    subfolder: str  # The directory pattern that makes it a project of its own within its repository, if any.
    directories: list[Glob] | None  # Of the mapping that applies, if one does.
    file_types: list[Glob] | None
    configured_backend: str
    configured_scopes: dict[str, dict[str, str]]  # By back end, without those of a login.
    configured_urls: dict[str, str]  # By back end, even while there is no key for it.
    questions: list[tuple[str, str]]  # What awaits approval; see trust.py.
    warnings: list[str]


class Settings(NamedTuple):
    project: Project
    connection: Connection | None
    personal_connection: Connection | None  # Where it is another than the project's.
    session_start: SessionStart
    auto_save: AutoSave
    search_memories: SearchMemories
    history: History
    disabled: bool
    debug: bool
    show_status: bool
    adopts_folder_project: bool
    markdown_folder: str
    mcp_audience: str  # Who may see what an agent writes through MCP: "me" or "team".
    author: str
    keys: list[KeyPointer]
    files: list[str]
    directory_patterns: list[list[Glob]]  # Of every mapping, in order.


def from_json(values: list[Any]) -> Settings:
    """JSON holds a named tuple as a plain list."""
    project, connection, personal, session_start, auto_save, search_memories, history, *rest = values
    return Settings(
        Project(*project),
        Connection(*connection) if connection else None,
        Connection(*personal) if personal else None,
        SessionStart(*session_start),
        AutoSave(*auto_save),
        SearchMemories(*search_memories),
        History(*history),
        *rest,
    )
