"""Patterns as in .gitignore: the built-in exclusions, and how patterns are compiled and matched."""

import os
import re
from collections.abc import Iterable

from cogniz_hooks.system.files import NAMES_IGNORE_CASE, composed

# A compiled pattern, in a form that the snapshot can hold: a regular expression ("" for a plain file
# ending), a lower-case literal that every match contains, and False for a `!` pattern.
Glob = tuple[str, str, bool]

_SECRET_FORMATS = ("json", "yml", "yaml", "toml", "ini", "xml", "csv", "txt", "env", "properties")

SENSITIVE = (
    *(".env*", "*.env", ".dev.vars", "*.tfvars", "*.tfstate", "*.tfstate.*", "project-config.json"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.gpg"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "kubeconfig", "service*account*.json"),
    *(".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".cogniz-hooks", ".secrets", "secrets/"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", "credentials"),
    *(f"*{name}.{ending}" for name in ("credentials", "secret", "secrets") for ending in _SECRET_FORMATS),
)

GENERATED = (
    *("node_modules/", "bower_components/", "vendor/", ".venv/", "venv/", "site-packages/"),
    *("dist/", "build/", "target/", ".next/", ".nuxt/", "__pycache__/", ".tox/", ".ipynb_checkpoints/"),
    *(".git/", "*.min.js", "*.min.css", "*.map"),
)


def matches(globs: list[Glob], path: str) -> bool:
    return last_match(globs, path) is True


def last_match(globs: list[Glob], path: str) -> bool | None:
    """As in .gitignore, the last pattern that matches decides: False for a `!` pattern, None for none."""
    path = composed(path)
    lowered, flags = path.lower(), 0
    if NAMES_IGNORE_CASE:
        path, flags = lowered, re.IGNORECASE
    for expression, literal, is_positive in reversed(globs):
        if not expression:
            if path.endswith(literal):
                return is_positive
        # The literal is tried first, because compiling every expression would double a hook's time.
        elif literal in lowered and re.search(expression, path, flags):
            return is_positive
    return None


def compile_globs(patterns: Iterable[str], *, ignore_case: bool = False) -> list[Glob]:
    """Raises ValueError for a pattern that is no glob."""
    from pathspec import PathSpec  # Third-party, and hooks only match what is compiled already.

    flags = "(?i)" if ignore_case else ""
    globs = []
    for pattern in map(composed, patterns):
        line = pattern.removeprefix("./")
        if line.endswith("/*"):
            line += "*"  # For git, `data/*` covers the subfolders too, as it never enters an excluded folder.
        for compiled in PathSpec.from_lines("gitignore", [line]).patterns:
            if compiled.regex and compiled.include is not None:
                globs.append((flags + compiled.regex.pattern, _longest_literal(pattern), compiled.include))
    return globs


def compile_file_types(patterns: list[str] | None) -> list[Glob] | None:
    """`.py` and `*.py` mean the same. None stands for every type."""
    if patterns is None:
        return None
    globs: list[Glob] = []
    for pattern in patterns:
        if ending := re.fullmatch(r"\*?(\.[a-z0-9]+)", pattern):
            globs.append(("", ending[1], True))
        elif re.fullmatch(r"\.\w+", pattern):
            globs += compile_globs([f"*{pattern}"])
        else:
            globs += compile_globs([pattern])
    return globs


def compile_directory_pattern(pattern: str) -> list[Glob]:
    """These match absolute paths, so one that is not absolute may start at any depth."""
    pattern = os.path.expanduser(pattern).replace(os.sep, "/")
    if not pattern.startswith(("/", "**")):
        pattern = f"**/{pattern}"
    return compile_globs([pattern])


def first_matching_directory(directory_patterns: list[list[Glob]], folder: str) -> int | None:
    """The position of the first pattern that claims the folder, or None."""
    for position, globs in enumerate(directory_patterns):
        if matches_directory(globs, folder):
            return position
    return None


def matches_directory(globs: list[Glob], folder: str) -> bool:
    # With a made-up child, `**/my-app/**` matches `my-app` itself.
    return matches(globs, folder.replace(os.sep, "/").strip("/") + "/\0")


def _longest_literal(pattern: str) -> str:
    plain = re.split(r"[\[\\]", pattern.strip().removeprefix("!").removeprefix("./"))[0]
    return max(re.split(r"[*?/]", plain), key=len).lower()
