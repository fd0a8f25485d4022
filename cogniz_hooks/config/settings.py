"""The configuration as the rest of the product sees it: plain attributes, filled from the snapshot."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any

    from cogniz_hooks.config.globs import Glob
    from cogniz_hooks.config.keys import KeyPointer


class _Fields:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__.update(fields)


class SessionStart(_Fields):
    enabled: bool
    load_recent_memories: bool
    memory_limit: int
    context_length: int | None


class AutoSave(_Fields):
    enabled: bool
    min_content_length: int
    max_content_length: int
    excluded: list[Glob]
    sensitive: list[Glob]
    generated: list[Glob]


class SearchMemories(_Fields):
    enabled: bool
    automatic: bool
    trigger_keywords: list[str]
    search_limit: int
    context_length: int | None


class History(_Fields):
    enabled: bool
    commits: int


class Connection(_Fields):
    backend: str
    url: str  # After a #, it names the back end and its options; see backends.address_of.
    key: KeyPointer | None
    key_origin: str
    options: dict[str, str]
    uploads_turns: bool
    remote_wait: float

    @property
    def key_mark(self) -> str:
        """Differs between keys, and is too short to give one away."""
        return self.key[-1] if self.key else "none"


class Project(_Fields):
    store_id: str
    name: str
    title: str
    is_named: bool  # By the configuration, rather than after its remote or folder.
    git_remote: str
    directories: list[Glob] | None  # None for the project of every folder that no mapping claims.
    file_types: list[Glob] | None
    configured_backend: str
    configured_scopes: dict[str, dict[str, str]]  # By back end, without those of a login.
    configured_urls: dict[str, str]  # By back end, even while there is no key for it.
    connection: Connection | None
    questions: list[tuple[str, str]]  # What awaits approval; see trust.py.
    warnings: list[str]

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.connection = Connection(fields["connection"]) if fields["connection"] else None


class Settings(_Fields):
    disabled: bool
    debug: bool
    show_status: bool
    adopts_folder_project: bool
    markdown_folder: str
    mcp_audience: str  # Who may see what an agent writes through MCP: "me" or "team".
    author: str
    keys: list[KeyPointer]
    files: list[str]

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.session_start = SessionStart(fields["session_start"])
        self.auto_save = AutoSave(fields["auto_save"])
        self.search_memories = SearchMemories(fields["search_memories"])
        self.history = History(fields["history"])
        self.projects = [Project(each) for each in fields["projects"]]
