"""Every setting, with its type, limits, default and meaning.

After a change, run `python scripts/references.py` to bring docs/configuration.md up to date.
"""

import re
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo

from cogniz_hooks.config.backends import BACKENDS, NO_BACKEND
from cogniz_hooks.config.globs import compile_globs

PLACEHOLDER_KEYS = ("your_api_key", "your_api_key_here", "your_key_here")
LOOKING_BACK = (
    *("remember", "recall", "remind me", "previous", "previously", "earlier", "last time", "last session"),
    *("last week", "yesterday", "did we", "have we", "we decided", "we discussed", "we agreed"),
)


def checked_key(key: str) -> str:
    if key.lower() in PLACEHOLDER_KEYS:
        return ""
    if not re.fullmatch(r"[!-~]*", key) or re.search(r"""["'\\]|\$\{""", key):
        raise ValueError("must be the key itself, without spaces, quotes, escapes or ${...}")
    return key


def checked_url(url: str) -> str:
    if not url:
        return url
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[^!-~]", url):
        raise ValueError("must be an http:// or https:// address")
    if "@" in parts.netloc or parts.query or parts.fragment or parts.port == 0:
        raise ValueError("must not hold a user name, password or query")
    return url


def _checked_backend(name: str) -> str:
    if name.lower() not in ("", NO_BACKEND, *BACKENDS):
        raise ValueError(f"must be one of {', '.join([*BACKENDS, NO_BACKEND])}")
    return name.lower()


def _checked_glob(pattern: str) -> str:
    compile_globs([pattern])
    return pattern


def _checked_name(name: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name) or len(name) > 200:
        raise ValueError("must be one line of at most 200 characters, without control codes")
    if "${" in name:  # Every project with such a line would get the same name, and so one store.
        raise ValueError("must be the name itself, since ${...} is not expanded")
    return " ".join(name.split())


def _checked_folder(path: str) -> str:
    if re.match(r"[/\\~]|\w:", path) or {"..", ".git"} & set(re.split(r"[/\\]", path.lower())):
        raise ValueError("must be a folder inside the project, given relative to its root")
    return path


Key = Annotated[str, AfterValidator(checked_key)]
Url = Annotated[str, AfterValidator(checked_url)]
Name = Annotated[str, AfterValidator(_checked_name)]
BackendName = Annotated[str, AfterValidator(_checked_backend)]
Pattern = Annotated[str, Field(min_length=1), AfterValidator(_checked_glob)]


class ConfigSection(BaseModel):
    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )


class Account(ConfigSection):
    """The settings that are both keys and variables."""

    api_key: Key = ""
    """The back end's key. Without a key or a `backend`, the project has no back end."""
    api_url: Url = ""
    """The site, or its API root. For `cogniz` it is `https://cogniz.online/wp-json/memory/v1` if unset."""
    backend: BackendName = ""
    """One of the [back ends](backends.md), by default `cogniz`. With `none`, nothing is synced."""
    user_id: Name = ""
    """The user on mem0; see [back ends](backends.md#settings)."""
    agent_id: Name = ""
    """The agent on mem0 or Mnemo Cortex."""
    dataset: Name = ""
    """The dataset on Cognee."""


class CognizSection(Account):
    default_project: Name = ""
    """Names the project where no mapping does, unless `auto-detect` is true."""
    upload: Literal["changes", "turns"] = "changes"
    """Whether a server gets only a turn's code changes, or the whole turn."""
    remote_wait: float = Field(default=2, ge=0, le=8)
    """Seconds that a hook may wait for the back end."""


class Mapping(ConfigSection):
    directory_pattern: Pattern
    """The folders that the mapping is for. `**/my-app/**` also matches `my-app` itself."""
    cogniz_project_id: Name = ""
    """The name of the project that those folders belong to."""
    cogniz_project_name: Name = ""
    """The title that is shown for that project."""
    save_files: list[Pattern] | None = None
    """Replaces `file_types` in those folders."""


class Projects(ConfigSection):
    auto_detect: bool = Field(default=False, alias="auto-detect")
    """Ignore `default_project`, and adopt a project on the back end that is named after the folder."""
    mappings: list[Mapping] = []


class SessionStartSection(ConfigSection):
    enabled: bool = True
    """Brief the agent when a session starts."""
    load_recent_memories: bool = True
    """If false, the brief has only the rules."""
    memory_limit: int = Field(default=5, ge=1, le=10)
    """The most records in a brief."""
    context_length: int | None = Field(default=None, ge=1)
    """The most characters of each record. If unset, the [budget](recall.md#budgets) decides."""


class AutoSaveSection(ConfigSection):
    enabled: bool = True
    """Save what happens in sessions."""
    file_types: list[Pattern] | None = None
    """The files whose edits are saved, such as `["*.py", ".ts"]`. If unset, all text files."""
    exclude_patterns: list[Pattern] = []
    """Files to leave out, written as in a `.gitignore` at the project's root. `!pattern` overrides a
    [built-in pattern](privacy.md#what-is-never-kept)."""
    min_content_length: int = Field(default=0, ge=0)
    """An edit with fewer characters than this is kept without an excerpt."""
    max_content_length: int = Field(default=2000, ge=1)
    """The most characters of an edit's excerpt."""


class SearchMemoriesSection(ConfigSection):
    enabled: bool = True
    """Recall on prompts and tool events."""
    automatic: bool = True
    """If false, a prompt is searched only when it has a trigger keyword."""
    trigger_keywords: list[Annotated[str, Field(min_length=1)]] = list(LOOKING_BACK)
    """Whole words or phrases, in any case, that [ask about the past](recall.md#looking-back)."""
    search_limit: int = Field(default=3, ge=1, le=5)
    """The most records for a prompt."""
    context_length: int | None = Field(default=None, ge=1)
    """The most characters of each record. If unset, the budget decides."""


class Hooks(ConfigSection):
    show_status: bool = True
    """Show the line that says what was loaded, recalled or saved. Faults are always shown."""
    session_start: SessionStartSection = SessionStartSection()
    auto_save: AutoSaveSection = AutoSaveSection()
    search_memories: SearchMemoriesSection = SearchMemoriesSection()


class HistorySection(ConfigSection):
    enabled: bool = True
    """Import the git log and past sessions at `install`, and keep them current."""
    commits: int = Field(default=5000, ge=0, le=1_000_000)
    """How many of the newest commits to import."""


class Export(ConfigSection):
    markdown: Annotated[str, AfterValidator(_checked_folder)] = ""
    """A folder in the project where the [Markdown export](commands.md#markdown) is kept current."""


class Mcp(ConfigSection):
    audience: Literal["me", "team"] = "me"
    """Who may see what an agent writes, through MCP or in its shell."""


class Config(ConfigSection):
    cogniz: CognizSection = CognizSection()
    projects: Projects = Projects()
    hooks: Hooks = Hooks()
    history: HistorySection = HistorySection()
    export: Export = Export()
    mcp: Mcp = Mcp()


class Variables(Account):
    """The COGNIZ_* variables, without their prefix."""

    project_id: Name = ""
    """Names the project."""
    disable: bool = False
    """`1` switches the hooks off."""
    debug: bool = False
    """`1` logs each hook's decisions, as ids and counts, to `debug.log` in `COGNIZ_HOME`."""


def fields_of(section: type[BaseModel]) -> dict[tuple[str, ...], FieldInfo]:
    """Its settings and inner sections at every depth, each by its path as users spell it."""
    fields: dict[tuple[str, ...], FieldInfo] = {}
    for name, field in section.model_fields.items():
        fields[(field.alias or name,)] = field
        for inner in (field.annotation, *get_args(field.annotation)):
            if not get_args(inner) and isinstance(inner, type) and issubclass(inner, ConfigSection):
                for path, inner_field in fields_of(inner).items():
                    fields[(name, *path)] = inner_field
    return fields
