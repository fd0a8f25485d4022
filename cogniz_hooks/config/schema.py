"""Every configuration key, with its type, limits and default."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic_settings import BaseSettings, SettingsConfigDict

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


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)


class Cogniz(Section):
    api_key: Key = ""
    api_url: Url = ""
    backend: BackendName = ""
    user_id: Name = ""
    agent_id: Name = ""
    dataset: Name = ""
    default_project: Name = ""
    upload: Literal["changes", "turns"] = "changes"
    remote_wait: float = Field(default=2, ge=0, le=8)


class Mapping(Section):
    directory_pattern: Pattern
    cogniz_project_id: Name = ""
    cogniz_project_name: Name = ""
    save_files: list[Pattern] | None = None


class Projects(Section):
    auto_detect: bool = Field(default=False, alias="auto-detect")
    mappings: list[Mapping] = []


class SessionStart(Section):
    enabled: bool = True
    load_recent_memories: bool = True
    memory_limit: int = Field(default=5, ge=1, le=10)
    context_length: int | None = Field(default=None, ge=1)


class AutoSave(Section):
    enabled: bool = True
    file_types: list[Pattern] | None = None
    exclude_patterns: list[Pattern] = []
    min_content_length: int = Field(default=50, ge=0)
    max_content_length: int = Field(default=2000, ge=1)


class SearchMemories(Section):
    enabled: bool = True
    automatic: bool = True
    trigger_keywords: list[Annotated[str, Field(min_length=1)]] = list(LOOKING_BACK)
    search_limit: int = Field(default=3, ge=1, le=5)
    context_length: int | None = Field(default=None, ge=1)


class Hooks(Section):
    show_status: bool = True
    session_start: SessionStart = SessionStart()
    auto_save: AutoSave = AutoSave()
    search_memories: SearchMemories = SearchMemories()


class History(Section):
    enabled: bool = True
    commits: int = Field(default=5000, ge=0, le=1_000_000)


class Export(Section):
    markdown: Annotated[str, AfterValidator(_checked_folder)] = ""


class Mcp(Section):
    audience: Literal["me", "team"] = "me"


class Config(Section):
    cogniz: Cogniz = Cogniz()
    projects: Projects = Projects()
    hooks: Hooks = Hooks()
    history: History = History()
    export: Export = Export()
    mcp: Mcp = Mcp()


class Variables(Section):
    """The COGNIZ_* variables, without their prefix."""

    api_key: Key = ""
    api_url: Url = ""
    backend: BackendName = ""
    user_id: Name = ""
    agent_id: Name = ""
    dataset: Name = ""
    project_id: Name = ""
    disable: bool = False
    debug: bool = False


class Environment(BaseSettings, Variables):
    model_config = SettingsConfigDict(env_prefix="COGNIZ_", env_ignore_empty=True)
